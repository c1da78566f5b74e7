/* Zones and frames on CUDA's work, by event pairs and by activity records. */
#include "tests/cuda/simulated/truth.h"
#include "tests/zones/work/checks.h"

static const char *const simulation[] = {GS_SIM_LIBRARY_PATH, "CUDA_SIM_CLOCK=virtual", NULL};
static const char *const injection[] = {"CUDA_INJECTION64_PATH=" GS_LIB_DIR "/libgpuspan_cuda.so.0",
                                        NULL};

static const struct gs_way pairs = {GS_TEST_BIN_DIR "/zoned_cuda", simulation,
                                    .is_launched_by_variable = true};
static const struct gs_way activity = {GS_TEST_BIN_DIR "/zoned_cuda_unlinked", simulation,
                                       .unlaunched_env = injection};

static void work_has_its_zone_and_frame_unless_paused(void **state)
{
    gs_check_zones_frames_and_pause(pairs);
    gs_check_zones_frames_and_pause(activity);
}

static void graphs_and_ranges_have_the_zone_of_their_launch(void **state)
{
    assert_string_equal(gs_all_places(gs_run_launched(pairs, "every_kind", NULL)),
                        "gpu.submit 0 launch\ngpu.copy 0 launch\ngpu.label 0 launch\n");
    assert_string_equal(gs_all_places(gs_run_launched(activity, "every_kind", NULL)),
                        "gpu.dispatch 0 launch\ngpu.dispatch 0 launch\ngpu.copy 0 launch\n");
}

static void a_frame_zone_numbers_the_work(void **state)
{
    gs_check_frame_zone(pairs);
    gs_check_frame_zone(activity);
}

static void nvtx_ranges_are_the_zone_and_the_frame(void **state)
{
    gs_check_nvtx_ranges(pairs);
    gs_check_nvtx_ranges(activity);
}

static void exit_writes_the_last_frames_of_a_history(void **state)
{
    gs_check_history_at_exit(pairs);
    gs_check_history_at_exit(activity);
}

static void work_goes_to_the_main_trace(void **state)
{
    gs_check_main_trace(pairs);
    gs_check_main_trace(activity);
}

static void work_follows_a_restart(void **state)
{
    gs_check_restart(pairs);
    gs_check_restart(activity);
}

static void a_start_before_the_first_launch_needs_no_variable(void **state)
{
    struct gs_trace by_variable = gs_run_launched(pairs, "two_traces", NULL);
    const struct gs_event *expected = gs_trace_select(by_variable, GS_ONLY(GPU_DISPATCH)).items;
    gs_run_unlaunched(pairs, "two_traces", NULL);
    struct gs_events kernels =
        gs_trace_select(gs_trace_read("first.pftrace"), GS_ONLY(GPU_DISPATCH));
    assert_int_equal(kernels.count, 1);
    assert_string_equal(kernels.items->name, expected->name);
    assert_string_equal(kernels.items->shader->hash_of, "machine-code");
    assert_int_equal(kernels.items->shader->hash, expected->shader->hash);

    gs_run_unlaunched(pairs, "two_traces", GS_LIST("GPUSPAN_API=vulkan"));
    assert_string_equal(gs_all_places(gs_trace_read("first.pftrace")), "");
    gs_run_unlaunched(pairs, "late_start", NULL);
    assert_string_equal(gs_all_places(gs_trace_read("first.pftrace")), "");
}

static const struct gs_event *in_flight_record(struct gs_trace trace)
{
    struct gs_events in_flight = gs_events_named(trace.events, GS_RECORD_IN_FLIGHT);
    assert_int_equal(in_flight.count, 2);
    gs_assert_contains(gs_event_text(&in_flight.items[1], "name"), "faulty");
    return &in_flight.items[1];
}

static void a_sticky_error_writes_the_history(void **state)
{
    assert_int_equal(gs_event_number(in_flight_record(gs_check_history_at_loss(pairs)), "frame"),
                     6);
    assert_int_equal(gs_event_number(in_flight_record(gs_check_history_at_loss(activity)), "frame"),
                     6);
}

static void work_in_flight_between_frames_has_no_frame(void **state)
{
    struct gs_way way = pairs;
    way.env = gs_list_join(way.env, GS_LIST("GPUSPAN_FRAME_ZONE=step"));
    assert_null(gs_event_find_arg(in_flight_record(gs_check_history_at_loss(way)), "frame"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(work_has_its_zone_and_frame_unless_paused),
        GS_TEST(graphs_and_ranges_have_the_zone_of_their_launch),
        GS_TEST(a_frame_zone_numbers_the_work),
        GS_TEST(nvtx_ranges_are_the_zone_and_the_frame),
        GS_TEST(exit_writes_the_last_frames_of_a_history),
        GS_TEST(work_goes_to_the_main_trace),
        GS_TEST(work_follows_a_restart),
        GS_TEST(a_start_before_the_first_launch_needs_no_variable),
        GS_TEST(a_sticky_error_writes_the_history),
        GS_TEST(work_in_flight_between_frames_has_no_frame),
    };
    return GS_RUN_TESTS(tests);
}
