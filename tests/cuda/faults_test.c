/* When a driver call of ours fails, the program runs on and all its work is timed or counted. */
#include "tests/cuda/runs.h"

#define BASIC_WORK 14
#define OUT_OF_MEMORY 2

/* Fails the function from each of its calls on, until the run no longer gets that far. */
static void fail_each_call_of(const char *function)
{
    for (unsigned skipped = 0;; skipped++) {
        assert_true(skipped < 200);
        const char *failure =
            gs_test_format("CUDA_SIM_FAIL=%s:%d:%u", function, OUT_OF_MEMORY, skipped);
        struct gs_trace trace = GS_CUDA_TRACE(.scenario = "basic", .env = GS_LIST(failure)).trace;
        uint64_t untimed = gs_trace_total(trace, "untimed");
        if (gs_trace_select(trace, GS_ACTIONS).count + untimed != BASIC_WORK)
            gs_test_fail("%s gave: %s", failure, gs_cuda_tally(trace));
        if (untimed == 0) {
            assert_true(skipped > 0);
            return;
        }
    }
}

static void each_creation_of_an_event_fails(void **state)
{
    fail_each_call_of("cuEventCreate");
}

static void each_record_of_an_event_fails(void **state)
{
    fail_each_call_of("cuEventRecord");
}

static void each_reading_of_a_time_fails(void **state)
{
    fail_each_call_of("cuEventElapsedTime");
}

static void a_sticky_error_may_come_from_any_call(void **state)
{
    const char *failure = "CUDA_SIM_FAIL=cuThreadExchangeStreamCaptureMode:719";
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "basic", .env = GS_LIST(failure)).trace;
    assert_int_equal(gs_trace_total(trace, "untimed_device_lost"), BASIC_WORK);
}

static void a_sticky_error_that_no_event_shows_is_said(void **state)
{
    struct gs_result result = gs_process_wait(gs_cuda_start((struct gs_cuda_run){
        "default_stream_copies", .env = GS_LIST("CUDA_SIM_FAIL=cuMemsetD8:700")}));
    gs_assert_contains(result.err, "a CUDA device failed with CUDA_ERROR_ILLEGAL_ADDRESS");
}

static void ranges_on_a_stream_that_the_driver_wont_name_are_counted(void **state)
{
    const char *failure = gs_test_format("CUDA_SIM_FAIL=cuStreamGetId:%d", OUT_OF_MEMORY);
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "range_first", .env = GS_LIST(failure)).trace;
    assert_int_equal(gs_trace_total(trace, "dropped_range"), 1);
    assert_int_equal(gs_trace_total(trace, "untimed_unavailable"), 1);
}

static void a_flush_waits_for_a_slow_first_anchor(void **state)
{
    const char *const *env = GS_LIST("CUDA_SIM_FIRST_EVENT_NS=1000000");
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "killed_after_wait", .env = env).trace;
    assert_string_equal(gs_cuda_tally(trace), "brief 100, copies 0, cut short");
}

static void a_late_first_anchor_misplaces_nothing(void **state)
{
    const char *const *env = GS_LIST("CUDA_SIM_FIRST_EVENT_NS=12000000");
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "graphs", .env = env).trace;
    assert_string_equal(gs_cuda_tally(trace), "graphs 5, lengthy 1, copies 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_creation_of_an_event_fails),
        GS_TEST(each_record_of_an_event_fails),
        GS_TEST(each_reading_of_a_time_fails),
        GS_TEST(a_sticky_error_may_come_from_any_call),
        GS_TEST(a_sticky_error_that_no_event_shows_is_said),
        GS_TEST(ranges_on_a_stream_that_the_driver_wont_name_are_counted),
        GS_TEST(a_flush_waits_for_a_slow_first_anchor),
        GS_TEST(a_late_first_anchor_misplaces_nothing),
    };
    return GS_RUN_TESTS(tests);
}
