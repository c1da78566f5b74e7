/* Exact counts, and the program unchanged, with event pairs. */
#include "tests/cuda/runs.h"

static const struct expectation {
    const char *scenario;
    const char *tally;
    size_t streams;
} expectations[] = {
    {"basic", "brief 10, slow 3, copies 1", 1},
    {"launch_first", "brief 3, copies 0", 1},
    {"range_first", "ranges 1, brief 1, copies 0", 1},
    {"refusals", "brief 3, copies 0", 1},
    {"capture_while_busy", "graphs 1, lengthy 1, slow 1, copies 0", 2},
    {"capture_on_a_thread", "graphs 1, slow 20, copies 0", 1},
    {"ranges_in_capture", "graphs 2, ranges 1, copies 0", 1},
    {"per_thread_streams", "ranges 4, brief 2, per_thread 20, slow 4, copies 0", 5},
    {"reused_streams", "slow 10, copies 0", 5},
    {"two_devices", "brief 6, demo::tiled<16> 6, demo::tiled<32> 6, copies 0", 4},
    {"no_current_context", "ranges 1, from_cubin 3, copies 0", 1},
    {"borrowed_primary", "ranges 1, from_cubin 3, copies 0", 1},
    {"reset", "brief 6, copies 0", 0},
    {"reloaded_module", "from_cubin 6, copies 0", 1},
    {"exit_while_busy", "brief 5, lengthy 1, copies 0", 1},
    {"killed_after_wait", "brief 100, copies 0, cut short", 1},
    {"forks", "brief 5, lengthy 1, copies 0", 1},
};

static void check(void **state)
{
    const struct expectation *expected = *state;
    for (enum gs_cuda_way way = GS_CUDA_LINKED; way <= GS_CUDA_LINKED_TO_SHARED_RUNTIME; way++) {
        struct gs_traced_run run = GS_CUDA_TRACE(.scenario = expected->scenario, .way = way);
        assert_string_equal(run.result.err, "");
        assert_string_equal(gs_cuda_tally(run.trace), expected->tally);
        /* 0: a new context's default stream may or may not have a new id. */
        if (expected->streams > 0)
            assert_int_equal(gs_cuda_track_count(gs_trace_select(run.trace, GS_GPU_WORK)),
                             expected->streams);
    }
}

int main(void)
{
    struct CMUnitTest tests[GS_COUNT_OF(expectations)];
    for (size_t i = 0; i < GS_COUNT_OF(tests); i++) {
        tests[i] = (struct CMUnitTest){expectations[i].scenario, check, gs_test_setup,
                                       gs_test_teardown, (void *)&expectations[i]};
    }
    return GS_RUN_TESTS(tests);
}
