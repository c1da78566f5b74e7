/* What the two Vulkan probes share: the loader's functions, and a device with one queue.
 * gs_vulkan_job_finish frees a job, and the caller destroys whatever else it creates. Only the main
 * thread may call these functions, and they block in the driver. */
#ifndef GPUSPAN_CLI_DOCTOR_PROBES_VULKAN_JOB_H
#define GPUSPAN_CLI_DOCTOR_PROBES_VULKAN_JOB_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "cli/doctor/probes/probe.h"

/* Every loader exports these. */
#define GS_VULKAN_FUNCTIONS(X)                  \
    X(vkAllocateCommandBuffers)                 \
    X(vkAllocateDescriptorSets)                 \
    X(vkAllocateMemory)                         \
    X(vkBeginCommandBuffer)                     \
    X(vkBindBufferMemory)                       \
    X(vkBindImageMemory)                        \
    X(vkCmdBeginRenderPass)                     \
    X(vkCmdBindDescriptorSets)                  \
    X(vkCmdBindPipeline)                        \
    X(vkCmdDispatch)                            \
    X(vkCmdDraw)                                \
    X(vkCmdEndRenderPass)                       \
    X(vkCmdPipelineBarrier)                     \
    X(vkCmdResetQueryPool)                      \
    X(vkCmdWriteTimestamp)                      \
    X(vkCreateBuffer)                           \
    X(vkCreateCommandPool)                      \
    X(vkCreateComputePipelines)                 \
    X(vkCreateDescriptorPool)                   \
    X(vkCreateDescriptorSetLayout)              \
    X(vkCreateDevice)                           \
    X(vkCreateFramebuffer)                      \
    X(vkCreateGraphicsPipelines)                \
    X(vkCreateImage)                            \
    X(vkCreateImageView)                        \
    X(vkCreateInstance)                         \
    X(vkCreatePipelineLayout)                   \
    X(vkCreateQueryPool)                        \
    X(vkCreateRenderPass)                       \
    X(vkCreateShaderModule)                     \
    X(vkDestroyBuffer)                          \
    X(vkDestroyCommandPool)                     \
    X(vkDestroyDescriptorPool)                  \
    X(vkDestroyDescriptorSetLayout)             \
    X(vkDestroyDevice)                          \
    X(vkDestroyFramebuffer)                     \
    X(vkDestroyImage)                           \
    X(vkDestroyImageView)                       \
    X(vkDestroyInstance)                        \
    X(vkDestroyPipeline)                        \
    X(vkDestroyPipelineLayout)                  \
    X(vkDestroyQueryPool)                       \
    X(vkDestroyRenderPass)                      \
    X(vkDestroyShaderModule)                    \
    X(vkEndCommandBuffer)                       \
    X(vkEnumerateInstanceVersion)               \
    X(vkEnumeratePhysicalDevices)               \
    X(vkFreeMemory)                             \
    X(vkGetBufferMemoryRequirements)            \
    X(vkGetDeviceQueue)                         \
    X(vkGetImageMemoryRequirements)             \
    X(vkGetInstanceProcAddr)                    \
    X(vkGetPhysicalDeviceMemoryProperties)      \
    X(vkGetPhysicalDeviceProperties)            \
    X(vkGetPhysicalDeviceProperties2)           \
    X(vkGetPhysicalDeviceQueueFamilyProperties) \
    X(vkGetQueryPoolResults)                    \
    X(vkQueueSubmit)                            \
    X(vkQueueWaitIdle)                          \
    X(vkResetCommandPool)                       \
    X(vkUpdateDescriptorSets)

#define GS_DECLARE_FUNCTION(name) extern PFN_##name name;
GS_VULKAN_FUNCTIONS(GS_DECLARE_FUNCTION)

/* Each gives up if the call fails. The second is for calls too frequent to report. */
#define GS_TRY(function, ...) gs_vulkan_check(#function, GS_STEP(function, __VA_ARGS__))
#define GS_TRY_QUIETLY(function, ...) gs_vulkan_check(#function, function(__VA_ARGS__))
void gs_vulkan_check(const char *function, VkResult result);

struct gs_vulkan_machine {
    VkInstance instance;
    uint32_t gpu_count;
    VkPhysicalDevice gpus[GS_PROBE_MAX_DEVICES];
};

struct gs_vulkan_job {
    VkInstance instance;
    VkPhysicalDevice gpu;
    uint32_t family;
    uint32_t valid_bits;
    float period_ns;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
};

/* `extension` is one of the instance's, or NULL. */
void gs_vulkan_open_machine(struct gs_vulkan_machine *machine, const char *extension);

/* It takes the first family that has all of `needs` and timestamps, or else the last without
 * timestamps. If no family has all of `needs`, it returns false with only the instance made. */
bool gs_vulkan_job_init(struct gs_vulkan_job *job, unsigned device, VkQueueFlags needs,
                        const char *extension);
void gs_vulkan_job_finish(const struct gs_vulkan_job *job);

/* The caller destroys the stage's module. `constants` may be NULL. */
VkPipelineShaderStageCreateInfo gs_vulkan_create_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                       const uint32_t *code, size_t size,
                                                       const VkSpecializationInfo *constants);
VkPipeline gs_vulkan_create_compute_pipeline(VkDevice device, VkPipelineLayout layout,
                                             const uint32_t *code, size_t size,
                                             const VkSpecializationInfo *constants);

VkQueryPool gs_vulkan_create_timestamps(const struct gs_vulkan_job *job, uint32_t count);
/* Waits for the first `count`. */
void gs_vulkan_read_timestamps(const struct gs_vulkan_job *job, VkQueryPool pool, uint32_t count,
                               uint64_t *ticks);
/* Returns the time from the first of two timestamps to the second, or 0 if they are reversed. */
double gs_vulkan_interval_ns(const struct gs_vulkan_job *job, const uint64_t ticks[2]);

#endif
