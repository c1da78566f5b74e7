/* Activity records at the ends of contexts and processes. */
#include <signal.h>
#include <unistd.h>

#include "tests/cuda/activity/activity.h"

static void exit_waits_for_running_work(void **state)
{
    assert_tally(LAUNCH("exit_while_busy").trace, "brief 5, lengthy 1, copies 0");
}

static void work_that_never_ends_is_counted(void **state)
{
    assert_tally(LAUNCH("exit_never_done").trace, "brief 2, copies 0, untimed_unfinished 3");
}

static void a_device_wait_is_a_flush(void **state)
{
    assert_int_equal(GS_TRACE_COUNT(LAUNCH("killed_after_wait").trace, GPU_DISPATCH), 100);
}

static void finished_work_is_written_without_a_flush(void **state)
{
    const char *injection = "CUDA_INJECTION64_PATH=" GS_LIB_DIR "/libgpuspan_cuda.so.0";
    struct gs_process *process = gs_cuda_start(
        (struct gs_cuda_run){"killed_later", GS_CUDA_UNLINKED, .env = GS_LIST(injection)});
    gs_process_await_output(process, "finished");
    size_t count = 0;
    for (unsigned i = 0; i < 2000 && count < 100; i++) {
        usleep(10000);
        count = GS_TRACE_COUNT(gs_trace_read(GS_TRACE_FILE), GPU_DISPATCH);
    }
    kill(gs_process_pid(process), SIGKILL);
    assert_int_equal(gs_process_wait(process).signal, SIGKILL);
    assert_int_equal(count, 100);
}

static void flushes_are_as_rare_as_the_promise_allows(void **state)
{
    char *rest;
    uint64_t flushes = strtoull(
        GS_RUN_OK(.argv = RUN_ARGV(PROGRAM, "steady"), .env = GS_LIST(GS_SIM_LIBRARY_PATH)).out,
        &rest, 10);
    assert_in_range(flushes, 1, 2 + strtoull(rest, NULL, 10) / 70);
}

static void contexts_may_end(void **state)
{
    assert_tally(LAUNCH("reset").trace, "brief 6, copies 0");
    assert_tally(LAUNCH("reset_while_busy").trace, "brief 2, lengthy 1, copies 0");
    assert_tally(LAUNCH("destroyed_context").trace, "from_cubin 30, copies 0");
}

static void cupti_is_not_called_after_its_exit_handlers(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV(PROGRAM, "late_release"), .env = GS_LIST(GS_SIM_LIBRARY_PATH));
    assert_tally(gs_trace_read(GS_TRACE_FILE), "brief 3, copies 0");
}

static const char *describe_in_flight(const struct gs_event *record)
{
    return gs_event_find_arg(record, "name") ? gs_cuda_short_name(gs_event_text(record, "name"))
                                             : "submit";
}

static void a_sticky_error_names_the_pending_kernels(void **state)
{
    struct gs_trace trace = LAUNCH("sticky_error").trace;
    assert_tally(trace, "brief 2, lengthy 2, copies 0, untimed_device_lost 3");
    gs_assert_contains(notice_of(trace), "CUDA_ERROR_LAUNCH_FAILED");
    assert_string_equal(
        gs_events_describe(gs_events_named(trace.events, GS_RECORD_IN_FLIGHT), describe_in_flight),
        "submit\nfaulty\nsubmit\nbrief\nsubmit\nbrief\n");
}

static void a_forked_child_is_left_alone(void **state)
{
    assert_tally(LAUNCH("forks").trace, "brief 5, lengthy 1, copies 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(exit_waits_for_running_work),
        GS_TEST(work_that_never_ends_is_counted),
        GS_TEST(a_device_wait_is_a_flush),
        GS_TEST(finished_work_is_written_without_a_flush),
        GS_TEST(flushes_are_as_rare_as_the_promise_allows),
        GS_TEST(contexts_may_end),
        GS_TEST(cupti_is_not_called_after_its_exit_handlers),
        GS_TEST(a_sticky_error_names_the_pending_kernels),
        GS_TEST(a_forked_child_is_left_alone),
    };
    return GS_RUN_TESTS(tests);
}
