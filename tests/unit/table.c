#include "checks.h"

#include "base/numbers.h"
#include "base/random.h"
#include "table/dates.h"
#include "table/split.h"
#include "table/write.h"

#include <csv.h>
#include <math.h>

enum { LONGEST_LINE = 200, TRIALS = 20000 };

static void close_file(void *file) {
    fclose(file);
}

static Status first_row(Arena *arena, const char *text, Table **table) {
    Input input = {fmemopen((void *)text, strlen(text), "rb"), "t.csv"};
    bool found = false;
    TRY(arena_defer(arena, close_file, input.file));
    TRY(table_open(arena, input, (TableHints){0}, table));
    TRY(table_next(*table, &found));
    return found ? STATUS_OK : FAIL(STATUS_FAILURE, "no row");
}

static Status first_number(const char *text, double *value) {
    SCOPED_ARENA(arena);
    Table *table = NULL;
    TRY(first_row(&arena, text, &table));
    return table_number(table, 0, value);
}

static void numbers_follow_the_files_marks(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } CASES[] = {
        {"a,b\n1.234,1\n", 1.234},
        {"a;b\n1,234;1\n", 1.234},
        {"a;b\n1.234;2,5\n", 1234},
        {"a;b\n1.234;2.5\n", 1.234},
        {"a;b\n1.234.567,5;1\n", 1234567.5},
        {"a;b\n1\xC2\xA0"
         "234,5;1\n",
         1234.5},
        {"a,b\n\"1,234\",2.5\n", 1234},
        {"a,b\n\"1,234\",\"2,5\"\n", 1.234},
        {"a\tb\n0,125\t1\n", 0.125},
        {"a;b;c;d\n1,234;2,5;3,5;4.5\n", 1.234},
        {"a,b\n\xE2\x88\x92"
         "4,1\n",
         -4},
        {"a;b\n1,5e+03;1\n", 1500},
    };
    double value = 0;
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        SUCCEEDS(first_number(CASES[i].text, &value));
        REQUIRE(value == CASES[i].value, "%s gave %g", CASES[i].text, value);
    }
    REFUSED(first_number("a;b\n1.234;1\n", &value), STATUS_BAD_DATA, "could be 1.234 or 1234");
    REFUSED(first_number("a\tb\n1,234\t1\n", &value), STATUS_BAD_DATA, "--decimal");
    REFUSED(first_number("a;b;c;d\n1.234;2,5;3,5;4.5\n", &value), STATUS_BAD_DATA, "--decimal");
    REFUSED(first_number("a,b\n1 2,1\n", &value), STATUS_BAD_DATA, "t.csv:2: \"1 2\" in column a is not a number");
    REFUSED(first_number("a,b\ninf,1\n", &value), STATUS_BAD_DATA, "not a number");
}

static void short_decimals_equal_strtod(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        char text[64];
        double value = 0, size = pow(10, random_below(1, trial, 16) - 4);
        snprintf(text, sizeof text, "%.*f", random_below(2, trial, 14), random_normal(3, trial) * size);
        REQUIRE(number_parse(text, &value) && value == strtod(text, NULL), "%s gave %.17g", text, value);
    }
}

static void dates_in_many_spellings(void **state) {
    (void)state;
    static const char *const SPELLINGS[] = {
        "2011-05-22",        "2011/5/22", "22.05.2011", "22 May 2011", "22MAY2011",  "22-May-11",
        "May 22, 2011",      "20110522",  "5/22/11",    "22/05/2011",  "05-22-2011", "2011-05-22T09:30:00Z",
        "5/22/2011 9:30 AM",
    };
    for (int i = 0; i < COUNT_OF(SPELLINGS); i++) {
        SCOPED_ARENA(arena);
        Table *table = NULL;
        DateEvidence evidence = {0};
        DateReadings date;
        DateOrder order = DATES_AUTO;
        SUCCEEDS(first_row(&arena, arena_printf(&arena, "a,b\n\"%s\",1\n", SPELLINGS[i]), &table));
        SUCCEEDS(table_date(table, 0, &evidence, &date));
        SUCCEEDS(table_date_order(table, evidence, DATES_AUTO, DATES_AUTO, &order));
        REQUIRE(date_in_order(date, order) == 15116, "%s gave %d", SPELLINGS[i], date_in_order(date, order));
    }
    assert_int_equal(date_from_parts(2011, 2, 29), NOT_A_DATE);
    assert_int_equal(date_from_parts(2012, 2, 29), 15399);
}

static void random_text(uint64_t key, const char *alphabet, int length, char *text) {
    for (int i = 0; i < length; i++)
        text[i] = alphabet[random_below(key, (uint64_t)i, (int)strlen(alphabet))];
    text[length] = '\0';
}

static void written_text_reads_back_and_never_starts_a_formula(void **state) {
    (void)state;
    for (uint64_t trial = 0; trial < 300; trial++) {
        SCOPED_ARENA(arena);
        char text[8], csv[64] = "";
        double number = 0;
        random_text(trial, "=+-@'\",;1a`%", 1 + (int)(trial % 6), text);
        FILE *file = fmemopen(csv, sizeof csv, "w");
        fputs("a,b\n", file);
        table_write_text(file, text);
        fputs(",1\n", file);
        fclose(file);
        const char *first = csv + 4 + (csv[4] == '"');
        REQUIRE(!strchr("=+-@", *first) || number_parse(text, &number), "%s would run", csv);
        Table *table = NULL;
        SUCCEEDS(first_row(&arena, csv, &table));
        assert_string_equal(table_text(table, 0), text);
    }
}

typedef struct {
    int count;
    char cells[LONGEST_LINE + 1][LONGEST_LINE + 1];
} Cells;

static void keep_cell(void *bytes, size_t size, void *object) {
    Cells *cells = object;
    snprintf(cells->cells[cells->count++], LONGEST_LINE + 1, "%.*s", (int)size, size ? (const char *)bytes : "");
}

// Mostly sound lines, so that many are accepted, and one in three with a character changed.
static size_t random_line(uint64_t key, char *line) {
    char *end = line;
    for (uint64_t cell = 0; cell == 0 || (end - line < LONGEST_LINE - 20 && random_uniform(key, cell) < 0.95); cell++) {
        char text[16];
        bool quoted = random_below(key, 1000 + cell, 3) == 0;
        random_text(random_key(key, cell), quoted ? "ab," : "ab", random_below(key, 2000 + cell, 9), text);
        end += sprintf(end, quoted ? "%s\"%s\"" : "%s%s", cell ? "," : "", text);
    }
    if (end > line && random_below(key, 3000, 3) == 0)
        line[random_below(key, 3001, (int)(end - line))] = "\",a"[random_below(key, 3002, 3)];
    return (size_t)(end - line);
}

static void the_quick_split_agrees_with_libcsv(void **state) {
    (void)state;
    static Cells expected;
    int accepted = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        char line[LONGEST_LINE + SPLIT_STRIDE], text[LONGEST_LINE + SPLIT_STRIDE];
        uint32_t starts[LONGEST_LINE + SPLIT_STRIDE];
        random_text(trial, "\",a", (int)sizeof line - 1, line);
        size_t size = random_line(random_key(7, trial), line);
        bool ascii = false;
        int count = split_line(line, size, ',', text, starts, &ascii);
        if (count == 0 || size == 0)
            continue;
        accepted++;
        struct csv_parser parser;
        expected.count = 0;
        csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
        assert_int_equal(csv_parse(&parser, line, size, keep_cell, NULL, &expected), size);
        assert_int_equal(csv_fini(&parser, keep_cell, NULL, &expected), 0);
        csv_free(&parser);
        assert_int_equal(count, expected.count);
        for (int i = 0; i < count; i++) {
            char *cell = text + starts[i] + (text[starts[i]] == ' ');
            cell[strcspn(cell, " ")] = '\0';
            assert_string_equal(cell, expected.cells[i]);
        }
    }
    assert_in_range(accepted, TRIALS * 2 / 3, TRIALS - 1);
}

// The input is read a megabyte at a time, and rows of an odd length put its edges at several places in a row.
static void rows_and_lines_survive_the_edges_of_blocks(void **state) {
    (void)state;
    enum { ROWS = 450000 };
    static const char ROW[] = "\"a\r\nb\",12.5,\"c\"\r\n";
    SCOPED_ARENA(arena);
    char *text = arena_alloc(&arena, ROWS + 1, sizeof ROW), *end = stpcpy(text, "x,y,z\r\n");
    for (int row = 0; row < ROWS; row++)
        end = stpcpy(end, ROW);
    Table *table = NULL;
    SUCCEEDS(first_row(&arena, text, &table));
    int rows = 0;
    for (bool found = true; found; rows++) {
        REQUIRE(table->line == 2 + 2 * rows && strcmp(table_text(table, 0), "a\r\nb") == 0 &&
                    strcmp(table_text(table, 1), "12.5") == 0 && strcmp(table_text(table, 2), "c") == 0,
                "row %d, at line %d", rows, table->line);
        SUCCEEDS(table_next(table, &found));
    }
    assert_int_equal(rows, ROWS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_follow_the_files_marks),
        cmocka_unit_test(short_decimals_equal_strtod),
        cmocka_unit_test(dates_in_many_spellings),
        cmocka_unit_test(written_text_reads_back_and_never_starts_a_formula),
        cmocka_unit_test(the_quick_split_agrees_with_libcsv),
        cmocka_unit_test(rows_and_lines_survive_the_edges_of_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
