/* Zones and frames on Vulkan's work. */
#include <vulkan/vulkan.h>

#include "tests/vulkan/simulated/outcome.h"
#include "tests/zones/work/checks.h"

static struct gs_way lavapipe(void)
{
    static const char *const layer[] = {"XDG_DATA_DIRS=" GS_SHARE_DIR,
                                        "VK_INSTANCE_LAYERS=VK_LAYER_GPUSPAN_trace", NULL};
    return (struct gs_way){.program = GS_TEST_BIN_DIR "/zoned_vulkan", .unlaunched_env = layer};
}

static void work_has_its_zone_and_frame_unless_paused(void **state)
{
    gs_check_zones_frames_and_pause(lavapipe());
}

static void every_kind_of_span_has_the_zone_and_a_pass_leads_its_draws(void **state)
{
    assert_string_equal(gs_all_places(gs_run_launched(lavapipe(), "every_kind", NULL)),
                        "gpu.submit 0 -\n"
                        "gpu.copy 0 -\n"
                        "gpu.submit 0 launch\n"
                        "gpu.pass 0 launch\n"
                        "gpu.draw 0 launch\n"
                        "gpu.draw 0 launch\n"
                        "gpu.label 0 launch\n");
}

static void a_frame_zone_numbers_the_work(void **state)
{
    gs_check_frame_zone(lavapipe());
}

/* The first mark, right after a present, ends the same frame as that. */
static void marks_take_over_from_presents(void **state)
{
    assert_string_equal(
        gs_places(gs_run_launched(lavapipe(), "presents", NULL), GS_ONLY(GPU_DISPATCH)),
        "0 -\n1 -\n2 -\n2 -\n3 -\n3 -\n");
}

#ifdef VK_EXT_frame_boundary
static void marks_take_over_from_boundaries_within_a_call(void **state)
{
    struct gs_trace trace = gs_run_launched(
        lavapipe(), "boundaries", GS_LIST("VK_ADD_LAYER_PATH=" GS_BUILD_DIR "/tests/extras"));
    assert_string_equal(gs_places(trace, GS_ONLY(GPU_DISPATCH)), "0 -\n1 -\n2 -\n2 -\n3 -\n");
}
#endif

static void nvtx_ranges_are_the_zone_and_the_frame(void **state)
{
    gs_check_nvtx_ranges(lavapipe());
}

static void work_goes_to_the_main_trace(void **state)
{
    gs_check_main_trace(lavapipe());
}

static void work_follows_a_restart(void **state)
{
    gs_check_restart(lavapipe());
}

static void a_lost_device_writes_the_history(void **state)
{
    struct gs_way simulated = lavapipe();
    simulated.env = GS_LIST(GS_SIMULATED_DRIVER, "GPUSPAN_SIM_HANG_AT=7");
    struct gs_events in_flight =
        gs_events_named(gs_check_history_at_loss(simulated).events, GS_RECORD_IN_FLIGHT);
    assert_int_equal(in_flight.count, 2);
    assert_int_equal(gs_event_number(&in_flight.items[0], "frame"), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(work_has_its_zone_and_frame_unless_paused),
        GS_TEST(every_kind_of_span_has_the_zone_and_a_pass_leads_its_draws),
        GS_TEST(a_frame_zone_numbers_the_work),
        GS_TEST_NEW_STACK(marks_take_over_from_presents),
#ifdef VK_EXT_frame_boundary
        GS_TEST_NEW_STACK(marks_take_over_from_boundaries_within_a_call),
#endif
        GS_TEST(nvtx_ranges_are_the_zone_and_the_frame),
        GS_TEST(work_goes_to_the_main_trace),
        GS_TEST(work_follows_a_restart),
        GS_TEST(a_lost_device_writes_the_history),
    };
    return GS_RUN_TESTS(tests);
}
