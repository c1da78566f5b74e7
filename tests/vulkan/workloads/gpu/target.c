#include "tests/vulkan/workloads/gpu/target.h"

#include "base/hash.h"

#define MAX_SUBPASSES 4
#define BYTES_PER_PIXEL 4

static VkImageSubresourceRange all_of(uint32_t layers)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers};
}

VkImage gs_target_image(struct gs_gpu *gpu, VkCommandBuffer commands, uint32_t layers,
                        VkSampleCountFlagBits samples)
{
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = GS_TARGET_FORMAT,
        .extent = {GS_TARGET_SIZE, GS_TARGET_SIZE, 1},
        .mipLevels = 1,
        .arrayLayers = layers,
        .samples = samples,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VkImage image;
    GS_VK_CHECK(vkCreateImage(gpu->device, &info, NULL, &image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(gpu->device, image, &requirements);
    VkDeviceMemory memory = gs_gpu_memory(gpu, &requirements, 0, NULL);
    gs_gpu_own(gpu, VK_OBJECT_TYPE_IMAGE, (uint64_t)image);
    GS_VK_CHECK(vkBindImageMemory(gpu->device, image, memory, 0));

    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = all_of(layers),
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    return image;
}

static VkSubpassDependency full_dependency(uint32_t from, uint32_t to)
{
    return (VkSubpassDependency){
        .srcSubpass = from,
        .dstSubpass = to,
        .srcStageMask = from == VK_SUBPASS_EXTERNAL ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
                                                    : VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
        .dstStageMask = to == VK_SUBPASS_EXTERNAL ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
                                                  : VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
}

static VkRenderPass create_pass(struct gs_gpu *gpu, const uint32_t *view_masks, uint32_t count)
{
    VkAttachmentDescription attachment = {
        .format = GS_TARGET_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpasses[MAX_SUBPASSES];
    VkSubpassDependency dependencies[MAX_SUBPASSES + 1];
    for (uint32_t i = 0; i < count; i++) {
        subpasses[i] =
            (VkSubpassDescription){.colorAttachmentCount = 1, .pColorAttachments = &color};
        dependencies[i] = full_dependency(i == 0 ? VK_SUBPASS_EXTERNAL : i - 1, i);
    }
    dependencies[count] = full_dependency(count - 1, VK_SUBPASS_EXTERNAL);
    VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = count,
        .pViewMasks = view_masks,
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .pNext = view_masks[0] ? &multiview : NULL,
        .attachmentCount = 1,
        .pAttachments = &attachment,
        .subpassCount = count,
        .pSubpasses = subpasses,
        .dependencyCount = count + 1,
        .pDependencies = dependencies,
    };
    VkRenderPass pass;
    GS_VK_CHECK(vkCreateRenderPass(gpu->device, &info, NULL, &pass));
    gs_gpu_own(gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass);
    return pass;
}

void gs_target_set_subpasses(struct gs_target *target, struct gs_gpu *gpu,
                             const uint32_t *view_masks, uint32_t count)
{
    if (count == 0 || count > MAX_SUBPASSES)
        gs_gpu_fail("gs_target_set_subpasses", "bad count");
    target->pass = create_pass(gpu, view_masks, count);
    VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = target->pass,
        .attachmentCount = 1,
        .pAttachments = &target->view,
        .width = GS_TARGET_SIZE,
        .height = GS_TARGET_SIZE,
        .layers = 1,
    };
    GS_VK_CHECK(vkCreateFramebuffer(gpu->device, &info, NULL, &target->framebuffer));
    gs_gpu_own(gpu, VK_OBJECT_TYPE_FRAMEBUFFER, (uint64_t)target->framebuffer);
}

void gs_target_init(struct gs_target *target, struct gs_gpu *gpu, uint32_t view_mask)
{
    *target = (struct gs_target){.layers = 1, .view_mask = view_mask};
    while (view_mask >> target->layers)
        target->layers++;

    VkCommandBuffer commands = gs_commands_start(gpu, 0);
    target->image = gs_target_image(gpu, commands, target->layers, VK_SAMPLE_COUNT_1_BIT);
    VkImageSubresourceRange range = all_of(target->layers);
    vkCmdClearColorImage(commands, target->image, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){.uint32 = {0}}, 1, &range);
    gs_commands_barrier(commands);
    gs_gpu_run(gpu, commands);

    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = target->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = GS_TARGET_FORMAT,
        .subresourceRange = range,
    };
    GS_VK_CHECK(vkCreateImageView(gpu->device, &info, NULL, &target->view));
    gs_gpu_own(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)target->view);
    gs_target_set_subpasses(target, gpu, &view_mask, 1);
}

uint64_t gs_target_checksum(const struct gs_target *target, struct gs_gpu *gpu)
{
    VkDeviceSize size =
        (VkDeviceSize)GS_TARGET_SIZE * GS_TARGET_SIZE * BYTES_PER_PIXEL * target->layers;
    struct gs_buffer pixels = gs_gpu_buffer(gpu, size, 0);
    VkBufferImageCopy region = {
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, target->layers},
        .imageExtent = {GS_TARGET_SIZE, GS_TARGET_SIZE, 1},
    };
    VkCommandBuffer commands = gs_commands_start(gpu, 0);
    gs_commands_barrier(commands);
    vkCmdCopyImageToBuffer(commands, target->image, VK_IMAGE_LAYOUT_GENERAL, pixels.handle, 1,
                           &region);
    gs_commands_barrier(commands);
    gs_gpu_run(gpu, commands);
    return gs_hash(pixels.data, size);
}

VkRenderPassBeginInfo gs_target_pass_info(const struct gs_target *target)
{
    return (VkRenderPassBeginInfo){
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = target->pass,
        .framebuffer = target->framebuffer,
        .renderArea = GS_TARGET_AREA,
    };
}

void gs_target_begin_pass(const struct gs_target *target, VkCommandBuffer commands,
                          VkSubpassContents contents)
{
    VkRenderPassBeginInfo info = gs_target_pass_info(target);
    vkCmdBeginRenderPass(commands, &info, contents);
}

void gs_target_begin_rendering(const struct gs_target *target, const struct gs_gpu *gpu,
                               VkCommandBuffer commands, VkRenderingFlags flags)
{
    VkRenderingAttachmentInfo color = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = target->view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = flags,
        .renderArea = GS_TARGET_AREA,
        .layerCount = 1,
        .viewMask = target->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachments = &color,
    };
    GS_VK(gpu, vkCmdBeginRendering)(commands, &info);
}
