/* Work that is pending when its context or process ends is timed or counted. These run on hardware
 * too. */
#include <signal.h>
#include <time.h>

#include "tests/cuda/runs.h"

static void assert_accounted_for(struct gs_trace trace, size_t kernels)
{
    assert_int_equal(trace.status, GS_READ_COMPLETE);
    assert_int_equal(GS_TRACE_COUNT(trace, GPU_DISPATCH) + gs_trace_total(trace, "untimed"),
                     kernels);
    assert_int_equal(gs_trace_total(trace, "dropped"), 0);
}

static void tracing_goes_on_after_a_reset_with_work_pending(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "reset_while_busy").trace;
    assert_accounted_for(trace, 3);
    assert_int_equal(gs_cuda_kernels(trace, "brief").count, 2);
}

static void tracing_goes_on_after_a_reset_by_unlinked_code(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "reset_unseen").trace;
    assert_accounted_for(trace, 6);
    assert_int_equal(gs_cuda_kernels(trace, "brief").count, 5);
}

static void contexts_of_the_driver_come_and_go(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "destroyed_context").trace;
    assert_accounted_for(trace, 30);
    assert_in_range(GS_TRACE_COUNT(trace, GPU_DISPATCH), 20, 30);
}

static const char *describe_in_flight(const struct gs_event *record)
{
    return gs_event_find_arg(record, "name") ? gs_cuda_short_name(gs_event_text(record, "name"))
                                             : "";
}

static void a_sticky_error_names_the_pending_kernels(void **state)
{
    struct gs_traced_run run = GS_CUDA_TRACE(.scenario = "sticky_error");
    assert_accounted_for(run.trace, 7);
    assert_in_range(gs_trace_total(run.trace, "untimed_device_lost"), 3, 4);
    gs_assert_contains(gs_events_describe(gs_events_named(run.trace.events, GS_RECORD_IN_FLIGHT),
                                          describe_in_flight),
                       "faulty\n");
    const char *notice = gs_event_text(gs_events_find(run.trace.events, GS_RECORD_NOTICE), "text");
    gs_assert_contains(notice, "CUDA_ERROR_");
    assert_int_equal(gs_count_occurrences(run.result.err, "\n"), 1);
}

static void a_sticky_error_is_in_the_file_when_the_wait_fails(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "killed_after_error").trace;
    gs_assert_contains(
        gs_events_describe(gs_events_named(trace.events, GS_RECORD_IN_FLIGHT), describe_in_flight),
        "faulty\n");
}

static void a_fatal_error_is_in_the_file_when_a_query_meets_it(void **state)
{
    GS_CUDA_FOR_BOTH_WAYS (way) {
        struct gs_trace trace = GS_CUDA_TRACE(.scenario = "killed_after_query", .way = way,
                                              .env = GS_LIST("CUDA_SIM_FAULT=226"))
                                    .trace;
        gs_assert_contains(gs_events_describe(gs_events_named(trace.events, GS_RECORD_IN_FLIGHT),
                                              describe_in_flight),
                           "faulty\n");
        /* The launcher adds one that names the killed process. */
        assert_int_equal(gs_events_named(trace.events, GS_RECORD_NOTICE).count,
                         1 + (way == GS_CUDA_LAUNCHED));
    }
}

static void exit_does_not_wait_for_ever(void **state)
{
    struct gs_trace trace = GS_CUDA_TRACE(.scenario = "exit_never_done").trace;
    assert_string_equal(gs_cuda_tally(trace), "brief 2, copies 0, untimed_unfinished 3");
}

static void finished_work_arrives_without_a_flush(void **state)
{
    struct gs_process *process = gs_cuda_start((struct gs_cuda_run){.scenario = "killed_later"});
    gs_process_await_output(process, "finished");
    for (int tries = 0; GS_TRACE_COUNT(gs_trace_read(GS_TRACE_FILE), GPU_DISPATCH) < 100; tries++) {
        assert_true(tries < 1000);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    kill(gs_process_pid(process), SIGKILL);
    assert_int_equal(gs_process_wait(process).signal, SIGKILL);
    assert_string_equal(gs_cuda_tally(gs_trace_read(GS_TRACE_FILE)),
                        "brief 100, copies 0, cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(tracing_goes_on_after_a_reset_with_work_pending),
        GS_TEST(tracing_goes_on_after_a_reset_by_unlinked_code),
        GS_TEST(contexts_of_the_driver_come_and_go),
        GS_TEST(a_sticky_error_names_the_pending_kernels),
        GS_TEST(a_sticky_error_is_in_the_file_when_the_wait_fails),
        GS_TEST(a_fatal_error_is_in_the_file_when_a_query_meets_it),
        GS_TEST(exit_does_not_wait_for_ever),
        GS_TEST(finished_work_arrives_without_a_flush),
    };
    return GS_RUN_TESTS(tests);
}
