/* How the layer gets into a process, and what it leaves when the process ends. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "tests/support/files.h"
#include "tests/support/report.h"
#include "tests/vulkan/workload.h"

#define BY_NAME "VK_INSTANCE_LAYERS=VK_LAYER_GPUSPAN_trace"
#define SCENARIO "recycled_buffers"

static void assert_traced(const char *path, const char *scenario)
{
    struct gs_trace trace = gs_trace_read(path);
    gs_assert_trace_whole(trace);
    gs_assert_counts(trace, gs_workload_counts(gs_workload_scenario(scenario)));
}

static struct gs_result run_with(const char *const *variables)
{
    return GS_RUN_OK(.argv = GS_LIST(GS_WORKLOAD, SCENARIO), .env = gs_layer_installed(variables));
}

static void is_turned_on_by_its_variable(void **state)
{
    run_with(GS_LIST("GPUSPAN=1", "GPUSPAN_OUTPUT"));
    assert_traced("gpuspan.pftrace", SCENARIO);
}

static void is_turned_on_by_its_name_alone(void **state)
{
    run_with(GS_LIST(BY_NAME));
    assert_traced(GS_TRACE_FILE, SCENARIO);
}

static void traces_once_if_turned_on_twice(void **state)
{
    run_with(GS_LIST("GPUSPAN=1", BY_NAME));
    assert_traced(GS_TRACE_FILE, SCENARIO);
    assert_int_equal(gs_list_count(gs_file_glob("*.pftrace")), 1);
}

static void is_turned_on_by_the_launcher(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "run", "--", GS_WORKLOAD, SCENARIO),
                  .validate = true);
    gs_assert_valid(result);
    assert_traced("gpuspan.pftrace", SCENARIO);
}

static void stays_off_unless_asked_and_when_disabled(void **state)
{
    const char *const *const settings[] = {
        GS_LIST("GPUSPAN=0"),
        GS_LIST("GPUSPAN_DISABLE=1", "GPUSPAN=1"),
        GS_LIST("GPUSPAN_DISABLE=1", BY_NAME),
        GS_LIST("GPUSPAN_API=opencl,cuda", "GPUSPAN=1"),
    };
    struct gs_result untraced = run_with(NULL);
    for (size_t i = 0; i < GS_COUNT_OF(settings); i++) {
        struct gs_result result = run_with(settings[i]);
        assert_string_equal(result.out, untraced.out);
        assert_string_equal(result.err, untraced.err);
        assert_false(gs_file_exists(GS_TRACE_FILE));
    }
}

static void runs_on_if_the_trace_cannot_be_created(void **state)
{
    struct gs_result result = run_with(GS_LIST("GPUSPAN=1", "GPUSPAN_OUTPUT=absent/a.pftrace"));
    assert_string_equal(result.out, run_with(NULL).out);
    assert_int_equal(gs_count_occurrences(result.err, "no such folder"), 1);
}

/* The control for every test that hears nothing from validation. */
static void synchronization_validation_watches_from_below(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = GS_LIST(GS_WORKLOAD, "write_hazard"), .validate = true,
                  .env = gs_layer_enabled(GS_LIST("VK_LOADER_DEBUG=layer", "GPUSPAN_ISOLATE=0")));
    gs_assert_contains(result.out, "SYNC-HAZARD-WRITE-AFTER-WRITE");
    assert_true(gs_validation_message_count(result) > 0);
    assert_traced(GS_TRACE_FILE, "write_hazard");

    const char *chain = result.err;
    const char *const *from_the_top =
        GS_LIST("vkCreateDevice layer callstack", "<Application>", "VK_LAYER_GPUSPAN_trace",
                "VK_LAYER_KHRONOS_validation");
    for (; *from_the_top; from_the_top++) {
        chain = strstr(chain, *from_the_top);
        if (!chain)
            gs_test_fail("%s is not in its place in:\n%s", *from_the_top, result.err);
    }
}

static void kill_9_keeps_what_was_waited_idle_for(void **state)
{
    const char *const *scenarios = GS_LIST("killed_after_queue_idle", "killed_after_device_idle");
    const char *const *paths = GS_LIST("queue.pftrace", "device.json");
    for (size_t i = 0; scenarios[i]; i++) {
        const char *output = gs_test_format("GPUSPAN_OUTPUT=%s", paths[i]);
        struct gs_result result = GS_RUN(.argv = GS_LIST(GS_WORKLOAD, scenarios[i]),
                                         .env = gs_layer_enabled(GS_LIST(output)));
        assert_int_equal(result.signal, SIGKILL);
        gs_assert_counts(gs_trace_read(paths[i]), gs_workload_scenario(scenarios[i])->counts);
        yajl_val report = GS_REPORT(paths[i]);
        assert_false(gs_json_bool(report, "complete"));
        assert_int_equal(gs_report_calls(report, "dispatch"), 5);
    }
}

static void finished_work_arrives_without_an_idle_wait(void **state)
{
    struct gs_counts counts = gs_workload_scenario("lingers")->counts;
    struct gs_process *process =
        GS_START(.argv = GS_LIST(GS_WORKLOAD, "lingers"), .env = gs_layer_enabled(NULL));
    gs_process_await_output(process, "output ");
    for (int tries = 0; tries < 600; tries++) {
        struct gs_trace so_far = gs_trace_read(GS_TRACE_FILE);
        if (gs_trace_select(so_far, GS_GPU_WORK).count == counts.dispatches + counts.submits)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    kill(gs_process_pid(process), SIGKILL);
    assert_int_equal(gs_process_wait(process).signal, SIGKILL);
    gs_assert_counts(gs_trace_read(GS_TRACE_FILE), counts);
}

static void a_forked_child_writes_its_own_trace(void **state)
{
    assert_int_equal(mkdir("parts", 0700), 0);
    struct gs_process *parent =
        GS_START(.argv = GS_LIST(GS_WORKLOAD, "forks"),
                 .env = gs_layer_enabled(GS_LIST("GPUSPAN_OUTPUT=parts/%p.pftrace")));
    const char *parents_path = gs_test_format("parts/%d.pftrace", (int)gs_process_pid(parent));
    gs_process_wait_ok(parent);
    assert_int_equal(gs_list_count(gs_file_glob("parts/*")), 2);
    assert_traced("parts", "forks");
    gs_assert_counts(gs_trace_read(parents_path),
                     (struct gs_counts){.dispatches = 5, .submits = 2});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(is_turned_on_by_its_variable),
        GS_TEST_BOTH_STACKS(is_turned_on_by_its_name_alone),
        GS_TEST_BOTH_STACKS(traces_once_if_turned_on_twice),
        GS_TEST_BOTH_STACKS(is_turned_on_by_the_launcher),
        GS_TEST_BOTH_STACKS(stays_off_unless_asked_and_when_disabled),
        GS_TEST(runs_on_if_the_trace_cannot_be_created),
        GS_TEST_BOTH_STACKS(synchronization_validation_watches_from_below),
        GS_TEST_BOTH_STACKS(kill_9_keeps_what_was_waited_idle_for),
        GS_TEST(finished_work_arrives_without_an_idle_wait),
        GS_TEST_BOTH_STACKS(a_forked_child_writes_its_own_trace),
    };
    return GS_RUN_TESTS(tests);
}
