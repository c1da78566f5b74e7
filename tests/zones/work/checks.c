#include "tests/zones/work/checks.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

static void remove_traces(void)
{
    remove(GS_MAIN_TRACE);
    remove("first.pftrace");
    remove("second.pftrace");
}

static struct gs_result launch(struct gs_way way, const char *scenario, const char *const *env)
{
    remove_traces();
    const char *const *launcher = GS_LIST(GS_GPUSPAN, "run", "-o", GS_MAIN_TRACE, "--");
    const char *const *variables = GS_LIST("GPUSPAN=1", "GPUSPAN_OUTPUT=" GS_MAIN_TRACE);
    env = gs_list_join(way.env, env);
    return GS_RUN(.argv = gs_list_join(way.is_launched_by_variable ? NULL : launcher,
                                       GS_LIST(way.program, scenario)),
                  .env = gs_list_join(way.is_launched_by_variable ? variables : NULL, env),
                  .opencl = way.uses_opencl ? GS_OPENCL_PLAIN : 0);
}

static struct gs_trace read_whole(const char *path)
{
    struct gs_trace trace = gs_trace_read(path);
    gs_assert_trace_whole(trace);
    return trace;
}

struct gs_trace gs_run_launched(struct gs_way way, const char *scenario, const char *const *env)
{
    gs_assert_status(launch(way, scenario, env), 0);
    return read_whole(GS_MAIN_TRACE);
}

void gs_run_unlaunched(struct gs_way way, const char *scenario, const char *const *env)
{
    remove_traces();
    GS_RUN_OK(.argv = GS_LIST(way.program, scenario),
              .env = gs_list_join(gs_list_join(way.env, way.unlaunched_env), env),
              .opencl = way.uses_opencl ? GS_OPENCL_LAYER : 0);
}

static const char *describe_place(const struct gs_event *span)
{
    const struct gs_work *work = &span->work;
    return gs_test_format("%s %s",
                          work->frame == GS_NONE ? "-" : gs_test_format("%" PRIu64, work->frame),
                          work->zone ? work->zone : "-");
}

static const char *describe_kind_and_place(const struct gs_event *span)
{
    return gs_test_format("%s %s", gs_event_category_name(span), describe_place(span));
}

const char *gs_places(struct gs_trace trace, unsigned categories)
{
    return gs_events_describe(gs_trace_select(trace, categories), describe_place);
}

const char *gs_all_places(struct gs_trace trace)
{
    return gs_events_describe(gs_trace_select(trace, GS_GPU_WORK | GS_ONLY(GPU_LABEL)),
                              describe_kind_and_place);
}

static const char *dispatches_in(const char *path)
{
    return gs_places(read_whole(path), GS_ONLY(GPU_DISPATCH));
}

void gs_check_zones_frames_and_pause(struct gs_way way)
{
    struct gs_trace trace = gs_run_launched(way, "zones", NULL);
    assert_string_equal(gs_places(trace, GS_ONLY(GPU_DISPATCH)), "0 -\n"
                                                                 "0 outer\n"
                                                                 "0 outer/in\\/ner\n"
                                                                 "0 -\n"
                                                                 "0 worker\n"
                                                                 "0 outer\n"
                                                                 "1 before the pause\n"
                                                                 "2 resumed\n");
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_SUBMIT), 8);
}

void gs_check_frame_zone(struct gs_way way)
{
    struct gs_trace trace = gs_run_launched(way, "steps", GS_LIST("GPUSPAN_FRAME_ZONE=step"));
    assert_string_equal(gs_places(trace, GS_ONLY(GPU_DISPATCH)),
                        "- between\n0 step/forward\n- between\n1 step/forward\n- -\n");
}

void gs_check_main_trace(struct gs_way way)
{
    gs_run_launched(way, "two_traces", NULL);
    assert_string_equal(dispatches_in(GS_MAIN_TRACE), "0 main\n");
    assert_string_equal(dispatches_in("first.pftrace"), "");
    assert_string_equal(dispatches_in("second.pftrace"), "");

    gs_run_unlaunched(way, "two_traces", NULL);
    assert_string_equal(dispatches_in("first.pftrace"), "0 main\n");
    assert_string_equal(dispatches_in("second.pftrace"), "");
}

void gs_check_restart(struct gs_way way)
{
    gs_run_unlaunched(way, "restart", NULL);
    assert_string_equal(dispatches_in("first.pftrace"), "0 first\n");
    assert_string_equal(dispatches_in("second.pftrace"), "0 second\n");
    assert_true(gs_events_named(read_whole("second.pftrace").events, GS_RECORD_DEVICE).count > 0);
}

void gs_check_nvtx_ranges(struct gs_way way)
{
#ifndef HAS_NVTX
    gs_test_skip("NVTX's headers (GPUSPAN_NVTX_HEADERS)");
#endif
    struct gs_trace trace =
        gs_run_launched(way, "ranges",
                        GS_LIST("GPUSPAN_FRAME_ZONE=step",
                                "NVTX_INJECTION64_PATH=" GS_LIB_DIR "/libgpuspan_nvtx.so"));
    assert_string_equal(gs_places(trace, GS_ONLY(GPU_DISPATCH)),
                        "0 step/zone\n0 step/gemm\n1 step/zone\n1 step/gemm\n- -\n");
}

void gs_check_history_at_exit(struct gs_way way)
{
    struct gs_trace trace = gs_run_launched(way, "frames", GS_LIST("GPUSPAN_HISTORY=3"));
    assert_string_equal(gs_places(trace, GS_ONLY(GPU_DISPATCH)), "17 step\n18 step\n19 step\n");
    assert_int_equal(GS_TRACE_COUNT(trace, CPU_SUBMIT), 3);
}

struct gs_trace gs_check_history_at_loss(struct gs_way way)
{
    struct gs_result result = launch(way, "loss", GS_LIST("GPUSPAN_HISTORY=3"));
    if (result.signal != SIGKILL)
        gs_assert_status(result, 128 + SIGKILL);
    struct gs_trace trace = gs_trace_read(GS_MAIN_TRACE);
    const char *places = gs_places(trace, GS_ONLY(GPU_DISPATCH));
    gs_assert_contains(places, "4 step\n5 step\n");
    gs_assert_lacks(places, "0 step");
    return trace;
}
