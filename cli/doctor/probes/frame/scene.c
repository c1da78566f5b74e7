#include "cli/doctor/probes/frame/scene.h"

#include "cli/doctor/probes/frame/spirv.h"

#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define RESULTS_BYTES (16384 * 16) /* as in dispatch.comp */

/* Drivers list their faster types first, and every resource allows a device-local one. */
static VkDeviceMemory allocate(const struct gs_vulkan_job *job, VkMemoryRequirements needs)
{
    VkPhysicalDeviceMemoryProperties all;
    GS_STEP(vkGetPhysicalDeviceMemoryProperties, job->gpu, &all);
    for (uint32_t i = 0; i < all.memoryTypeCount; i++) {
        if (!(needs.memoryTypeBits >> i & 1) ||
            !(all.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            continue;
        const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           .allocationSize = needs.size,
                                           .memoryTypeIndex = i};
        VkDeviceMemory memory;
        GS_TRY(vkAllocateMemory, job->device, &info, NULL, &memory);
        return memory;
    }
    GS_GIVE_UP(GS_FACT_ERROR, "the device has no memory of its own");
}

static void create_target(struct gs_scene *scene, const struct gs_vulkan_job *job)
{
    const VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = FORMAT,
        .extent = {GS_SCENE_AREA.extent.width, GS_SCENE_AREA.extent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    GS_TRY(vkCreateImage, job->device, &image, NULL, &scene->image);
    VkMemoryRequirements needs;
    GS_STEP(vkGetImageMemoryRequirements, job->device, scene->image, &needs);
    scene->image_memory = allocate(job, needs);
    GS_TRY(vkBindImageMemory, job->device, scene->image, scene->image_memory, 0);
    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = scene->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = FORMAT,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1}};
    GS_TRY(vkCreateImageView, job->device, &view, NULL, &scene->view);
}

static void create_pass(struct gs_scene *scene, VkDevice device)
{
    const VkAttachmentReference colour = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkAttachmentDescription attachment = {.format = FORMAT,
                                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                                .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                                .finalLayout = colour.layout};
    const VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &colour};
    const VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                         .attachmentCount = 1,
                                         .pAttachments = &attachment,
                                         .subpassCount = 1,
                                         .pSubpasses = &subpass};
    GS_TRY(vkCreateRenderPass, device, &pass, NULL, &scene->pass);
    const VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = scene->pass,
                                                 .attachmentCount = 1,
                                                 .pAttachments = &scene->view,
                                                 .width = GS_SCENE_AREA.extent.width,
                                                 .height = GS_SCENE_AREA.extent.height,
                                                 .layers = 1};
    GS_TRY(vkCreateFramebuffer, device, &framebuffer, NULL, &scene->framebuffer);
}

/* A compiler would drop the work of a dispatch that stores nothing. */
static void create_results(struct gs_scene *scene, const struct gs_vulkan_job *job)
{
    const VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = RESULTS_BYTES,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    GS_TRY(vkCreateBuffer, job->device, &buffer, NULL, &scene->results);
    VkMemoryRequirements needs;
    GS_STEP(vkGetBufferMemoryRequirements, job->device, scene->results, &needs);
    scene->results_memory = allocate(job, needs);
    GS_TRY(vkBindBufferMemory, job->device, scene->results, scene->results_memory, 0);
}

static void create_set(struct gs_scene *scene, VkDevice device)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorSetLayoutBinding binding = {
        .descriptorType = type, .descriptorCount = 1, .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding};
    GS_TRY(vkCreateDescriptorSetLayout, device, &layout, NULL, &scene->set_layout);
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1,
                                             .poolSizeCount = 1,
                                             .pPoolSizes = &(const VkDescriptorPoolSize){type, 1}};
    GS_TRY(vkCreateDescriptorPool, device, &pool, NULL, &scene->set_pool);
    const VkDescriptorSetAllocateInfo set = {.sType =
                                                 VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = scene->set_pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &scene->set_layout};
    GS_TRY(vkAllocateDescriptorSets, device, &set, &scene->set);
    const VkDescriptorBufferInfo results = {scene->results, .range = VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = scene->set,
                                        .descriptorCount = 1,
                                        .descriptorType = type,
                                        .pBufferInfo = &results};
    GS_STEP(vkUpdateDescriptorSets, device, 1, &write, 0, NULL);
}

static VkPipeline create_graphics_pipeline(const struct gs_scene *scene, VkDevice device,
                                           const VkSpecializationInfo *constants)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        gs_vulkan_create_stage(device, VK_SHADER_STAGE_VERTEX_BIT, draw_vert, sizeof draw_vert,
                               NULL),
        gs_vulkan_create_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, draw_frag, sizeof draw_frag,
                               constants)};
    const VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport = {.width = (float)GS_SCENE_AREA.extent.width,
                                 .height = (float)GS_SCENE_AREA.extent.height,
                                 .maxDepth = 1};
    const VkPipelineViewportStateCreateInfo viewports = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &viewport,
        .scissorCount = 1,
        .pScissors = &GS_SCENE_AREA};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    /* Without blending, a tiling GPU would shade only the last triangle in each place. */
    const VkPipelineColorBlendAttachmentState blending = {
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &blending};
    const VkGraphicsPipelineCreateInfo info = {.sType =
                                                   VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .stageCount = 2,
                                               .pStages = stages,
                                               .pVertexInputState = &input,
                                               .pInputAssemblyState = &assembly,
                                               .pViewportState = &viewports,
                                               .pRasterizationState = &rasterization,
                                               .pMultisampleState = &multisample,
                                               .pColorBlendState = &blend,
                                               .layout = scene->layout,
                                               .renderPass = scene->pass};
    VkPipeline pipeline;
    GS_TRY(vkCreateGraphicsPipelines, device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    for (uint32_t i = 0; i < info.stageCount; i++)
        GS_STEP(vkDestroyShaderModule, device, stages[i].module, NULL);
    return pipeline;
}

static void create_pipeline(struct gs_scene *scene, const struct gs_vulkan_job *job,
                            enum gs_frame_part part)
{
    const VkSpecializationMapEntry entry = {.size = sizeof gs_frame_parts->iterations};
    const VkSpecializationInfo constants = {1, &entry, entry.size,
                                            &gs_frame_parts[part].iterations};
    scene->pipelines[part] =
        part < GS_FRAME_FRAGMENT_SHADERS
            ? create_graphics_pipeline(scene, job->device, &constants)
            : gs_vulkan_create_compute_pipeline(job->device, scene->layout, dispatch_comp,
                                                sizeof dispatch_comp, &constants);

    /* The loader does not export an extension's functions. */
    const char *function = "vkSetDebugUtilsObjectNameEXT";
    PFN_vkSetDebugUtilsObjectNameEXT set_name =
        (PFN_vkSetDebugUtilsObjectNameEXT)GS_STEP(vkGetInstanceProcAddr, job->instance, function);
    const VkDebugUtilsObjectNameInfoEXT name = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = VK_OBJECT_TYPE_PIPELINE,
        .objectHandle = (uint64_t)scene->pipelines[part],
        .pObjectName = gs_frame_parts[part].name};
    gs_probe_report(GS_FACT_STEP, "%s", function);
    gs_probe_check(function, set_name(job->device, &name));
}

void gs_scene_init(struct gs_scene *scene, const struct gs_vulkan_job *job)
{
    *scene = (struct gs_scene){0};
    create_target(scene, job);
    create_pass(scene, job->device);
    create_results(scene, job);
    create_set(scene, job->device);
    const VkPipelineLayoutCreateInfo layout = {.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &scene->set_layout};
    GS_TRY(vkCreatePipelineLayout, job->device, &layout, NULL, &scene->layout);
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++)
        if (!gs_part_is_pass(part))
            create_pipeline(scene, job, part);
}

void gs_scene_finish(const struct gs_scene *scene, VkDevice device)
{
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++)
        GS_STEP(vkDestroyPipeline, device, scene->pipelines[part], NULL);
    GS_STEP(vkDestroyPipelineLayout, device, scene->layout, NULL);
    GS_STEP(vkDestroyDescriptorPool, device, scene->set_pool, NULL);
    GS_STEP(vkDestroyDescriptorSetLayout, device, scene->set_layout, NULL);
    GS_STEP(vkDestroyBuffer, device, scene->results, NULL);
    GS_STEP(vkFreeMemory, device, scene->results_memory, NULL);
    GS_STEP(vkDestroyFramebuffer, device, scene->framebuffer, NULL);
    GS_STEP(vkDestroyRenderPass, device, scene->pass, NULL);
    GS_STEP(vkDestroyImageView, device, scene->view, NULL);
    GS_STEP(vkDestroyImage, device, scene->image, NULL);
    GS_STEP(vkFreeMemory, device, scene->image_memory, NULL);
}
