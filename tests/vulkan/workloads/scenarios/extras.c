/* Extensions that come from extras_layer.c. */
#include "base/hash.h"
#include "tests/vulkan/workloads/scenario.h"

static VkPipeline from_identifier(struct gs_gpu *gpu, const void *identifier, uint32_t size)
{
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT known = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL, size,
        identifier};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &known,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = gpu->layout,
    };
    VkPipeline pipeline;
    GS_VK_CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    gs_gpu_own(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
    return pipeline;
}

/* An identifier of a module, one of bare code, and one that an earlier run would have saved. */
static void module_identifiers(struct gs_scene *scene)
{
    struct gs_gpu *gpu = &scene->gpu;
    VkCommandBuffer commands = gs_commands_start(gpu, 0);
    gs_scene_dispatch(scene, commands, 1);

    VkShaderModuleIdentifierEXT id = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    VkShaderModule module = gs_gpu_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, "work.comp").module;
    GS_VK(gpu, vkGetShaderModuleIdentifierEXT)(gpu->device, module, &id);
    gs_gpu_release(gpu, (uint64_t)module);
    gs_scene_dispatch_with(scene, commands, from_identifier(gpu, id.identifier, id.identifierSize),
                           1);

    struct gs_spirv spirv;
    VkShaderModuleCreateInfo code = gs_spirv_load(&spirv, "count.comp");
    GS_VK(gpu, vkGetShaderModuleCreateInfoIdentifierEXT)(gpu->device, &code, &id);
    gs_scene_dispatch_with(scene, commands, from_identifier(gpu, id.identifier, id.identifierSize),
                           1);

    gs_spirv_load(&spirv, "with_source.comp");
    uint64_t saved = gs_hash(spirv.words, spirv.size);
    gs_scene_dispatch_with(scene, commands, from_identifier(gpu, &saved, sizeof saved), 1);
    gs_gpu_run(gpu, commands);
}

#ifdef VK_EXT_frame_boundary
/* Frame n has n + 1 dispatches in its first batch, and one in its last. The program's numbers for
 * them start at 100. */
static void frame_boundaries(struct gs_scene *scene)
{
    struct gs_gpu *gpu = &scene->gpu;
    for (uint32_t frame = 0; frame < 4; frame++) {
        VkFrameBoundaryEXT within = {VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT, .frameID = 100 + frame};
        VkFrameBoundaryEXT end = within;
        end.flags = VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT;
        VkCommandBuffer first = gs_scene_dispatches(scene, 0, frame + 1);
        VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &within, .commandBufferCount = 1,
                              &first};
        GS_VK_CHECK(vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE));

        VkCommandBufferSubmitInfo last = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                          .commandBuffer = gs_scene_dispatches(scene, 0, 1)};
        VkSubmitInfo2 batch_2 = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, &end, .commandBufferInfoCount = 1,
                                 &last};
        batch.pNext = &end;
        batch.pCommandBuffers = &last.commandBuffer;
        GS_VK_CHECK(frame % 2
                        ? vkQueueSubmit(gpu->queue, 1, &batch, VK_NULL_HANDLE)
                        : GS_VK(gpu, vkQueueSubmit2)(gpu->queue, 1, &batch_2, VK_NULL_HANDLE));
    }
    GS_VK_CHECK(vkQueueWaitIdle(gpu->queue));
}
#endif

const struct gs_scenario gs_extras_scenarios[] = {
    {"module_identifiers", module_identifiers,
     .request = {GS_VULKAN_1_3_WITH(
                     VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT,
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT,
                     .shaderModuleIdentifier = VK_TRUE),
                 .layer = GS_EXTRAS_LAYER,
                 .device_extensions = {"VK_EXT_shader_module_identifier"}},
     .counts = {.dispatches = 4, .submits = 1},
     .shaders = "A work.comp\nA work.comp\nB count.comp\nC ?\n", .needs_new_stack = true},
#ifdef VK_EXT_frame_boundary
    {"frame_boundaries", frame_boundaries,
     .request = {GS_VULKAN_1_3_WITH(VkPhysicalDeviceFrameBoundaryFeaturesEXT,
                                    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT,
                                    .frameBoundary = VK_TRUE),
                 .layer = GS_EXTRAS_LAYER, .device_extensions = {"VK_EXT_frame_boundary"}},
     .counts = {.dispatches = 14, .submits = 8}, .header_version = 264, .needs_new_stack = true},
#endif
    {0},
};
