#include "tests/cuda/runs.h"

static void four_threads_on_their_own_streams_and_a_shared_one(void **state)
{
    struct gs_trace trace =
        GS_CUDA_TRACE(.scenario = "shared_stream", .shares_a_stream = true).trace;
    assert_string_equal(gs_cuda_tally(trace), "brief 1000, demo::tiled<16> 1000, copies 0");
    assert_int_equal(gs_cuda_track_count(gs_cuda_kernels(trace, "brief")), 1);
    assert_int_equal(gs_cuda_track_count(gs_cuda_kernels(trace, "demo::tiled<16>")), 4);
}

/* Timing it would make the other threads' launches wait for the GPU. */
static void a_blocking_copy_on_a_shared_stream_is_only_counted(void **state)
{
    struct gs_trace trace =
        GS_CUDA_TRACE(.scenario = "shared_blocking_copy", .shares_a_stream = true).trace;
    assert_string_equal(gs_cuda_tally(trace), "brief 4, copies 1, untimed_unsupported 1");
}

static void threads_end_with_their_work_pending(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "per_thread_streams").trace;
    struct gs_events kernels = gs_cuda_kernels(trace, "per_thread");
    assert_int_equal(kernels.count, 20);
    GS_ARRAY_FOR_EACH (kernel, &kernels)
        assert_string_equal(kernel->work.labels, "own");
}

static void contexts_end_beside_the_collector(void **state)
{
    for (const char *const *name = GS_LIST("reset_while_busy", "reset_unseen", "destroyed_context");
         *name; name++)
        assert_int_equal(GS_CUDA_TRACE(.scenario = *name).trace.status, GS_READ_COMPLETE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(four_threads_on_their_own_streams_and_a_shared_one),
        GS_TEST(a_blocking_copy_on_a_shared_stream_is_only_counted),
        GS_TEST(threads_end_with_their_work_pending),
        GS_TEST(contexts_end_beside_the_collector),
    };
    return GS_RUN_TESTS(tests);
}
