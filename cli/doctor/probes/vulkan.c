/* The Vulkan probe. Its job needs only Vulkan 1.0. */
#include "cli/doctor/probes/vulkan_job.h"

/* A compute shader that does nothing, so that the build needs no shader compiler. */
// clang-format off
static const uint32_t empty_shader[] = {
    0x07230203, 0x00010000, 0, 5, 0, /* SPIR-V 1.0, with ids below 5 */
    0x00020011, 1,                   /*      OpCapability Shader */
    0x0003000e, 0, 1,                /*      OpMemoryModel Logical GLSL450 */
    0x0005000f, 5, 1, 0x6e69616d, 0, /*      OpEntryPoint GLCompute %1 "main" */
    0x00060010, 1, 17, 1, 1, 1,      /*      OpExecutionMode %1 LocalSize 1 1 1 */
    0x00020013, 2,                   /* %2 = OpTypeVoid */
    0x00030021, 3, 2,                /* %3 = OpTypeFunction %2 */
    0x00050036, 2, 1, 0, 3,          /* %1 = OpFunction %2 None %3 */
    0x000200f8, 4,                   /* %4 = OpLabel */
    0x000100fd,                      /*      OpReturn */
    0x00010038,                      /*      OpFunctionEnd */
};
// clang-format on

static void describe(VkPhysicalDevice gpu)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    GS_STEP(vkGetPhysicalDeviceProperties, gpu, &all.properties);
    uint32_t version = all.properties.apiVersion;
    if (version >= VK_API_VERSION_1_2)
        GS_STEP(vkGetPhysicalDeviceProperties2, gpu, &all);

    unsigned major = VK_API_VERSION_MAJOR(version);
    unsigned minor = VK_API_VERSION_MINOR(version);
    gs_probe_report_device(all.properties.deviceName,
                           all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
    if (driver.driverName[0])
        gs_probe_report(GS_FACT_DRIVER, "%.256s %.256s, Vulkan %u.%u", driver.driverName,
                        driver.driverInfo, major, minor);
    else
        gs_probe_report(GS_FACT_DRIVER, "version 0x%08x, Vulkan %u.%u",
                        all.properties.driverVersion, major, minor);
}

void gs_probe_list(void)
{
    struct gs_vulkan_machine machine;
    gs_vulkan_open_machine(&machine, NULL);
    for (uint32_t i = 0; i < machine.gpu_count; i++)
        describe(machine.gpus[i]);
    GS_STEP(vkDestroyInstance, machine.instance, NULL);
}

static VkCommandBuffer begin_commands(const struct gs_vulkan_job *job)
{
    const VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = job->pool,
        .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    GS_TRY(vkAllocateCommandBuffers, job->device, &allocation, &commands);
    GS_TRY(vkBeginCommandBuffer, commands, &begin);
    return commands;
}

static void run_commands(const struct gs_vulkan_job *job, VkCommandBuffer commands, int times)
{
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
    GS_TRY(vkEndCommandBuffer, commands);
    for (int i = 0; i < times; i++) {
        GS_TRY(vkQueueSubmit, job->queue, 1, &batch, VK_NULL_HANDLE);
        GS_TRY(vkQueueWaitIdle, job->queue);
    }
}

static void dispatch(const struct gs_vulkan_job *job)
{
    const VkPipelineLayoutCreateInfo info = {.sType =
                                                 VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkPipelineLayout layout;
    GS_TRY(vkCreatePipelineLayout, job->device, &info, NULL, &layout);
    VkPipeline pipeline = gs_vulkan_create_compute_pipeline(job->device, layout, empty_shader,
                                                            sizeof empty_shader, NULL);

    VkCommandBuffer commands = begin_commands(job);
    GS_STEP(vkCmdBindPipeline, commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    GS_STEP(vkCmdDispatch, commands, 1, 1, 1);
    run_commands(job, commands, GS_PROBE_LAUNCHES);

    GS_STEP(vkDestroyPipeline, job->device, pipeline, NULL);
    GS_STEP(vkDestroyPipelineLayout, job->device, layout, NULL);
}

/* The layer's pair, with nothing in it. Without the barrier, one would include those before it. */
static void record_empty_pairs(VkCommandBuffer commands, VkQueryPool pool)
{
    GS_STEP(vkCmdResetQueryPool, commands, pool, 0, 2 * GS_PROBE_PAIRS);
    for (uint32_t i = 0; i < GS_PROBE_PAIRS; i++) {
        GS_CALL(vkCmdPipelineBarrier, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
        GS_CALL(vkCmdWriteTimestamp, commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 2 * i);
        GS_CALL(vkCmdWriteTimestamp, commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool,
                2 * i + 1);
    }
}

static void measure_empty_pairs(const struct gs_vulkan_job *job)
{
    uint64_t ticks[2 * GS_PROBE_PAIRS];
    VkQueryPool pool = gs_vulkan_create_timestamps(job, 2 * GS_PROBE_PAIRS);
    VkCommandBuffer commands = begin_commands(job);
    record_empty_pairs(commands, pool);
    run_commands(job, commands, 1);
    gs_probe_report(GS_FACT_STEP, "vkGetQueryPoolResults");
    gs_vulkan_read_timestamps(job, pool, 2 * GS_PROBE_PAIRS, ticks);
    GS_STEP(vkDestroyQueryPool, job->device, pool, NULL);
    for (size_t i = 0; i < GS_PROBE_PAIRS; i++)
        gs_probe_report(GS_FACT_PAIR, "%.0f", gs_vulkan_interval_ns(job, &ticks[2 * i]));
}

void gs_probe_run(unsigned number, bool measures)
{
    struct gs_vulkan_job job;
    if (!gs_vulkan_job_init(&job, number, VK_QUEUE_COMPUTE_BIT, NULL))
        GS_GIVE_UP(GS_FACT_ERROR, "the device has no compute queue");
    gs_probe_report_libraries();
    dispatch(&job);
    if (measures && job.valid_bits)
        measure_empty_pairs(&job);
    gs_vulkan_job_finish(&job);
}
