#include <string.h>

#include "tests/faults/program/job.h"
#include "tests/vulkan/workloads/gpu/pipeline.h"

static struct gs_gpu gpu;
static VkPipeline pipeline;
static GS_ARRAY(VkCommandBuffer) submitted;

void gs_job_start(void)
{
    const VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
        .timelineSemaphore = VK_TRUE};
    gs_gpu_init(&gpu, &(struct gs_gpu_request){VK_API_VERSION_1_2, .device_chain = &timelines});
    pipeline = gs_gpu_compute(&gpu, "count.comp");
}

static const VkCommandBuffer *record(unsigned count)
{
    VkCommandBuffer *commands = GS_ARRAY_PUSH(&submitted);
    if (!commands)
        gs_gpu_fail("gs_job_launch", "out of memory");
    *commands = gs_commands_start(&gpu, 0);
    gs_commands_bind_compute(&gpu, *commands, pipeline, (struct gs_work_size){0});
    for (unsigned i = 0; i < count; i++) {
        vkCmdDispatch(*commands, 1, 1, 1);
        gs_commands_barrier(*commands);
    }
    gs_commands_end(*commands);
    return commands;
}

void gs_job_launch(unsigned count)
{
    gs_gpu_submit(&gpu, record(count), 1, VK_NULL_HANDLE);
}

static VkEvent create_event(void)
{
    const VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    VkEvent event;
    GS_VK_CHECK(vkCreateEvent(gpu.device, &info, NULL, &event));
    return event;
}

void gs_job_hang(void)
{
    VkEvent never_set = create_event();
    VkCommandBuffer commands = gs_commands_start(&gpu, 0);
    vkCmdWaitEvents(commands, 1, &never_set, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, NULL, 0, NULL, 0, NULL);
    gs_commands_end(commands);
    gs_gpu_submit(&gpu, &commands, 1, VK_NULL_HANDLE);
}

void gs_job_wait(void)
{
    GS_VK_CHECK(vkQueueWaitIdle(gpu.queue));
    if (submitted.count > 0)
        vkFreeCommandBuffers(gpu.device, gpu.pool, (uint32_t)submitted.count, submitted.items);
    submitted.count = 0;
}

static void await_fence(unsigned count, bool polls)
{
    VkFence fence = gs_gpu_fence(&gpu);
    gs_gpu_submit(&gpu, record(count), 1, fence);
    if (!polls)
        gs_gpu_wait(&gpu, fence);
    while (polls && vkGetFenceStatus(gpu.device, fence) == VK_NOT_READY)
        continue;
}

static void await_semaphore(unsigned count, bool polls)
{
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = &type};
    VkSemaphore semaphore;
    GS_VK_CHECK(vkCreateSemaphore(gpu.device, &info, NULL, &semaphore));
    const uint64_t done = 1;
    const VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &done};
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .pNext = &values,
                                .commandBufferCount = 1,
                                .pCommandBuffers = record(count),
                                .signalSemaphoreCount = 1,
                                .pSignalSemaphores = &semaphore};
    GS_VK_CHECK(vkQueueSubmit(gpu.queue, 1, &batch, VK_NULL_HANDLE));
    const VkSemaphoreWaitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &semaphore,
                                      .pValues = &done};
    if (!polls)
        GS_VK_CHECK(GS_VK(&gpu, vkWaitSemaphores)(gpu.device, &wait, UINT64_MAX));
    for (uint64_t value = 0; polls && value < done;)
        GS_VK_CHECK(GS_VK(&gpu, vkGetSemaphoreCounterValue)(gpu.device, semaphore, &value));
}

static void await_event(unsigned count)
{
    VkEvent event = create_event();
    VkCommandBuffer commands = gs_commands_start(&gpu, 0);
    vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    gs_commands_end(commands);
    gs_job_launch(count);
    gs_gpu_submit(&gpu, &commands, 1, VK_NULL_HANDLE);
    while (vkGetEventStatus(gpu.device, event) == VK_EVENT_RESET)
        continue;
}

static void await_query(unsigned count)
{
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 1};
    VkQueryPool pool;
    GS_VK_CHECK(vkCreateQueryPool(gpu.device, &info, NULL, &pool));
    VkCommandBuffer commands = gs_commands_start(&gpu, 0);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
    gs_commands_end(commands);
    gs_job_launch(count);
    gs_gpu_submit(&gpu, &commands, 1, VK_NULL_HANDLE);
    uint64_t ticks;
    while (vkGetQueryPoolResults(gpu.device, pool, 0, 1, sizeof ticks, &ticks, sizeof ticks,
                                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT) == VK_NOT_READY)
        continue;
}

bool gs_job_await(unsigned count, const char *call)
{
    bool polls = strncmp(call, "vkGet", strlen("vkGet")) == 0;
    if (strstr(call, "Fence")) {
        await_fence(count, polls);
    } else if (strstr(call, "Semaphore")) {
        await_semaphore(count, polls);
    } else if (strcmp(call, "vkGetEventStatus") == 0) {
        await_event(count);
    } else if (strcmp(call, "vkGetQueryPoolResults") == 0) {
        await_query(count);
    } else if (strcmp(call, "vkDeviceWaitIdle") == 0) {
        gs_job_launch(count);
        GS_VK_CHECK(vkDeviceWaitIdle(gpu.device));
    } else {
        return false;
    }
    return true;
}

uint64_t gs_job_finish(void)
{
    gs_job_wait();
    uint32_t total = ((const uint32_t *)gpu.output.data)[GS_GPU_OUTPUT_WORDS - 1];
    GS_ARRAY_FINISH(&submitted);
    gs_gpu_finish(&gpu);
    return total;
}
