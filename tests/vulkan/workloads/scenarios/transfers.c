/* Each command that copies, fills, clears, blits or resolves, once. */
#include "base/hash.h"
#include "tests/vulkan/workloads/scenario.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define LAYER                              \
    {                                      \
        VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 \
    }
#define EXTENT  \
    {           \
        8, 8, 1 \
    }
#define BUFFER_BYTES 256

/* Each step reads what the one before wrote, so it is followed by a barrier. */
#define STEP(name, ...) \
    (GS_ANNOUNCED(scene, name)(commands, __VA_ARGS__), gs_commands_barrier(commands))

struct places {
    struct gs_buffer first;
    struct gs_buffer second;
    VkImage image;
    VkImage multisampled;
};

static struct places start_places(struct gs_scene *scene, VkCommandBuffer commands)
{
    struct gs_gpu *gpu = &scene->gpu;
    struct places places = {
        .first = gs_gpu_buffer(gpu, BUFFER_BYTES, 0),
        .second = gs_gpu_buffer(gpu, BUFFER_BYTES, 0),
        .image = gs_target_image(gpu, commands, 1, VK_SAMPLE_COUNT_1_BIT),
        .multisampled = gs_target_image(gpu, commands, 1, VK_SAMPLE_COUNT_4_BIT),
    };
    VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkClearColorValue color = {.float32 = {0, 1, 0, 1}};
    STEP(vkCmdFillBuffer, places.first.handle, 0, BUFFER_BYTES, 0x01020304);
    STEP(vkCmdUpdateBuffer, places.first.handle, 4, 8, "changed");
    STEP(vkCmdClearColorImage, places.multisampled, GENERAL, &color, 1, &range);
    return places;
}

static void transfers(struct gs_scene *scene)
{
    VkCommandBuffer commands = gs_commands_start(&scene->gpu, 0);
    struct places places = start_places(scene, commands);
    VkImage target = scene->target.image;
    VkBufferImageCopy pixels = {.imageSubresource = LAYER, .imageExtent = EXTENT};
    STEP(vkCmdCopyBuffer, places.first.handle, places.second.handle, 1,
         &(VkBufferCopy){0, 0, BUFFER_BYTES});
    STEP(vkCmdCopyBufferToImage, places.second.handle, places.image, GENERAL, 1, &pixels);
    STEP(vkCmdCopyImage, places.image, GENERAL, target, GENERAL, 1,
         &(VkImageCopy){LAYER, {0}, LAYER, {0}, EXTENT});
    STEP(vkCmdBlitImage, places.image, GENERAL, target, GENERAL, 1,
         &(VkImageBlit){LAYER, {{0}, EXTENT}, LAYER, {{8, 8, 0}, {24, 24, 1}}}, VK_FILTER_NEAREST);
    STEP(vkCmdResolveImage, places.multisampled, GENERAL, target, GENERAL, 1,
         &(VkImageResolve){LAYER, {0}, LAYER, {32, 32, 0}, EXTENT});
    STEP(vkCmdCopyImageToBuffer, target, GENERAL, places.first.handle, 1, &pixels);

    gs_target_begin_pass(&scene->target, commands, VK_SUBPASS_CONTENTS_INLINE);
    VkClearAttachment clear = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color.float32 = {1, 0, 1, 1}}};
    GS_ANNOUNCED(scene, vkCmdClearAttachments)
    (commands, 1, &clear, 1, &(VkClearRect){{{48, 48}, {8, 8}}, 0, 1});
    vkCmdEndRenderPass(commands);
    gs_gpu_run(&scene->gpu, commands);
    scene->checksum = gs_hash(places.first.data, BUFFER_BYTES);
}

static void extensible_transfers(struct gs_scene *scene)
{
    VkCommandBuffer commands = gs_commands_start(&scene->gpu, 0);
    struct places places = start_places(scene, commands);
    VkImage target = scene->target.image;

    VkBufferCopy2 bytes = {VK_STRUCTURE_TYPE_BUFFER_COPY_2, .size = BUFFER_BYTES};
    VkCopyBufferInfo2 copy = {VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2,
                              NULL,
                              places.first.handle,
                              places.second.handle,
                              1,
                              &bytes};
    STEP(vkCmdCopyBuffer2, &copy);
    STEP(vkCmdCopyBuffer2KHR, &copy);

    VkBufferImageCopy2 pixels = {VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, .imageSubresource = LAYER,
                                 .imageExtent = EXTENT};
    VkCopyBufferToImageInfo2 upload = {VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2,
                                       .srcBuffer = places.second.handle,
                                       places.image,
                                       GENERAL,
                                       1,
                                       &pixels};
    STEP(vkCmdCopyBufferToImage2, &upload);
    STEP(vkCmdCopyBufferToImage2KHR, &upload);

    VkImageCopy2 same = {VK_STRUCTURE_TYPE_IMAGE_COPY_2, NULL, LAYER, {0}, LAYER, {0}, EXTENT};
    VkCopyImageInfo2 image_copy = {VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2,
                                   .srcImage = places.image,
                                   GENERAL,
                                   target,
                                   GENERAL,
                                   1,
                                   &same};
    STEP(vkCmdCopyImage2, &image_copy);
    STEP(vkCmdCopyImage2KHR, &image_copy);

    VkImageBlit2 scaled = {VK_STRUCTURE_TYPE_IMAGE_BLIT_2,
                           .srcSubresource = LAYER,
                           {{0}, EXTENT},
                           LAYER,
                           {{8, 8, 0}, {24, 24, 1}}};
    VkBlitImageInfo2 blit = {VK_STRUCTURE_TYPE_BLIT_IMAGE_INFO_2,
                             .srcImage = places.image,
                             GENERAL,
                             target,
                             GENERAL,
                             1,
                             &scaled,
                             VK_FILTER_NEAREST};
    STEP(vkCmdBlitImage2, &blit);
    STEP(vkCmdBlitImage2KHR, &blit);

    VkImageResolve2 moved = {VK_STRUCTURE_TYPE_IMAGE_RESOLVE_2,
                             .srcSubresource = LAYER,
                             {0},
                             LAYER,
                             {32, 32, 0},
                             EXTENT};
    VkResolveImageInfo2 resolve = {VK_STRUCTURE_TYPE_RESOLVE_IMAGE_INFO_2,
                                   .srcImage = places.multisampled,
                                   GENERAL,
                                   target,
                                   GENERAL,
                                   1,
                                   &moved};
    STEP(vkCmdResolveImage2, &resolve);
    STEP(vkCmdResolveImage2KHR, &resolve);

    VkCopyImageToBufferInfo2 download = {VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2,
                                         .srcImage = target,
                                         GENERAL,
                                         places.first.handle,
                                         1,
                                         &pixels};
    STEP(vkCmdCopyImageToBuffer2, &download);
    STEP(vkCmdCopyImageToBuffer2KHR, &download);
    gs_gpu_run(&scene->gpu, commands);
    scene->checksum = gs_hash(places.first.data, BUFFER_BYTES);
}

const struct gs_scenario gs_transfer_scenarios[] = {
    {"transfers", transfers, .target = true, .counts = {.copies = 10, .passes = 1, .submits = 1}},
    {"extensible_transfers", extensible_transfers,
     .request = {GS_VULKAN_1_3, .device_extensions = {"VK_KHR_copy_commands2"}}, .target = true,
     .counts = {.copies = 15, .submits = 1}},
    {0},
};
