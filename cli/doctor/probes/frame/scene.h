/* The Vulkan objects that the frame draws with. They need only Vulkan 1.0.
 * gs_scene_finish frees them. Only the main thread may call these, and they block in the driver. */
#ifndef GPUSPAN_CLI_DOCTOR_PROBES_FRAME_SCENE_H
#define GPUSPAN_CLI_DOCTOR_PROBES_FRAME_SCENE_H

#include "cli/doctor/probes/frame/plan.h"
#include "cli/doctor/probes/vulkan_job.h"

#define GS_SCENE_EXTENSION VK_EXT_DEBUG_UTILS_EXTENSION_NAME
#define GS_SCENE_AREA ((VkRect2D){.extent = {512, 512}})

struct gs_scene {
    VkImage image;
    VkDeviceMemory image_memory;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;

    VkBuffer results;
    VkDeviceMemory results_memory;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;

    VkPipelineLayout layout;
    VkPipeline pipelines[GS_PART_COUNT]; /* a pass has none */
};

void gs_scene_init(struct gs_scene *scene, const struct gs_vulkan_job *job);
void gs_scene_finish(const struct gs_scene *scene, VkDevice device);

#endif
