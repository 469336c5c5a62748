#include "checks.h"

#include "base/names.h"
#include "base/numbers.h"
#include "base/random.h"

#include <math.h>
#include <stdio.h>

static int released[4], release_count;

static void record_release(void *object) {
    released[release_count++] = *(int *)object;
}

static void an_arena_releases_newest_first_and_once(void **state) {
    (void)state;
    static int objects[] = {1, 2, 3};
    Arena arena = {0};
    for (int i = 0; i < COUNT_OF(objects); i++)
        SUCCEEDS(arena_defer(&arena, record_release, &objects[i]));
    arena_release(&arena);
    arena_release(&arena);
    assert_memory_equal(released, ((int[]){3, 2, 1, 0}), sizeof released);
}

static void memory_is_zeroed_aligned_and_checked_for_overflow(void **state) {
    (void)state;
    SCOPED_ARENA(arena);
    static const char ZEROS[200];
    for (size_t size = 0; size < sizeof ZEROS; size++) {
        char *block = arena_alloc(&arena, size, 1);
        assert_non_null(block);
        assert_int_equal((uintptr_t)block % 64, 0);
        assert_memory_equal(block, ZEROS, size);
    }
    assert_null(arena_alloc(&arena, SIZE_MAX / 2 + 2, 2));
    assert_null(arena_alloc(&arena, (size_t)-1, 1));
    assert_non_null(strstr(failure_message(), "out of memory"));
}

static void a_failure_can_wrap_the_one_before(void **state) {
    (void)state;
    failure_record("inner %d%%", 5);
    assert_int_equal(FAIL(STATUS_USAGE, "outer: %s", failure_message()), 2);
    assert_string_equal(failure_message(), "outer: inner 5%");
}

static void names_split_join_and_suggest(void **state) {
    (void)state;
    SCOPED_ARENA(arena);
    Names names;
    SUCCEEDS(names_split(&arena, "MMSE,,Hippocampus,", ',', &names));
    assert_int_equal(names.count, 4);
    assert_string_equal(names_join(&arena, names, " | "), "MMSE |  | Hippocampus | ");
    assert_int_equal(names_find(names, "Hippocampus"), 2);
    assert_int_equal(names_find(names, "mmse"), -1);
    assert_string_equal(names_nearest(names, "hipocampus"), "Hippocampus");
    assert_string_equal(names_nearest(names, "mmse"), "MMSE");
    assert_string_equal(names_nearest(names, "MSME"), "MMSE");
    assert_string_equal(names_suggest(names, "hippo", "<", ">"), "; the nearest is <Hippocampus>");
    assert_string_equal(names_suggest(names, "MoCA", "<", ">"), "");
    SUCCEEDS(names_split(&arena, "", ',', &names));
    assert_int_equal(names.count, 0);
    assert_null(names_nearest(names, "any"));
}

static void only_whole_finite_decimals_parse(void **state) {
    (void)state;
    double value = 0;
    const char *wrong[] = {"", "1x", "1 2", "0x10", "nan", "inf", "1e999", "1,5", "-"};
    for (int i = 0; i < COUNT_OF(wrong); i++)
        assert_false(number_parse(wrong[i], &value));
    assert_true(number_parse("-1.25e2", &value) && value == -125);
    assert_true(number_parse(".5", &value) && value == 0.5);
}

static void numbers_are_written_as_printf_would(void **state) {
    (void)state;
    char ours[NUMBER_TEXT_SIZE], theirs[NUMBER_TEXT_SIZE];
    const float edges[] = {0, 1, -1, 0.1F, 1e-4F, 1.0001e-4F, 9999999, 1e7F, 0.99999994F, 999999.94F, 1e-38F, 3e38F};
    for (int i = 0; i < 50000; i++) {
        float value = i < COUNT_OF(edges) ? edges[i] : (float)(random_normal(1, i) * pow(10, i % 17 - 7));
        char *end = number_format(ours, value);
        snprintf(theirs, sizeof theirs, "%.7g", value);
        assert_string_equal(ours, theirs);
        assert_ptr_equal(end, ours + strlen(ours));
    }
    number_format(ours, NAN);
    assert_string_equal(ours, "");
}

// Saved checkpoints and published seeds depend on these, which are SplitMix64's first outputs from 0.
static void random_keys_never_change(void **state) {
    (void)state;
    assert_int_equal(random_key(0, 0), 0xE220A8397B1DCDAFULL);
    assert_int_equal(random_key(0, 1), 0x6E789E6AA1B965F4ULL);
}

static void normal_draws_have_the_right_moments(void **state) {
    (void)state;
    enum { DRAWS = 100000 };
    double moments[3] = {0};
    for (int i = 0; i < DRAWS; i++) {
        double value = random_normal(7, i);
        moments[0] += value / DRAWS;
        moments[1] += pow(value, 2) / DRAWS;
        moments[2] += pow(value, 4) / DRAWS;
    }
    assert_float_equal(moments[0], 0, 0.015);
    assert_float_equal(moments[1], 1, 0.02);
    assert_float_equal(moments[2], 3, 0.15);
}

static void every_order_of_a_shuffle_is_as_likely(void **state) {
    (void)state;
    int seen[3][3] = {{0}};
    for (int key = 0; key < 6000; key++) {
        int32_t items[] = {0, 1, 2};
        random_shuffle(key, items, COUNT_OF(items));
        seen[items[0]][items[1]]++;
    }
    for (int first = 0; first < 3; first++)
        for (int second = 0; second < 3; second++)
            assert_in_range(seen[first][second], first == second ? 0 : 880, first == second ? 0 : 1120);
}

static void arrays_and_copies_outlast_their_growth(void **state) {
    (void)state;
    SCOPED_ARENA(arena);
    Names first = {0}, second = {0};
    char text[32];
    for (int i = 0; i < 20000; i++) {
        snprintf(text, sizeof text, "name %d", i);
        SUCCEEDS(names_append(&arena, &first, arena_copy_text(&arena, text)));
        SUCCEEDS(names_append(&arena, &second, arena_printf(&arena, "%s", text)));
    }
    assert_true(names_equal(first, second));
    assert_string_equal(first.items[19999], "name 19999");
    const char *large = arena_copy(&arena, NULL, 1 << 20);
    assert_true(large && (uintptr_t)large % sizeof(double) == 0 && large[(1 << 20) - 1] == 0);
    assert_null(arena_reserve(&arena, first.items, SIZE_MAX / 2, sizeof *first.items));
    assert_string_equal(first.items[0], "name 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_and_copies_outlast_their_growth),
        cmocka_unit_test(an_arena_releases_newest_first_and_once),
        cmocka_unit_test(memory_is_zeroed_aligned_and_checked_for_overflow),
        cmocka_unit_test(a_failure_can_wrap_the_one_before),
        cmocka_unit_test(names_split_join_and_suggest),
        cmocka_unit_test(only_whole_finite_decimals_parse),
        cmocka_unit_test(numbers_are_written_as_printf_would),
        cmocka_unit_test(random_keys_never_change),
        cmocka_unit_test(normal_draws_have_the_right_moments),
        cmocka_unit_test(every_order_of_a_shuffle_is_as_likely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
