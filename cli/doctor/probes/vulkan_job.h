/* What the two Vulkan probes share: an instance, and a device with one queue.
 * gs_vulkan_job_finish frees a job, and the caller destroys whatever else it creates. Only the main
 * thread may call these functions, and they block in the driver. */
#ifndef GPUSPAN_CLI_DOCTOR_PROBES_VULKAN_JOB_H
#define GPUSPAN_CLI_DOCTOR_PROBES_VULKAN_JOB_H

#include <vulkan/vulkan_core.h>

#include "cli/doctor/probes/probe.h"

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
