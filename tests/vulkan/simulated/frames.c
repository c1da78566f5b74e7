/* A game's frames: each has 5,000 draws in 250 runs of a shader, over 20 command buffers in one
 * batch. Three frames are in flight.
 *
 *   frames COUNT [in_turn|ahead|reusable]
 *
 * in_turn records the buffers a run at a time, as threads would. ahead records each frame before
 * the one before it has ended. reusable leaves out the flag for one-time submits. */
#include <gpuspan.h>
#include <string.h>

#include "tests/vulkan/simulated/frames.h"
#include "tests/vulkan/workloads/gpu/pipeline.h"

#define SLOTS 3

static struct gs_gpu gpu;
static VkPipeline pipelines[GS_FRAME_SHADERS];
static VkCommandBuffer buffers[SLOTS][GS_FRAME_BUFFERS];
static VkFence fences[SLOTS];

/* A constant that the shader lacks is enough to give each its own hash. */
static VkPipeline create_pipeline(uint32_t number)
{
    const VkSpecializationInfo constant = {1, &(VkSpecializationMapEntry){9, 0, sizeof number},
                                           sizeof number, &number};
    struct gs_graphics_info info;
    gs_graphics_info_init(&info, &gpu, &(struct gs_target){0});
    gs_graphics_info_add_triangle(&info, &gpu, "flat.frag");
    info.stages[1].pSpecializationInfo = &constant;
    gs_graphics_info_use_dynamic_rendering(&info);
    return gs_gpu_graphics_from(&gpu, &info.pipeline);
}

/* Run N is in buffer N % GS_FRAME_BUFFERS. */
static void record_run(VkCommandBuffer commands, uint32_t run)
{
    uint32_t shader = (run + run / GS_FRAME_BUFFERS) % GS_FRAME_SHADERS;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[shader]);
    for (uint32_t i = 0; i < GS_FRAME_DRAWS / GS_FRAME_RUNS; i++)
        vkCmdDraw(commands, 100 * shader + 90 * i + 10, 1, 0, 0);
}

static void record_frame(uint32_t frame, const char *way)
{
    const VkRenderingInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = GS_TARGET_AREA, .layerCount = 1};
    VkCommandBufferUsageFlags usage =
        strcmp(way, "reusable") == 0 ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    bool is_in_turn = strcmp(way, "in_turn") == 0;
    VkCommandBuffer *commands = buffers[frame % SLOTS];
    if (frame >= SLOTS)
        gs_gpu_wait(&gpu, fences[frame % SLOTS]);
    for (uint32_t i = 0; i < GS_FRAME_BUFFERS; i++) {
        gs_commands_begin(commands[i], usage, NULL);
        GS_VK(&gpu, vkCmdBeginRendering)(commands[i], &pass);
        for (uint32_t run = i; !is_in_turn && run < GS_FRAME_RUNS; run += GS_FRAME_BUFFERS)
            record_run(commands[i], run);
    }
    for (uint32_t run = 0; is_in_turn && run < GS_FRAME_RUNS; run++)
        record_run(commands[run % GS_FRAME_BUFFERS], run);
    for (uint32_t i = 0; i < GS_FRAME_BUFFERS; i++) {
        GS_VK(&gpu, vkCmdEndRendering)(commands[i]);
        gs_commands_end(commands[i]);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        gs_gpu_fail("usage", "frames COUNT [in_turn|ahead|reusable]");
    uint32_t count = (uint32_t)strtoul(argv[1], NULL, 10);
    const char *way = argc > 2 ? argv[2] : "";
    gs_gpu_init(&gpu, &(struct gs_gpu_request){.api_version = VK_API_VERSION_1_3});
    for (uint32_t i = 0; i < GS_FRAME_SHADERS; i++)
        pipelines[i] = create_pipeline(i);
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        fences[slot] = gs_gpu_fence(&gpu);
        for (uint32_t i = 0; i < GS_FRAME_BUFFERS; i++)
            buffers[slot][i] =
                gs_commands_allocate(&gpu, gpu.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }

    uint32_t ahead = strcmp(way, "ahead") == 0;
    for (uint32_t frame = 0, recorded = 0; frame < count; frame++) {
        while (recorded <= frame + ahead && recorded < count)
            record_frame(recorded++, way);
        gs_gpu_submit(&gpu, buffers[frame % SLOTS], GS_FRAME_BUFFERS, fences[frame % SLOTS]);
        gpuspan_mark_frame(GPUSPAN_MAIN);
    }
    gs_gpu_finish(&gpu);
    return 0;
}
