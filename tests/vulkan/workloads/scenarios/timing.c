/* Work whose length or moment matters. */
#include <stdio.h>
#include <unistd.h>

#include "tests/support/clock.h"
#include "tests/vulkan/workloads/scenario.h"

#define HEAVY_GROUPS 16
#define HEAVY_ROUNDS 30000

static void dispatch_heavy(struct gs_scene *scene, VkCommandBuffer commands)
{
    gs_commands_bind_compute(&scene->gpu, commands, scene->compute,
                             (struct gs_work_size){HEAVY_ROUNDS, 0});
    vkCmdDispatch(commands, HEAVY_GROUPS, 1, 1);
    gs_commands_barrier(commands);
}

/* Milliseconds of work.comp, among draws and dispatches of microseconds. */
static void heavy_and_light(struct gs_scene *scene)
{
    VkPipeline light = gs_gpu_compute(&scene->gpu, "count.comp");
    VkCommandBuffer commands = gs_commands_start(&scene->gpu, 0);
    for (int i = 0; i < 5; i++) {
        gs_scene_pass(scene, commands, 4);
        dispatch_heavy(scene, commands);
        gs_scene_dispatch_with(scene, commands, light, 4);
    }
    gs_gpu_run(&scene->gpu, commands);
}

/* It needs the clock of tests/support/clock.h. */
static void two_moments(struct gs_scene *scene)
{
    gs_scene_run_dispatches(scene, 1);
    gs_test_clock_jump_s(2000);
    gs_scene_run_dispatches(scene, 2);
}

static void set_trigger(struct gs_scene *scene, bool present)
{
    FILE *file = fopen("trigger", "we");
    if (!file || fclose(file) != 0 || (!present && unlink("trigger") != 0))
        gs_gpu_fail("trigger", "can't be changed");
    GS_VK_CHECK(vkQueueWaitIdle(scene->gpu.queue));
}

/* A buffer of 3 dispatches, recorded before all else, runs 1, 2, 4 and 8 times: the second and the
 * last group while the file "trigger" exists. */
static void toggles_trigger(struct gs_scene *scene)
{
    VkCommandBuffer commands =
        gs_scene_dispatches(scene, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, 3);
    for (int phase = 0; phase < 4; phase++) {
        set_trigger(scene, phase % 2);
        for (int i = 0; i < 1 << phase; i++)
            gs_gpu_submit(&scene->gpu, &commands, 1, VK_NULL_HANDLE);
    }
    GS_VK_CHECK(vkQueueWaitIdle(scene->gpu.queue));
}

/* Two dispatches that are recorded before the file "trigger" appears and submitted after, then
 * three that are recorded after. */
static void records_before_trigger(struct gs_scene *scene)
{
    const VkCommandBufferUsageFlags once = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    VkCommandBuffer early = gs_scene_dispatches(scene, once, 2);
    set_trigger(scene, true);
    gs_gpu_submit(&scene->gpu, (VkCommandBuffer[]){early, gs_scene_dispatches(scene, once, 3)}, 2,
                  VK_NULL_HANDLE);
    GS_VK_CHECK(vkQueueWaitIdle(scene->gpu.queue));
}

/* Passes of one size that draw with the shaders A, AB, BAB and nothing, then a smaller one of A. */
static void like_and_unlike_passes(struct gs_scene *scene)
{
    static const char *const draws[] = {"A", "AB", "BAB", "", "A"};
    VkPipeline pipelines[] = {scene->graphics,
                              gs_gpu_graphics(&scene->gpu, &scene->target, "stripes.frag")};
    VkRenderPassBeginInfo pass = gs_target_pass_info(&scene->target);
    VkCommandBuffer commands = gs_commands_start(&scene->gpu, 0);
    for (size_t i = 0; i < GS_COUNT_OF(draws); i++) {
        pass.renderArea.extent.height /= i + 1 == GS_COUNT_OF(draws) ? 2 : 1;
        vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
        for (const char *shader = draws[i]; *shader; shader++)
            gs_scene_draw(commands, pipelines[*shader - 'A'], 2);
        vkCmdEndRenderPass(commands);
    }
    gs_gpu_run(&scene->gpu, commands);
}

/* Two writes of one buffer with no barrier, which only synchronization validation reports. */
static void write_hazard(struct gs_scene *scene)
{
    VkCommandBuffer commands = gs_commands_start(&scene->gpu, 0);
    for (int i = 0; i < 2; i++)
        vkCmdFillBuffer(commands, scene->gpu.output.handle, 0, 64, 1);
    gs_gpu_run(&scene->gpu, commands);
}

const struct gs_scenario gs_timing_scenarios[] = {
    {"heavy_and_light", heavy_and_light, .target = true,
     .counts = {.draws = 20, .dispatches = 25, .passes = 5, .submits = 1}, .special = true},
    {"two_moments", two_moments, .counts = {.dispatches = 3, .submits = 2}, .special = true},
    {"toggles_trigger", toggles_trigger, .counts = {.dispatches = 45, .submits = 15},
     .special = true},
    {"records_before_trigger", records_before_trigger, .counts = {.dispatches = 5, .submits = 1},
     .special = true},
    {"like_and_unlike_passes", like_and_unlike_passes, .target = true,
     .counts = {.draws = 14, .passes = 5, .submits = 1}, .special = true},
    {"write_hazard", write_hazard, .counts = {.copies = 2, .submits = 1}, .unvalidated = true,
     .special = true},
    {0},
};
