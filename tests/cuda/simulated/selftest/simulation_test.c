/* Controls: the other CUDA tests mean something only if the simulation keeps time and is strict. */
#include <signal.h>
#include <sys/resource.h>

#include "tests/cuda/simulated/control.h"
#include "tests/cuda/simulated/truth.h"
#include "tests/support/command.h"

#define TEN_MINUTES_NS UINT64_C(600000000000)

static struct gs_process *start(const char *name)
{
    return GS_START(.argv = GS_LIST(GS_TEST_BIN_DIR "/cuda_simulation_cases", name),
                    .env = GS_LIST("CUDA_SIM_CLOCK=virtual", "CUDA_SIM_TRUTH=truth",
                                   "CUDA_SIM_DRIFT_PPM=100"));
}

static const char *run(const char *name)
{
    return gs_process_wait_ok(start(name)).out;
}

static const struct gs_sim_operation *run_operations(const char *name, size_t count)
{
    run(name);
    struct gs_sim_truth truth = gs_sim_truth_read("truth");
    assert_int_equal(truth.count, count);
    return truth.operations;
}

static uint64_t duration_ns(struct gs_sim_operation operation)
{
    return operation.end_ns - operation.start_ns;
}

static void each_misuse_aborts(void **state)
{
    static const char *const cases[][2] = {
        {"event_on_another_context", "an event is recorded on a stream of another context"},
        {"event_after_destroy", "an event is used after it was destroyed, in cuEventQuery"},
        {"event_after_reset", "an event is used after it was destroyed"},
        {"stream_after_destroy", "a stream is used after it was destroyed"},
        {"query_during_capture", "an unsafe call during another thread's global capture"},
        {"call_in_callback", "cuCtxGetCurrent inside a CUPTI callback"},
        {"flush_in_callback", "a flush inside a resource"},
        {"finalize", "a subscriber is used that is not subscribed"},
        {"call_in_child", "cuCtxGetCurrent in a forked child"},
    };
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct gs_result result = gs_process_wait(start(cases[i][0]));
        gs_assert_contains(result.err, gs_test_format(GS_SIM_MISUSE "%s", cases[i][1]));
        assert_int_equal(result.signal, SIGABRT);
    }
}

static void streams_order_their_work(void **state)
{
    const struct gs_sim_operation *work = run_operations("streams", 5);
    assert_string_equal(work[0].name, "_Z5lastsm");
    assert_int_equal(duration_ns(work[0]), TEN_MINUTES_NS);
    assert_true(work[1].end_ns < work[0].end_ns);
    assert_int_equal(duration_ns(work[2]), GS_SIM_DEFAULT_KERNEL_NS);
    assert_int_equal(work[2].start_ns, work[0].end_ns);
    assert_int_equal(work[3].start_ns, work[2].end_ns);
    assert_int_equal(duration_ns(work[3]), gs_sim_copy_ns(sizeof "copied"));
    assert_int_not_equal(work[3].stream, work[2].stream);
    assert_int_equal(work[4].stream, work[2].stream);
}

static void captured_work_runs_in_its_graph(void **state)
{
    const struct gs_sim_operation *work = run_operations("graph", 3);
    assert_true(work[0].is_in_graph && work[1].is_in_graph && !work[2].is_in_graph);
    assert_string_equal(work[2].name, "graph");
    assert_int_equal(duration_ns(work[2]), 700);
}

static void a_fault_lasts_until_a_reset(void **state)
{
    assert_int_equal(duration_ns(run_operations("fault", 2)[1]), 1);
}

static void elapsed_time_drifts_and_is_rounded(void **state)
{
    run("an_hour");
}

static void planned_errors_come_and_the_driver_ends(void **state)
{
    run("planned_errors");
}

static void cupti_gives_what_is_enabled_when_it_is_complete(void **state)
{
    /* Call 1 is __cudaGetKernel, and call 3 the wait. */
    assert_string_equal(run("activity"), "module\n"
                                         "_Z5lastsm 2\n"
                                         "waits\n"
                                         "_Z5lastsm 2 600000000000\n"
                                         "_Z5lastsm 4\n"
                                         "_Z5lastsm 4 0\n");
}

static void threads_lose_no_record(void **state)
{
    const char *out = run("threads");
    size_t launches = gs_sim_truth_read("truth").count;
    size_t lines = 0;
    for (; *out; out++)
        lines += *out == '\n';
    /* The module, then a callback and a record for each launch. */
    assert_int_equal(lines, 1 + 2 * launches);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_misuse_aborts),
        GS_TEST(streams_order_their_work),
        GS_TEST(captured_work_runs_in_its_graph),
        GS_TEST(a_fault_lasts_until_a_reset),
        GS_TEST(elapsed_time_drifts_and_is_rounded),
        GS_TEST(planned_errors_come_and_the_driver_ends),
        GS_TEST(cupti_gives_what_is_enabled_when_it_is_complete),
        GS_TEST(threads_lose_no_record),
    };
    return GS_RUN_TESTS(tests);
}
