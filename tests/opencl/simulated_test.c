/* What no driver or loader at hand does, on the simulations in simulated/. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/opencl/runs.h"
#include "tests/support/files.h"

#define SIMULATED(...) GS_LIST(GS_CL_SIMULATED_DRIVER, __VA_ARGS__)
#define SIMULATED_LOADER "OPENCL_LAYERS=" GS_TEST_LIB_DIR "/libcl_simulated_loader.so"

static struct gs_traced_run trace(const char *const *argv, const char *const *variables)
{
    return GS_CL_TRACE(.argv = argv, .opencl = GS_OPENCL_LAYER, .env = variables);
}

/* The driver's own account is part of the output. */
static void adds_no_wait_or_flush_and_keeps_no_object(void **state)
{
    const char *const cases[][2] = {
        {"out_of_order", "hundred 1, one 50, copies 1"},
        {"reused_handles", "hundred 10, one 20, copies 1"},
        {"intel_memset", "copies 2"},
    };
    for (size_t i = 0; i < GS_COUNT_OF(cases); i++) {
        struct gs_traced_run run =
            GS_CL_TRACE_UNCHANGED(.argv = GS_CL_SCENARIO(cases[i][0]), .opencl = GS_OPENCL_LAYER,
                                  .env = SIMULATED(NULL));
        gs_assert_contains(run.result.out, "\n0 objects left");
        assert_string_equal(gs_cl_tally(run.trace), cases[i][1]);
    }
    gs_assert_contains(trace(GS_CL_SCENARIO("no_final_wait"), SIMULATED(NULL)).result.out,
                       "2 waits and flushes");
}

static void on_other_drivers_than_pocl_a_kernel_has_one_first_call(void **state)
{
    assert_string_equal(gs_cl_first_calls(trace(GS_CL_SCENARIO("forms"), SIMULATED(NULL)).trace),
                        "10001000000");
}

static void says_once_that_it_does_not_know_a_command(void **state)
{
    struct gs_traced_run run = trace(GS_CL_SCENARIO("unknown_command"), SIMULATED(NULL));
    assert_int_equal(gs_count_occurrences(run.result.err, "clEnqueue"), 1);
    gs_assert_contains(gs_event_text(gs_events_find(run.trace.events, GS_RECORD_NOTICE), "text"),
                       "looked up clEnqueueFutureINTEL,");
}

static void keeps_forwarding_after_it_has_shut_down(void **state)
{
    struct gs_traced_run run = trace(GS_CL_SCENARIO("works_while_exiting"), SIMULATED(NULL));
    assert_int_equal(gs_count_occurrences(run.result.out, "total "), 2);
    gs_assert_contains(run.result.out, "3 waits and flushes\n0 objects left");
    gs_assert_trace_whole(run.trace);
    /* At least the work of the program's exit handler. */
    assert_in_range(GS_TRACE_COUNT(run.trace, GPU_DISPATCH), 3, 5);
}

static void exit_does_not_wait_for_a_thread_that_goes_on_enqueuing(void **state)
{
    struct gs_traced_run run = trace(GS_CL_SCENARIO("exits_beside_a_busy_thread"), SIMULATED(NULL));
    gs_assert_lacks(run.result.out, "held up");
    char *at = (char *)run.result.out;
    uint64_t before_exit = strtoull(at, &at, 10);
    uint64_t in_all = strtoull(at, &at, 10);
    assert_int_equal(run.trace.status, GS_READ_COMPLETE);
    uint64_t timed = GS_TRACE_COUNT(run.trace, GPU_DISPATCH);
    assert_in_range(timed, before_exit, in_all);
    assert_int_equal(timed + gs_trace_total(run.trace, "untimed_unfinished"), in_all);
}

static void a_queue_that_refuses_profiling_works_and_is_counted(void **state)
{
    struct gs_traced_run run =
        trace(GS_CL_SCENARIO("out_of_order"), SIMULATED("SIM_NO_PROFILING=1"));
    gs_assert_contains(run.result.out, "\n0 objects left");
    assert_string_equal(gs_cl_tally(run.trace), "copies 0, untimed_no_profiling 52");
}

/* The last two are far beyond any crystal and what the stated clock error allows for, and add up to
 * milliseconds. */
static void follows_a_drifting_clock(void **state)
{
    const int drifts_ppm[] = {100, -100, 10000, -10000};
    for (size_t i = 0; i < GS_COUNT_OF(drifts_ppm); i++) {
        const char *drift = gs_test_format("SIM_DRIFT_PPM=%d", drifts_ppm[i]);
        gs_cl_assert_own_times(trace(GS_CL_SCENARIO("self_timed", "5"), SIMULATED(drift)),
                               abs(drifts_ppm[i]) <= 100);
    }
}

static void a_forked_child_leaves_inherited_events_alone_and_writes_its_own_trace(void **state)
{
    assert_int_equal(mkdir("parts", 0700), 0);
    struct gs_process *parent =
        GS_START(.argv = GS_CL_SCENARIO("forks", "and runs"), .opencl = GS_OPENCL_LAYER,
                 .env = SIMULATED("GPUSPAN_OUTPUT=parts/%p.pftrace"));
    const char *parents_path = gs_test_format("parts/%d.pftrace", (int)gs_process_pid(parent));
    gs_process_wait_ok(parent);
    assert_int_equal(gs_list_count(gs_file_glob("parts/*")), 2);
    assert_string_equal(gs_cl_tally(gs_trace_read(parents_path)), "one 10, copies 1");
    assert_string_equal(gs_cl_tally(gs_trace_read("parts")), "one 12, copies 1");
}

static void takes_only_the_entries_that_a_loader_offers(void **state)
{
    /* OpenCL 1.2 has 123, without the call that makes the queue which reads the total. */
    const char *const cases[][2] = {
        {"SIM_ENTRIES=123", "one 36, slow 4, copies 0, untimed_no_profiling 1"},
        {"SIM_ENTRIES=149", "one 36, slow 4, copies 1"},
        {"SIM_ENTRIES=150", "one 36, slow 4, copies 1"},
    };
    for (size_t i = 0; i < GS_COUNT_OF(cases); i++) {
        struct gs_traced_run run =
            trace(GS_CL_SCENARIO("self_timed"), SIMULATED(SIMULATED_LOADER, cases[i][0]));
        assert_string_equal(gs_cl_tally(run.trace), cases[i][1]);
    }
}

static void accounts_for_everything_when_the_loader_unloads_it(void **state)
{
    struct gs_traced_run run = trace(GS_CL_SCENARIO("unloads"), SIMULATED(SIMULATED_LOADER));
    assert_string_equal(gs_cl_tally(run.trace), "one 3, copies 0, untimed_unfinished 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(adds_no_wait_or_flush_and_keeps_no_object),
        GS_TEST(on_other_drivers_than_pocl_a_kernel_has_one_first_call),
        GS_TEST(says_once_that_it_does_not_know_a_command),
        GS_TEST(keeps_forwarding_after_it_has_shut_down),
        GS_TEST(exit_does_not_wait_for_a_thread_that_goes_on_enqueuing),
        GS_TEST(a_queue_that_refuses_profiling_works_and_is_counted),
        GS_TEST(follows_a_drifting_clock),
        GS_TEST(a_forked_child_leaves_inherited_events_alone_and_writes_its_own_trace),
        GS_TEST(takes_only_the_entries_that_a_loader_offers),
        GS_TEST(accounts_for_everything_when_the_loader_unloads_it),
    };
    return GS_RUN_TESTS(tests);
}
