// For make check-gpu. An argument is a pattern that picks tests.
#include "any_gpu.h"

static void agrees_with_the_oracle_and_the_cpu_at_full_size_twice(void **state) {
    (void)state;
    need_gpu();
    SCOPED_ARENA(scratch);
    const Stream *together = results_of(&scratch, cuda_engine_open, cases, case_count, case_count);
    print_message("# largest relative error from the oracle %.2g\n", require_oracle(together));
    require_agreement(together, results_of(&scratch, cpu_engine_open, cases, case_count, 1), CLOSE);
    require_agreement(results_of(&scratch, cuda_engine_open, cases, case_count, 1), together, SAME_BYTES);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {ANY_GPU_TESTS,
                                       cmocka_unit_test(agrees_with_the_oracle_and_the_cpu_at_full_size_twice)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, load_cases, release_cases);
}
