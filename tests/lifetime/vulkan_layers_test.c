/* Other people's Vulkan layers, above ours and below it. The loader's own account proves the order,
 * and so does who sees whose commands. */
#include <stdio.h>
#include <string.h>

#include "base/os/system.h"
#include "tests/lifetime/ways.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"

#define OURS "VK_LAYER_GPUSPAN_trace"
#define OUR_FOLDER GS_SHARE_DIR "/vulkan/explicit_layer.d"
#define SYSTEM_FOLDER "/usr/share/vulkan/explicit_layer.d"
#define SCENARIO "nested_labels"
#define FRAMES 10

#define GFXRECONSTRUCT(is_above) \
    ((struct stacking){"VK_LAYER_LUNARG_gfxreconstruct", SYSTEM_FOLDER, is_above})
#define CAPTURE_SETTINGS                                                                   \
    GS_LIST("GFXRECON_CAPTURE_FILE=capture.gfxr", "GFXRECON_CAPTURE_FILE_TIMESTAMP=false", \
            "GFXRECON_LOG_LEVEL=error")

struct stacking {
    const char *other;
    const char *folder; /* of its manifest */
    bool is_above;
};

static void assert_chain(const char *log, const char *upper, const char *lower)
{
    const char *chain = log;
    const char *const *from_the_top =
        GS_LIST("vkCreateDevice layer callstack", "<Application>", upper, lower, "<Device>");
    for (; *from_the_top; from_the_top++) {
        chain = strstr(chain, *from_the_top);
        if (!chain)
            gs_test_fail("%s is not in its place in:\n%s", *from_the_top, log);
    }
}

/* Loader 1.3.239 goes by the order of the folders, and later ones by that of the names. */
static struct gs_result run_stacked(struct stacking stacking, struct gs_command command)
{
    const char *upper = stacking.is_above ? stacking.other : OURS;
    const char *lower = stacking.is_above ? OURS : stacking.other;
    const char *folders = stacking.is_above
                              ? gs_test_format("VK_LAYER_PATH=%s:" OUR_FOLDER, stacking.folder)
                              : gs_test_format("VK_LAYER_PATH=" OUR_FOLDER ":%s", stacking.folder);
    command.env = gs_list_join(GS_LIST(gs_test_format("VK_INSTANCE_LAYERS=%s:%s", upper, lower),
                                       folders, "VK_LOADER_DEBUG=layer", "NODEVICE_SELECT=1",
                                       "GPUSPAN_OUTPUT=" GS_TRACE_FILE),
                               command.env);
    remove(GS_TRACE_FILE);
    struct gs_result result = gs_process_wait_ok(gs_process_start(&command));
    assert_chain(result.err, upper, lower);
    gs_assert_lacks(result.err, "gpuspan: ");
    return result;
}

/* It computes what it does with no layer, and all of its work is in the trace. */
static struct gs_result run_workload(struct stacking stacking, struct gs_command command)
{
    command.argv = GS_LIST(GS_WORKLOAD, SCENARIO);
    struct gs_result result = run_stacked(stacking, command);
    assert_string_equal(result.out, GS_RUN_OK(.argv = command.argv).out);
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    gs_assert_trace_whole(trace);
    gs_assert_counts(trace, gs_workload_counts(gs_workload_scenario(SCENARIO)));
    return result;
}

/* process_test.c in tests/vulkan has the control that validation speaks up. */
static void validation_above(void **state)
{
    const struct stacking stacking = {"VK_LAYER_KHRONOS_validation",
                                      gs_validation_manifest_folder(), true};
    gs_assert_valid(run_workload(stacking, (struct gs_command){.validate = true}));
}

static void validation_below(void **state)
{
    const struct stacking stacking = {"VK_LAYER_KHRONOS_validation",
                                      gs_validation_manifest_folder(), false};
    gs_assert_valid(run_workload(stacking, (struct gs_command){.validate = true}));
}

/* Returns the calls that it captured, which must replay. */
static const char *capture(bool is_above)
{
    run_workload(GFXRECONSTRUCT(is_above), (struct gs_command){.env = CAPTURE_SETTINGS});
    GS_RUN_OK(.argv = GS_LIST("gfxrecon-replay", "capture.gfxr"));
    const char *calls =
        GS_RUN_OK(.argv = GS_LIST("gfxrecon-convert", "--output", "stdout", "capture.gfxr")).out;
    assert_int_equal(gs_count_occurrences(calls, "\"vkCmdDispatch\""),
                     gs_workload_scenario(SCENARIO)->counts.dispatches);
    return calls;
}

static void gfxreconstruct_above_captures_the_program_alone(void **state)
{
    gs_assert_lacks(capture(true), "vkCmdWriteTimestamp");
}

static void gfxreconstruct_below_captures_our_timestamps_too(void **state)
{
    gs_assert_contains(capture(false), "vkCmdWriteTimestamp");
}

/* It guards mapped memory with a signal, and works on a copy of each page. These programs have our
 * thread read results while later submits are in flight. */
static void gfxreconstruct_costs_no_results(void **state)
{
    for (int is_above = 0; is_above < 2; is_above++) {
        run_stacked(GFXRECONSTRUCT(is_above),
                    (struct gs_command){GS_LIST("vkcube", "--c", "60"), CAPTURE_SETTINGS,
                                        .display = true, .foreign = true});
        struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
        gs_assert_trace_whole(trace);
        assert_int_equal(GS_TRACE_COUNT(trace, GPU_DRAW), 60);

        run_stacked(GFXRECONSTRUCT(is_above),
                    (struct gs_command){.argv = GS_LIST(GS_WORKLOAD, "unwaited_100"),
                                        .env = CAPTURE_SETTINGS});
        trace = gs_trace_read(GS_TRACE_FILE);
        gs_assert_trace_whole(trace);
        gs_assert_counts(trace, gs_workload_counts(gs_workload_scenario("unwaited_100")));
    }
}

/* Returns how many draws the trace has besides the cube's. */
static size_t draws_of_overlay(bool is_above)
{
    const struct stacking stacking = {"VK_LAYER_MESA_overlay", SYSTEM_FOLDER, is_above};
    /* With these it has queries of its own in the program's command buffers. */
    const char *const *settings = GS_LIST("VK_LAYER_MESA_OVERLAY_CONFIG=fps,gpu_timing,draw");
    run_workload(stacking, (struct gs_command){.env = settings});
    run_stacked(stacking,
                (struct gs_command){GS_LIST("vkcube", "--c", gs_test_format("%d", FRAMES)),
                                    settings, .display = true, .foreign = true});
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    gs_assert_trace_whole(trace);
    assert_int_equal(GS_TRACE_COUNT(trace, FRAME), FRAMES);
    struct gs_events draws = gs_trace_select(trace, GS_ONLY(GPU_DRAW));
    size_t of_cube = 0;
    GS_ARRAY_FOR_EACH (draw, &draws)
        of_cube += strcmp(draw->work.command, "vkCmdDraw") == 0;
    assert_int_equal(of_cube, FRAMES);
    return draws.count - of_cube;
}

static void mesas_overlay_above_has_its_own_draws_timed(void **state)
{
    assert_true(draws_of_overlay(true) > 0);
}

static void mesas_overlay_below_is_not_seen(void **state)
{
    assert_int_equal(draws_of_overlay(false), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(validation_above),
        GS_TEST_BOTH_STACKS(validation_below),
        GS_TEST(gfxreconstruct_above_captures_the_program_alone),
        GS_TEST(gfxreconstruct_below_captures_our_timestamps_too),
        GS_TEST(gfxreconstruct_costs_no_results),
        GS_TEST(mesas_overlay_above_has_its_own_draws_timed),
        GS_TEST(mesas_overlay_below_is_not_seen),
    };
    return GS_RUN_TESTS(tests);
}
