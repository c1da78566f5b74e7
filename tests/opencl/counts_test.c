/* Exact counts, and the program's output unchanged, on each PoCL and through each way in. */
#include <stdio.h>

#include "tests/opencl/runs.h"

static const struct expectation {
    const char *scenario; /* NULL: the plugin's host */
    const char *tally;
} expectations[] = {
    {"out_of_order", "hundred 1, one 50, copies 1"},
    {"cloned_kernels", "hundred 5, one 5, slow 5, copies 1"},
    {"reused_handles", "hundred 10, one 20, copies 1"},
    {"refused_enqueues", "one 1, copies 1"},
    {"never_completes", "one 10, copies 0, untimed_unfinished 3"},
    {"no_final_wait", "one 100, copies 0"},
    {"_exit", "one 100, copies 0, cut short"},
    {"kill_9", "one 100, copies 0, cut short"},
    {"_exit_after_release", "one 3, copies 0"},
    {"killed_with_a_new_queue", "one 3, copies 0, cut short"},
    {"forks", "one 10, copies 1"},
    {NULL, "one 10, copies 1, untimed_unfinished 1"},
};

static void check(void **state)
{
    const struct expectation *expected = *state;
    struct gs_cl_runs runs =
        gs_cl_trace_every_way(expected->scenario ? GS_CL_SCENARIO(expected->scenario)
                                                 : GS_LIST(GS_TEST_BIN_DIR "/cl_plugin_host"));
    GS_ARRAY_FOR_EACH (run, &runs)
        assert_string_equal(gs_cl_tally(run->trace), expected->tally);
}

int main(void)
{
    struct CMUnitTest tests[2 * GS_COUNT_OF(expectations)];
    char names[GS_COUNT_OF(tests)][64];
    for (size_t i = 0; i < GS_COUNT_OF(tests); i++) {
        const struct expectation *expected = &expectations[i / 2];
        snprintf(names[i], sizeof names[i], "%s%s",
                 expected->scenario ? expected->scenario : "dlclosed_loader",
                 i % 2 ? "_on_new_stack" : "");
        tests[i] =
            (struct CMUnitTest){names[i], check, i % 2 ? gs_test_setup_new_stack : gs_test_setup,
                                gs_test_teardown, (void *)expected};
    }
    return GS_RUN_TESTS(tests);
}
