/* Under `gpuspan run`, a program that ends with no exit handler has all its work timed or counted.
 */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "tests/cuda/runs.h"
#include "tests/cuda/simulated/control.h"

#define PROGRAM GS_TEST_BIN_DIR "/cuda_sudden_end"

enum timing {
    EVENT_PAIRS,
    ACTIVITY_RECORDS,
};

static const struct end {
    const char *name;
    int signal;
} ends[] = {{"_exit", 0}, {"exec", 0}, {"term", SIGTERM}, {"crash", SIGSEGV}, {"kill", SIGKILL}};

static const char *const waits[] = {"device", "context",      "stream",     "event",
                                    "copy",   "stream_query", "event_query"};

static struct gs_trace run(enum timing timing, const char *work, const char *wait, struct end end,
                           const char *setting)
{
    const char *const *program = timing == EVENT_PAIRS
                                     ? GS_LIST("env", "-u", "CUDA_INJECTION64_PATH", PROGRAM)
                                     : GS_LIST(PROGRAM "_unlinked");
    const char *const *command = gs_list_join(program, GS_LIST(work, wait, end.name));
    remove(GS_TRACE_FILE);
    struct gs_result result = gs_process_wait(
        GS_START(.argv =
                     gs_list_join(GS_LIST(GS_GPUSPAN, "run", "-o", GS_TRACE_FILE, "--"), command),
                 .env = GS_LIST(GS_SIM_LIBRARY_PATH, "CUDA_SIM_CLOCK=virtual", setting)));
    gs_assert_lacks(result.err, GS_SIM_MISUSE);
    assert_int_equal(result.signal, end.signal);
    if (!end.signal)
        gs_assert_status(result, 0);
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    assert_int_equal(trace.status, GS_READ_COMPLETE);
    return trace;
}

static const char *tally(enum timing timing, const char *work, const char *wait,
                         const char *setting)
{
    return gs_cuda_tally(run(timing, work, wait, ends[0], setting));
}

static void event_pairs_time_all_work_that_was_waited_for(void **state)
{
    for (size_t i = 0; i < GS_COUNT_OF(waits); i++) {
        const char *expected = gs_test_format("brief 10, copies %d, untimed_unfinished 2",
                                              strcmp(waits[i], "copy") == 0);
        for (size_t j = 0; j < GS_COUNT_OF(ends); j++)
            assert_string_equal(gs_cuda_tally(run(EVENT_PAIRS, "kernels", waits[i], ends[j], NULL)),
                                expected);
    }
}

static void activity_records_time_or_count_it(void **state)
{
    for (size_t i = 0; i < GS_COUNT_OF(waits); i++) {
        bool is_flush = strcmp(waits[i], "device") == 0 || strcmp(waits[i], "context") == 0;
        for (size_t j = 0; j < GS_COUNT_OF(ends); j++) {
            struct gs_trace trace = run(ACTIVITY_RECORDS, "kernels", waits[i], ends[j], NULL);
            size_t timed = gs_trace_select(trace, GS_GPU_WORK).count;
            assert_int_equal(timed + gs_trace_total(trace, "untimed"),
                             12 + (strcmp(waits[i], "copy") == 0));
            assert_in_range(timed, is_flush ? 10 : 0, 11);
        }
    }
}

static void work_that_nothing_has_waited_for_is_counted(void **state)
{
    for (enum timing timing = EVENT_PAIRS; timing <= ACTIVITY_RECORDS; timing++) {
        struct gs_trace trace = run(timing, "kernels", "none", ends[0], NULL);
        assert_int_equal(GS_TRACE_COUNT(trace, GPU_DISPATCH) + gs_trace_total(trace, "untimed"),
                         12);
    }
}

static void a_graph_counts_once_until_it_is_timed(void **state)
{
    assert_string_equal(tally(EVENT_PAIRS, "graphs", "stream", NULL),
                        "graphs 2, brief 10, copies 0, untimed_unfinished 3");
    assert_string_equal(tally(ACTIVITY_RECORDS, "graphs", "device", NULL),
                        "brief 13, copies 0, untimed_unfinished 3");
}

static void a_refused_launch_does_not_count(void **state)
{
    for (enum timing timing = EVENT_PAIRS; timing <= ACTIVITY_RECORDS; timing++)
        assert_string_equal(tally(timing, "refusal", "device", NULL),
                            "brief 10, copies 0, untimed_unfinished 2");
}

static void work_that_is_lost_counts_once(void **state)
{
    assert_string_equal(tally(ACTIVITY_RECORDS, "kernels", "device", "CUDA_SIM_CUPTI_DROP=5"),
                        "brief 8, copies 0, dropped_backlog 2, untimed_unfinished 2");
    assert_string_equal(tally(ACTIVITY_RECORDS, "kernels", "device", "CUDA_SIM_CUPTI_LOSE=5"),
                        "brief 8, copies 0, untimed_unfinished 4");
    struct gs_trace trace =
        run(EVENT_PAIRS, "kernels", "stream", ends[0], "CUDA_SIM_FAIL=cuStreamGetId:1:0");
    assert_in_range(gs_trace_total(trace, "untimed_unavailable"), 10, 12);
    assert_int_equal(gs_trace_total(trace, "untimed"), 12);
}

static void work_outside_the_window_does_not_count(void **state)
{
    for (enum timing timing = EVENT_PAIRS; timing <= ACTIVITY_RECORDS; timing++)
        assert_string_equal(tally(timing, "range", "device", "GPUSPAN_PROFILER_RANGE=1"),
                            "brief 10, copies 0");
    assert_string_equal(tally(EVENT_PAIRS, "range", "copy", "GPUSPAN_PROFILER_RANGE=1"),
                        "brief 10, copies 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(event_pairs_time_all_work_that_was_waited_for),
        GS_TEST(activity_records_time_or_count_it),
        GS_TEST(work_that_nothing_has_waited_for_is_counted),
        GS_TEST(a_graph_counts_once_until_it_is_timed),
        GS_TEST(a_refused_launch_does_not_count),
        GS_TEST(work_that_is_lost_counts_once),
        GS_TEST(work_outside_the_window_does_not_count),
    };
    return GS_RUN_TESTS(tests);
}
