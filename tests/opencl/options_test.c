/* The options that change what the hooks record. */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "tests/opencl/runs.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"

#define TRACE_WITH(scenario, ...)                                           \
    GS_CL_TRACE(.argv = GS_CL_SCENARIO(scenario), .opencl = GS_OPENCL_SHIM, \
                .env = GS_LIST(__VA_ARGS__))

static void api_picks_between_vulkan_and_opencl(void **state)
{
    for (const char *const *api = GS_LIST("opencl", "vulkan"); *api; api++) {
        const char *option = gs_test_format("GPUSPAN_API=cuda,%s", *api);
        struct gs_trace trace =
            GS_CL_TRACE(.argv = GS_CL_SCENARIO("with_vulkan"), .opencl = GS_OPENCL_LAYER,
                        .env = gs_layer_enabled(GS_LIST(option)))
                .trace;
        gs_assert_trace_whole(trace);
        struct gs_events kernels = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
        assert_int_equal(kernels.count, 3);
        GS_ARRAY_FOR_EACH (kernel, &kernels)
            assert_string_equal(kernel->track->api, *api);
        assert_int_equal(gs_events_named(trace.events, "clFinish").count > 0, **api == 'o');
    }
}

static void stays_off_when_disabled_or_not_in_the_api_list(void **state)
{
    for (const char *const *off = GS_LIST("GPUSPAN_DISABLE=1", "GPUSPAN_API=vulkan"); *off; off++) {
        struct gs_result result = GS_RUN_OK(.argv = GS_CL_SCENARIO("cloned_kernels"),
                                            .opencl = GS_OPENCL_LAYER, .env = GS_LIST(*off));
        assert_string_equal(result.out, "total 5000505\n");
        assert_string_equal(result.err, "");
        assert_int_equal(gs_list_count(gs_file_glob("*")), 0);
    }
}

/* The scenario moves the clock by 2,000 s between its two moments. */
static const char *tally_of_two_moments(const char *option)
{
    return gs_cl_tally(
        TRACE_WITH("two_moments", option, GS_CL_SIMULATED_DRIVER, gs_test_clock_variable()).trace);
}

static void delay_leaves_out_the_start(void **state)
{
    assert_string_equal(tally_of_two_moments("GPUSPAN_DELAY=1000s"), "one 2, copies 1");
}

static void duration_leaves_out_the_end(void **state)
{
    assert_string_equal(tally_of_two_moments("GPUSPAN_DURATION=1000s"), "one 1, copies 0");
}

static void a_window_that_never_opens_leaves_an_empty_whole_trace(void **state)
{
    struct gs_result untraced =
        GS_RUN_OK(.argv = GS_CL_SCENARIO("queries"), .opencl = GS_OPENCL_PLAIN);
    struct gs_traced_run run =
        GS_CL_TRACE(.argv = GS_CL_SCENARIO("queries"), .opencl = GS_OPENCL_LAYER,
                    .env = GS_LIST("GPUSPAN_DELAY=3600"));
    assert_string_equal(run.result.out, untraced.out);
    gs_assert_contains(run.result.err, "caught no GPU work");
    gs_assert_trace_whole(run.trace);
    assert_int_equal(gs_trace_select(run.trace, ~GS_ONLY(OTHER)).count, 0);
}

/* The program was built before the window opened. */
static void trigger_records_only_while_the_file_exists(void **state)
{
    struct gs_trace trace = TRACE_WITH("toggles_trigger", "GPUSPAN_TRIGGER=trigger").trace;
    assert_string_equal(gs_cl_tally(trace), "one 10, copies 1");
    assert_non_null(gs_trace_select(trace, GS_ONLY(GPU_DISPATCH)).items->shader);
    /* The first call came before the window. */
    assert_string_equal(gs_cl_first_calls(trace), "0000000000");
}

static void a_trigger_that_appears_later_is_noticed_without_a_blocking_call(void **state)
{
    struct gs_process *process =
        GS_START(.argv = GS_CL_SCENARIO("launches_until_stopped"), .opencl = GS_OPENCL_LAYER,
                 .env = GS_LIST("GPUSPAN_OUTPUT=" GS_TRACE_FILE, "GPUSPAN_TRIGGER=trigger",
                                GS_CL_SIMULATED_DRIVER));
    gs_process_await_output(process, "started");
    gs_file_write_text("trigger", "");
    for (int tries = 0; GS_TRACE_COUNT(gs_trace_read(GS_TRACE_FILE), GPU_DISPATCH) == 0; tries++) {
        assert_true(tries < 600);
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    }
    gs_file_write_text("stop", "");
    gs_process_wait_ok(process);
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    gs_assert_trace_whole(trace);
    gs_assert_lacks(gs_cl_tally(trace), "one");
}

static const char *describe_frame(const struct gs_event *span)
{
    return gs_test_format("%" PRIu64, span->work.frame);
}

/* The program has 20 steps of one kernel each. */
static void every_takes_one_frame_zone_in_n(void **state)
{
    struct gs_trace trace = GS_CL_TRACE(.argv = GS_LIST(GS_TEST_BIN_DIR "/zoned_opencl", "frames"),
                                        .opencl = GS_OPENCL_SHIM,
                                        .env = GS_LIST("GPUSPAN_FRAME_ZONE=step", "GPUSPAN_EVERY=6",
                                                       "GPUSPAN_FRAMES=1-19"))
                                .trace;
    assert_string_equal(gs_cl_tally(trace), "one 4, copies 0");
    assert_string_equal(
        gs_events_describe(gs_trace_select(trace, GS_ONLY(GPU_DISPATCH)), describe_frame),
        "1\n7\n13\n19\n");
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_SUBMIT), 4);
    assert_string_equal(gs_cl_first_calls(trace), "0000");
}

static const char *trace_builds(const char *const *argv, const char *option)
{
    struct gs_trace trace = GS_CL_TRACE(.argv = argv, .opencl = GS_OPENCL_LAYER,
                                        .env = GS_LIST(GS_CL_SIMULATED_DRIVER, option))
                                .trace;
    return gs_events_describe(gs_trace_select(trace, GS_ONLY(CPU_COMPILE)), gs_describe_name);
}

static void builds_without_a_queue_reach_the_file_and_heed_the_trigger(void **state)
{
    assert_string_equal(trace_builds(GS_CL_SCENARIO("builds_without_a_queue"), NULL),
                        "clBuildProgram\nclBuildProgram\nclCompileProgram\nclLinkProgram\n");
    assert_string_equal(trace_builds(GS_CL_SCENARIO("builds_without_a_queue", "trigger"),
                                     "GPUSPAN_TRIGGER=trigger"),
                        "clCompileProgram\nclLinkProgram\n");
}

static void min_duration_counts_what_it_leaves_out(void **state)
{
    const uint64_t least_ns = 1000000;
    struct gs_result result =
        GS_RUN_OK(.argv = GS_CL_SCENARIO("self_timed"), .opencl = GS_OPENCL_SHIM,
                  .env = GS_LIST("GPUSPAN_OUTPUT=" GS_TRACE_FILE, "GPUSPAN_MIN_DURATION=1ms"));
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    gs_assert_trace_whole(trace);
    struct gs_events kept = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
    size_t count = 0;
    char *at = (char *)result.out;
    for (uint64_t ordinal = 0; ordinal < 40; ordinal++) {
        uint64_t duration_ns = 0;
        for (int column = 0; column < 4; column++)
            duration_ns = strtoull(at, &at, 10);
        if (duration_ns < least_ns)
            continue;
        /* Neither its place nor its self time has changed. */
        assert_true(count < kept.count);
        assert_int_equal(kept.items[count].work.ordinal, ordinal);
        assert_int_equal(kept.items[count++].work.self_ns, duration_ns);
    }
    assert_int_equal(kept.count, count);
    assert_in_range(count, 4, 39);
    assert_true(gs_trace_total(trace, "filtered_min_duration") >= 40 - count);
}

static void a_descendant_that_lost_the_variables_leaves_no_file(void **state)
{
    const char *line =
        "unset GPUSPAN GPUSPAN_OUTPUT GPUSPAN_LAUNCHER; \"$@\"; unset OPENCL_LAYERS; \"$@\"";
    struct gs_result result = GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "run", "-o", "a", "sh", "-c",
                                                        line, "sh", GS_CL_WORKLOAD, "self_timed"),
                                        .opencl = GS_OPENCL_PLAIN);
    assert_null(gs_file_glob("*.pftrace")[0]);
    assert_int_equal(gs_count_occurrences(result.err, "is not traced: it has lost the GPUSPAN"), 2);

    /* Without the launcher, the shim needs no variable of ours. */
    GS_RUN_OK(.argv = GS_CL_SCENARIO("self_timed"), .opencl = GS_OPENCL_SHIM);
    gs_assert_trace_whole(gs_trace_read("gpuspan.pftrace"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(api_picks_between_vulkan_and_opencl),
        GS_TEST(stays_off_when_disabled_or_not_in_the_api_list),
        GS_TEST(delay_leaves_out_the_start),
        GS_TEST(duration_leaves_out_the_end),
        GS_TEST(a_window_that_never_opens_leaves_an_empty_whole_trace),
        GS_TEST(trigger_records_only_while_the_file_exists),
        GS_TEST(a_trigger_that_appears_later_is_noticed_without_a_blocking_call),
        GS_TEST(every_takes_one_frame_zone_in_n),
        GS_TEST(builds_without_a_queue_reach_the_file_and_heed_the_trigger),
        GS_TEST(min_duration_counts_what_it_leaves_out),
        GS_TEST(a_descendant_that_lost_the_variables_leaves_no_file),
    };
    return GS_RUN_TESTS(tests);
}
