#include "cli/doctor/probes/vulkan_job.h"

#define MAX_FAMILIES 32

static const char *result_name(VkResult result)
{
#define NAME(error) \
    case error:     \
        return #error
    switch (result) {
        NAME(VK_ERROR_OUT_OF_HOST_MEMORY);
        NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        NAME(VK_ERROR_INITIALIZATION_FAILED);
        NAME(VK_ERROR_DEVICE_LOST);
        NAME(VK_ERROR_LAYER_NOT_PRESENT);
        NAME(VK_ERROR_INCOMPATIBLE_DRIVER);
    default:
        return "an error";
    }
}

void gs_probe_check(const char *function, int result)
{
    if (result < 0)
        GS_GIVE_UP(GS_FACT_ERROR, "%s gave %s (%d)", function, result_name(result), result);
}

void gs_vulkan_open_machine(struct gs_vulkan_machine *machine, const char *extension)
{
    gs_probe_open("libvulkan.so.1");
    uint32_t version;
    GS_TRY(vkEnumerateInstanceVersion, &version);
    gs_probe_report(GS_FACT_VERSION, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
                    VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));

    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pApplicationName = "gpuspan doctor",
                                           .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application,
                                       .enabledExtensionCount = extension != NULL,
                                       .ppEnabledExtensionNames = &extension};
    VkResult result = GS_STEP(vkCreateInstance, &info, NULL, &machine->instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "the loader finds no driver");
    gs_probe_check("vkCreateInstance", result);

    /* That error is the loader's answer where no driver has a device. */
    machine->gpu_count = GS_PROBE_MAX_DEVICES;
    result =
        GS_STEP(vkEnumeratePhysicalDevices, machine->instance, &machine->gpu_count, machine->gpus);
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result >= 0 && machine->gpu_count == 0))
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "no driver has a device");
    gs_probe_check("vkEnumeratePhysicalDevices", result);
}

/* Nearly every GPU also has families for transfers or video alone, which are never timed. */
static bool choose_family(struct gs_vulkan_job *job, VkQueueFlags needs)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    GS_STEP(vkGetPhysicalDeviceQueueFamilyProperties, job->gpu, &count, families);
    job->family = count;
    for (uint32_t i = 0; i < count; i++) {
        VkQueueFlags flags = families[i].queueFlags;
        if (!families[i].timestampValidBits &&
            (flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
            gs_probe_report(GS_FACT_UNTIMED, "queue family %u has no timestamps", i);
        if ((flags & needs) == needs && !job->valid_bits) {
            job->family = i;
            job->valid_bits = families[i].timestampValidBits;
        }
    }
    return job->family < count;
}

static void create_device(struct gs_vulkan_job *job)
{
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = job->family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(const float){1}};
    const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue};
    GS_TRY(vkCreateDevice, job->gpu, &device, NULL, &job->device);
    GS_STEP(vkGetDeviceQueue, job->device, job->family, 0, &job->queue);
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = job->family};
    GS_TRY(vkCreateCommandPool, job->device, &pool, NULL, &job->pool);
}

bool gs_vulkan_job_init(struct gs_vulkan_job *job, unsigned device, VkQueueFlags needs,
                        const char *extension)
{
    struct gs_vulkan_machine machine;
    gs_vulkan_open_machine(&machine, extension);
    gs_probe_check_device(device, machine.gpu_count);
    VkPhysicalDeviceProperties properties;
    GS_STEP(vkGetPhysicalDeviceProperties, machine.gpus[device], &properties);
    *job = (struct gs_vulkan_job){.instance = machine.instance,
                                  .gpu = machine.gpus[device],
                                  .period_ns = properties.limits.timestampPeriod};
    if (!choose_family(job, needs))
        return false;
    create_device(job);
    return true;
}

void gs_vulkan_job_finish(const struct gs_vulkan_job *job)
{
    GS_STEP(vkDestroyCommandPool, job->device, job->pool, NULL);
    GS_STEP(vkDestroyDevice, job->device, NULL);
    GS_STEP(vkDestroyInstance, job->instance, NULL);
}

VkQueryPool gs_vulkan_create_timestamps(const struct gs_vulkan_job *job, uint32_t count)
{
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = count};
    VkQueryPool pool;
    GS_TRY(vkCreateQueryPool, job->device, &info, NULL, &pool);
    return pool;
}

void gs_vulkan_read_timestamps(const struct gs_vulkan_job *job, VkQueryPool pool, uint32_t count,
                               uint64_t *ticks)
{
    GS_TRY_QUIETLY(vkGetQueryPoolResults, job->device, pool, 0, count, count * sizeof *ticks, ticks,
                   sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

double gs_vulkan_interval_ns(const struct gs_vulkan_job *job, const uint64_t ticks[2])
{
    uint64_t mask = job->valid_bits < 64 ? (UINT64_C(1) << job->valid_bits) - 1 : UINT64_MAX;
    uint64_t length = (ticks[1] - ticks[0]) & mask;
    return length > mask / 2 ? 0 : (double)length * job->period_ns;
}

VkPipelineShaderStageCreateInfo gs_vulkan_create_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                       const uint32_t *code, size_t size,
                                                       const VkSpecializationInfo *constants)
{
    const VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main",
        .pSpecializationInfo = constants};
    GS_TRY(vkCreateShaderModule, device, &module, NULL, &stage.module);
    return stage;
}

VkPipeline gs_vulkan_create_compute_pipeline(VkDevice device, VkPipelineLayout layout,
                                             const uint32_t *code, size_t size,
                                             const VkSpecializationInfo *constants)
{
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = gs_vulkan_create_stage(device, VK_SHADER_STAGE_COMPUTE_BIT, code, size, constants),
        .layout = layout};
    VkPipeline pipeline;
    GS_TRY(vkCreateComputePipelines, device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    GS_STEP(vkDestroyShaderModule, device, info.stage.module, NULL);
    return pipeline;
}
