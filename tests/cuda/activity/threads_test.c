/* Launches, flushes and CUPTI's own thread, all at once. */
#include "tests/cuda/activity/activity.h"

static void threads_share_a_stream_and_wait(void **state)
{
    struct gs_trace trace = LAUNCH("shared_stream").trace;
    assert_tally(trace, "brief 1000, demo::tiled<16> 1000, copies 0");
    struct gs_events kernels = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
    GS_ARRAY_FOR_EACH (kernel, &kernels) {
        assert_true(kernel->flow_in != 0);
        assert_int_equal(kernel->work.self_ns, kernel->end_ns - kernel->start_ns);
    }
}

static void a_capture_hides_no_launch_of_another_thread(void **state)
{
    assert_tally(LAUNCH("capture_on_a_thread").trace, "brief 3, slow 20, copies 0");
}

static void each_device_has_its_tracks_and_record(void **state)
{
    struct gs_trace trace = LAUNCH("two_devices").trace;
    assert_tally(trace, "brief 6, demo::tiled<16> 6, demo::tiled<32> 6, copies 0");
    assert_int_equal(gs_cuda_track_count(gs_trace_select(trace, GS_ACTIONS)), 4);
    assert_int_equal(gs_events_named(trace.events, GS_RECORD_DEVICE).count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(threads_share_a_stream_and_wait),
        GS_TEST(a_capture_hides_no_launch_of_another_thread),
        GS_TEST(each_device_has_its_tracks_and_record),
    };
    return GS_RUN_TESTS(tests);
}
