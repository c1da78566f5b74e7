/* Each timed command of VK_KHR_device_address_commands, once. The headers at hand lack it, so its
 * types are written out here after the registry. */
#include "base/hash.h"
#include "tests/vulkan/workloads/scenario.h"

#define TYPE(offset) ((VkStructureType)(1000318000 + (offset)))
#define CALL(name, parameters, ...) \
    (gs_scene_announce(#name),      \
     ((void(*) parameters)gs_gpu_function(&scene->gpu, #name))(commands, __VA_ARGS__))
#define CALL_WITH(name, info) CALL(name, (VkCommandBuffer, const void *), info)
#define PIXEL_BYTES 256

struct range {
    VkDeviceAddress address;
    VkDeviceSize size;
};

struct strided_range {
    VkDeviceAddress address;
    VkDeviceSize size;
    VkDeviceSize stride;
};

struct range_info {
    VkStructureType type;
    const void *next;
    struct range range;
    VkFlags flags;
};

struct draw_info {
    VkStructureType type;
    const void *next;
    struct strided_range range;
    VkFlags flags;
    uint32_t count;
};

struct counted_draw_info {
    VkStructureType type;
    const void *next;
    struct strided_range range;
    VkFlags flags;
    struct range count_range;
    VkFlags count_flags;
    uint32_t most;
};

struct memory_region {
    VkStructureType type;
    const void *next;
    struct range from;
    VkFlags from_flags;
    struct range to;
    VkFlags to_flags;
};

struct memory_copy {
    VkStructureType type;
    const void *next;
    uint32_t count;
    const struct memory_region *regions;
};

struct image_region {
    VkStructureType type;
    const void *next;
    struct range range;
    VkFlags flags;
    uint32_t row_length;
    uint32_t height;
    VkImageSubresourceLayers layers;
    VkImageLayout layout;
    VkOffset3D offset;
    VkExtent3D extent;
};

struct image_copy {
    VkStructureType type;
    const void *next;
    VkImage image;
    uint32_t count;
    const struct image_region *regions;
};

struct memory {
    VkDrawIndirectCommand draws[3];
    VkDrawIndexedIndirectCommand indexed_draws[3];
    VkDispatchIndirectCommand groups[3];
    uint32_t indices[3];
    uint32_t count;
    uint32_t byte_count;
    uint32_t first[PIXEL_BYTES / 4];
    uint32_t second[PIXEL_BYTES / 4];
};

#define SIZE_OF(member) sizeof(((struct memory *)NULL)->member)
#define RANGE(member)                                           \
    {                                                           \
        base + offsetof(struct memory, member), SIZE_OF(member) \
    }
#define ARRAY(member)                                            \
    {                                                            \
        base + offsetof(struct memory, member), SIZE_OF(member), \
            sizeof *((struct memory *)0)->member                 \
    }
#define DRAWS(member)                               \
    &(struct draw_info)                             \
    {                                               \
        TYPE(9), .range = ARRAY(member), .count = 2 \
    }
#define COUNTED_DRAWS(member)                                                    \
    &(struct counted_draw_info)                                                  \
    {                                                                            \
        TYPE(10), .range = ARRAY(member), .count_range = RANGE(count), .most = 3 \
    }

static void draw(struct gs_scene *scene, VkCommandBuffer commands, VkBuffer buffer,
                 VkDeviceAddress base)
{
    struct gs_gpu *gpu = &scene->gpu;
    struct gs_graphics_info mesh;
    gs_graphics_info_init(&mesh, gpu, &scene->target);
    gs_graphics_info_add(&mesh, gs_gpu_stage(gpu, VK_SHADER_STAGE_TASK_BIT_EXT, "one.task"));
    gs_graphics_info_add(&mesh, gs_gpu_stage(gpu, VK_SHADER_STAGE_MESH_BIT_EXT, "triangle.mesh"));
    gs_graphics_info_add(&mesh, gs_gpu_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, "flat.frag"));

    gs_target_begin_pass(&scene->target, commands, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->graphics);
    vkCmdBindIndexBuffer(commands, buffer, offsetof(struct memory, indices), VK_INDEX_TYPE_UINT32);
    CALL_WITH(vkCmdDrawIndirect2KHR, (DRAWS(draws)));
    CALL_WITH(vkCmdDrawIndexedIndirect2KHR, (DRAWS(indexed_draws)));
    CALL_WITH(vkCmdDrawIndirectCount2KHR, (COUNTED_DRAWS(draws)));
    CALL_WITH(vkCmdDrawIndexedIndirectCount2KHR, (COUNTED_DRAWS(indexed_draws)));
    const struct range_info counter = {TYPE(13), .range = RANGE(byte_count)};
    CALL(vkCmdDrawIndirectByteCount2EXT,
         (VkCommandBuffer, uint32_t, uint32_t, const void *, uint32_t, uint32_t), 4, 0, &counter, 0,
         12);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      gs_gpu_graphics_from(gpu, &mesh.pipeline));
    CALL_WITH(vkCmdDrawMeshTasksIndirect2EXT, (DRAWS(groups)));
    CALL_WITH(vkCmdDrawMeshTasksIndirectCount2EXT, (COUNTED_DRAWS(groups)));
    vkCmdEndRenderPass(commands);
}

/* Each step reads what the one before wrote. */
static void copy(struct gs_scene *scene, VkCommandBuffer commands, VkDeviceAddress base)
{
    const struct range first = RANGE(first);
    const struct range second = RANGE(second);
    CALL(vkCmdFillMemoryKHR, (VkCommandBuffer, const void *, VkFlags, uint32_t), &first, 0,
         0x01020304);
    gs_commands_barrier(commands);
    CALL(vkCmdUpdateMemoryKHR, (VkCommandBuffer, const void *, VkFlags, VkDeviceSize, const void *),
         &first, 0, 8, "changed");
    gs_commands_barrier(commands);
    const struct memory_region regions[] = {
        {TYPE(0), .from = {first.address, 64}, .to = {second.address, 64}},
        {TYPE(0), .from = {first.address, 32}, .to = {second.address + 64, 32}},
    };
    CALL_WITH(vkCmdCopyMemoryKHR, (&(struct memory_copy){TYPE(1), NULL, 2, regions}));
    gs_commands_barrier(commands);

    struct image_region pixels = {TYPE(2), .range = second,
                                  .layers = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .layout = VK_IMAGE_LAYOUT_GENERAL, .extent = {8, 8, 1}};
    const struct image_copy image = {TYPE(3), NULL, scene->target.image, 1, &pixels};
    CALL_WITH(vkCmdCopyMemoryToImageKHR, &image);
    gs_commands_barrier(commands);
    pixels.range = first;
    CALL_WITH(vkCmdCopyImageToMemoryKHR, &image);
    gs_commands_barrier(commands);
}

static void address_commands(struct gs_scene *scene)
{
    static const struct memory start = {
        .draws = {{3, 1, 30, 0}, {3, 1, 33, 0}},
        .indexed_draws = {{3, 1, 0, 60, 0}, {3, 1, 0, 63, 0}},
        .groups = {{2, 1, 1}, {3, 1, 1}},
        .indices = {0, 1, 2},
        .count = 2,
        .byte_count = 9 * 12,
    };
    struct gs_buffer buffer =
        gs_gpu_buffer_of(&scene->gpu, &start, sizeof start,
                         VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                             VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    VkDeviceAddress base = gs_scene_address(scene, buffer);
    VkCommandBuffer commands = gs_commands_start(&scene->gpu, 0);
    draw(scene, commands, buffer.handle, base);
    gs_commands_bind_compute(&scene->gpu, commands, scene->compute, (struct gs_work_size){4, 0});
    CALL_WITH(vkCmdDispatchIndirect2KHR, (&(struct range_info){TYPE(11), .range = RANGE(groups)}));
    gs_commands_barrier(commands);
    copy(scene, commands, base);
    gs_gpu_run(&scene->gpu, commands);
    scene->checksum = gs_hash(buffer.data, sizeof start);
}

static VkPhysicalDeviceMeshShaderFeaturesEXT mesh_features = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, &gs_core_features,
    .taskShader = VK_TRUE, .meshShader = VK_TRUE};
static VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback_features = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, &mesh_features,
    .transformFeedback = VK_TRUE};
static struct {
    VkStructureType type;
    void *next;
    VkBool32 has_address_commands;
} address_features = {TYPE(6), &feedback_features, VK_TRUE};

/* The validation layers at hand don't know the extension either. */
const struct gs_scenario gs_address_scenarios[] = {
    {"address_commands", address_commands,
     .request = {.api_version = VK_API_VERSION_1_3,
                 .device_chain = &address_features,
                 .device_extensions = {"VK_KHR_device_address_commands", "VK_EXT_mesh_shader",
                                       "VK_EXT_transform_feedback"},
                 .features.multiDrawIndirect = VK_TRUE},
     .target = true,
     .counts = {.draws = 7, .dispatches = 1, .copies = 5, .passes = 1, .submits = 1},
     .needs_new_stack = true, .unvalidated = true},
    {0},
};
