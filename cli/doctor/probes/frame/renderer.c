#include "cli/doctor/probes/frame/renderer.h"

#include "base/os/system.h"

/* With that, a draw takes about as long as one of the 2,000 in a game's frame of 16 ms. */
#define TARGET_NS (4 * GS_NS_PER_MS)
#define CALIBRATION_STEPS 12
#define MAX_GROWTH 16 /* in one step */
#define MAX_SIZE (1 << 18)
#define MAX_TRIES 4
#define GROUPS_PER_TRIANGLE 16
#define MAX_GROUPS_IN_ROW 65535
#define CELLS 1024     /* as in draw.vert */
#define CELL_STRIDE 37 /* between draws, which is odd so that they reach every cell */

struct frame_timing {
    uint64_t frame_ns;
    bool is_gpu_bound;
};

void gs_renderer_init(struct gs_renderer *renderer, unsigned device)
{
    struct gs_vulkan_job *job = &renderer->job;
    if (!gs_vulkan_job_init(job, device, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
                            GS_SCENE_EXTENSION) ||
        !job->valid_bits)
        gs_probe_give_up(GS_FACT_NO_FRAME, "no queue has graphics, compute and timestamps");
    gs_scene_init(&renderer->scene, job);
    renderer->frame_ends = gs_vulkan_create_timestamps(job, GS_FRAMES_IN_FLIGHT);
    const VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = job->pool,
        .commandBufferCount = GS_FRAME_BUFFERS};
    for (size_t i = 0; i < GS_FRAMES_IN_FLIGHT; i++)
        GS_TRY(vkAllocateCommandBuffers, job->device, &allocation, renderer->buffers[i]);
}

void gs_renderer_finish(const struct gs_renderer *renderer)
{
    GS_STEP(vkDestroyQueryPool, renderer->job.device, renderer->frame_ends, NULL);
    gs_scene_finish(&renderer->scene, renderer->job.device);
    gs_vulkan_job_finish(&renderer->job);
}

/* Each pass and dispatch waits for the one before, as if it read its output. So the parts' times
 * add up, and what leaving one out saves is its own time. */
static void record_barrier(VkCommandBuffer commands)
{
    const VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, NULL, 0, NULL);
}

static void record_pass(const struct gs_scene *scene, VkCommandBuffer commands, size_t pass,
                        uint32_t size, enum gs_frame_part left_out)
{
    const VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                         .renderPass = scene->pass,
                                         .framebuffer = scene->framebuffer,
                                         .renderArea = GS_SCENE_AREA,
                                         .clearValueCount = 1,
                                         .pClearValues =
                                             &(const VkClearValue){.color.uint32 = {0}}};
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    uint32_t cell = 0;
    for (unsigned run = 0; run < gs_frame_passes[pass].repeats * GS_FRAME_FRAGMENT_SHADERS; run++) {
        enum gs_frame_part shader = run % GS_FRAME_FRAGMENT_SHADERS;
        unsigned draws = shader == left_out ? 0 : gs_frame_passes[pass].draws[shader];
        if (draws > 0)
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipelines[shader]);
        for (unsigned i = 0; i < draws; i++, cell = (cell + CELL_STRIDE) % CELLS)
            vkCmdDraw(commands, 3 * size, 1, 3 * cell, 0);
    }
    vkCmdEndRenderPass(commands);
    record_barrier(commands);
}

static void record_dispatches(const struct gs_scene *scene, VkCommandBuffer commands, uint32_t size,
                              enum gs_frame_part left_out)
{
    uint32_t groups = GROUPS_PER_TRIANGLE * size;
    uint32_t rows = 1 + (groups - 1) / MAX_GROUPS_IN_ROW;
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene->layout, 0, 1,
                            &scene->set, 0, NULL);
    for (enum gs_frame_part shader = GS_PART_LIGHT_COMPUTE; shader < GS_PART_COUNT; shader++) {
        if (shader == left_out)
            continue;
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene->pipelines[shader]);
        for (unsigned i = 0; i < GS_FRAME_DISPATCHES; i++) {
            vkCmdDispatch(commands, groups / rows, rows, 1);
            record_barrier(commands);
        }
    }
}

static void record_frame(const struct gs_renderer *renderer, uint32_t frame, uint32_t size,
                         enum gs_frame_part left_out)
{
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    for (size_t i = 0; i < GS_FRAME_BUFFERS; i++) {
        VkCommandBuffer commands = renderer->buffers[frame][i];
        GS_TRY_QUIETLY(vkBeginCommandBuffer, commands, &begin);
        if (i == 0)
            vkCmdResetQueryPool(commands, renderer->frame_ends, frame, 1);
        if (i == GS_FRAME_PASSES) {
            record_dispatches(&renderer->scene, commands, size, left_out);
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                renderer->frame_ends, frame);
        } else if (GS_PART_FIRST_PASS + i != left_out) {
            record_pass(&renderer->scene, commands, i, size, left_out);
        }
        GS_TRY_QUIETLY(vkEndCommandBuffer, commands);
    }
}

/* The idle wait also has the layer write its trace, which then disturbs no other process's turn. */
static struct frame_timing run_frames(const struct gs_renderer *renderer, uint32_t size,
                                      enum gs_frame_part left_out)
{
    const struct gs_vulkan_job *job = &renderer->job;
    GS_TRY_QUIETLY(vkResetCommandPool, job->device, job->pool, 0);
    for (uint32_t frame = 0; frame < GS_FRAMES_IN_FLIGHT; frame++)
        record_frame(renderer, frame, size, left_out);
    uint64_t start_ns = gs_now_ns();
    for (uint32_t frame = 0; frame < GS_FRAMES_IN_FLIGHT; frame++) {
        const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                    .commandBufferCount = GS_FRAME_BUFFERS,
                                    .pCommandBuffers = renderer->buffers[frame]};
        GS_TRY_QUIETLY(vkQueueSubmit, job->queue, 1, &batch, VK_NULL_HANDLE);
    }
    double submitting_ns = (double)(gs_now_ns() - start_ns);
    GS_TRY_QUIETLY(vkQueueWaitIdle, job->queue);

    uint64_t ticks[GS_FRAMES_IN_FLIGHT];
    gs_vulkan_read_timestamps(job, renderer->frame_ends, GS_FRAMES_IN_FLIGHT, ticks);
    double frame_ns = gs_vulkan_interval_ns(job, ticks);
    /* If the GPU had to wait for the second frame, their ends are as far apart as their submits. */
    return (struct frame_timing){(uint64_t)frame_ns, submitting_ns < 0.9 * frame_ns};
}

/* The size only grows: noise and the first use of a pipeline can only make a frame longer, and a
 * GPU's clocks rise under load. */
uint32_t gs_renderer_calibrate(const struct gs_renderer *renderer)
{
    uint64_t size = 1;
    for (int step = 0; step < CALIBRATION_STEPS; step++) {
        uint64_t frame_ns = run_frames(renderer, (uint32_t)size, GS_PART_NONE).frame_ns;
        if (frame_ns < TARGET_NS)
            size = frame_ns > TARGET_NS / MAX_GROWTH ? (size * TARGET_NS + frame_ns / 2) / frame_ns
                                                     : size * MAX_GROWTH;
        size = size < MAX_SIZE ? size : MAX_SIZE;
    }
    return (uint32_t)size;
}

uint64_t gs_renderer_frame_ns(const struct gs_renderer *renderer, uint32_t size,
                              enum gs_frame_part left_out)
{
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        struct frame_timing timing = run_frames(renderer, size, left_out);
        if (timing.is_gpu_bound)
            return timing.frame_ns;
    }
    return 0;
}
