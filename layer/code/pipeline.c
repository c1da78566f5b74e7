/* Pipelines: which stages each is made of, its own and its libraries'. */
#include "layer/code/pipeline.h"

#include "base/intern.h"
#include "layer/code/shader_module.h"
#include "layer/record/command_buffer.h"

/* Kept, as is all that it points to. */
struct pipeline {
    const struct gs_named_shader *shader;
    const struct gs_stage_code *const *stages;
    const uint64_t *group_keys;
    uint32_t stage_count;
    uint32_t group_count;
};

struct builder {
    const struct gs_device *device;
    GS_ARRAY(const struct gs_stage_code *) stages;
    GS_ARRAY(uint64_t) group_keys;
    bool has_failed;
};

static void run_out_of_memory(struct builder *builder)
{
    builder->has_failed = true;
    gs_warn_of_no_room();
}

/* Pipelines that a deferred operation is still making. The program's array stays until it is done.
 */
struct deferred {
    const VkPipeline *handles;
    uint32_t count;
    const struct pipeline *pipelines[];
};

typedef void describe_function(struct builder *builder, const void *infos, uint32_t index);

static const struct pipeline *find_pipeline(const struct gs_device *device, VkPipeline handle)
{
    return gs_device_get(device, GS_OBJECT_PIPELINE, GS_HANDLE_KEY(handle));
}

static void add_stage(struct builder *builder, const struct gs_stage_code *stage)
{
    const struct gs_stage_code **added = GS_ARRAY_PUSH(&builder->stages);
    if (added)
        *added = stage;
    else
        run_out_of_memory(builder);
}

static void add_group_key(struct builder *builder, uint64_t key)
{
    uint64_t *added = GS_ARRAY_PUSH(&builder->group_keys);
    if (added)
        *added = key;
    else
        run_out_of_memory(builder);
}

static void add_libraries(struct builder *builder, const VkPipelineLibraryCreateInfoKHR *libraries)
{
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        const struct pipeline *library = find_pipeline(builder->device, libraries->pLibraries[i]);
        builder->has_failed |= !library;
        for (uint32_t j = 0; library && j < library->stage_count; j++)
            add_stage(builder, library->stages[j]);
        for (uint32_t j = 0; library && j < library->group_count; j++)
            add_group_key(builder, library->group_keys[j]);
    }
}

/* With pipeline binaries, whatever else names a stage's code is ignored, and may be garbage. */
static void add_own_stage(struct builder *builder, const void *chain,
                          const VkPipelineShaderStageCreateInfo *stage)
{
    /* The start of VkPipelineBinaryInfoKHR, which older headers lack. */
    const struct {
        VkBaseInStructure base;
        uint32_t count;
    } *binaries = gs_find_in_chain(chain, (VkStructureType)1000483002);
    add_stage(builder,
              binaries && binaries->count ? NULL : gs_pipeline_stage(builder->device, stage));
}

static bool is_library(const VkGraphicsPipelineCreateInfo *info)
{
#ifdef VK_KHR_maintenance5
    const VkPipelineCreateFlags2CreateInfoKHR *flags =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    if (flags)
        return flags->flags & VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
#endif
    return info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
}

static void describe_graphics(struct builder *builder, const void *infos, uint32_t index)
{
    const VkGraphicsPipelineLibraryFlagsEXT fragment =
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    const VkGraphicsPipelineLibraryFlagsEXT geometry =
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
    const VkGraphicsPipelineCreateInfo *info = (const VkGraphicsPipelineCreateInfo *)infos + index;
    const VkPipelineLibraryCreateInfoKHR *libraries =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const VkGraphicsPipelineLibraryCreateInfoEXT *subset =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);

    /* pStages is ignored, and may be garbage, unless the call describes a part with shaders. */
    VkGraphicsPipelineLibraryFlagsEXT parts = fragment | geometry;
    if (subset)
        parts &= subset->flags;
    else if (is_library(info) || (libraries && libraries->libraryCount))
        parts = 0;
    for (uint32_t i = 0; parts && i < info->stageCount; i++)
        if (parts & (info->pStages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT ? fragment : geometry))
            add_own_stage(builder, info->pNext, &info->pStages[i]);
    add_libraries(builder, libraries);

    /* Generated commands switch between its groups on the GPU, so no one hash is true. */
    if (gs_find_in_chain(info->pNext,
                         VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV))
        add_stage(builder, NULL);
}

static void describe_compute(struct builder *builder, const void *infos, uint32_t index)
{
    const VkComputePipelineCreateInfo *info = (const VkComputePipelineCreateInfo *)infos + index;
    add_own_stage(builder, info->pNext, &info->stage);
}

static void add_group(struct builder *builder, uint32_t type, const uint32_t stage_indices[4])
{
    uint64_t keys[4] = {0};
    for (size_t i = 0; i < GS_COUNT_OF(keys); i++)
        if (stage_indices[i] < builder->stages.count && builder->stages.items[stage_indices[i]])
            keys[i] = builder->stages.items[stage_indices[i]]->key;
    add_group_key(builder, gs_group_key(type, keys));
}

/* The KHR and NV structures differ, but not in these members. */
#define ADD_RAY_STAGES(builder, info)                                                \
    do {                                                                             \
        for (uint32_t i = 0; i < (info)->stageCount; i++)                            \
            add_own_stage(builder, (info)->pNext, &(info)->pStages[i]);              \
        for (__typeof__(*(info)->pGroups) *group = (info)->pGroups;                  \
             group && group < (info)->pGroups + (info)->groupCount; group++)         \
            add_group(builder, group->type,                                          \
                      (uint32_t[]){group->generalShader, group->closestHitShader,    \
                                   group->anyHitShader, group->intersectionShader}); \
    } while (0)

static void describe_rays(struct builder *builder, const void *infos, uint32_t index)
{
    const VkRayTracingPipelineCreateInfoKHR *info =
        (const VkRayTracingPipelineCreateInfoKHR *)infos + index;
    ADD_RAY_STAGES(builder, info);
    add_libraries(builder, info->pLibraryInfo);
}

static void describe_rays_nv(struct builder *builder, const void *infos, uint32_t index)
{
    ADD_RAY_STAGES(builder, (const VkRayTracingPipelineCreateInfoNV *)infos + index);
}

static const struct pipeline *keep_named(struct pipeline pipeline, const char *kept_name)
{
    pipeline.shader = gs_intern_shader(pipeline.stages, pipeline.stage_count, pipeline.group_keys,
                                       pipeline.group_count, kept_name);
    return pipeline.shader ? gs_intern(&pipeline, sizeof pipeline) : NULL;
}

static const struct pipeline *build(const struct gs_device *device, describe_function *describe,
                                    const void *infos, uint32_t index)
{
    struct builder builder = {.device = device};
    describe(&builder, infos, index);
    struct pipeline pipeline = {
        .stage_count = (uint32_t)builder.stages.count,
        .group_count = (uint32_t)builder.group_keys.count,
    };
    if (pipeline.stage_count)
        pipeline.stages = gs_intern(builder.stages.items, pipeline.stage_count * sizeof(void *));
    if (pipeline.group_count)
        pipeline.group_keys =
            gs_intern(builder.group_keys.items, pipeline.group_count * sizeof(uint64_t));
    GS_ARRAY_FINISH(&builder.stages);
    GS_ARRAY_FINISH(&builder.group_keys);
    if (builder.has_failed || (pipeline.stage_count && !pipeline.stages) ||
        (pipeline.group_count && !pipeline.group_keys))
        return NULL;
    return keep_named(pipeline, NULL);
}

void gs_pipeline_rename(struct gs_device *device, uint64_t handle, const char *kept_name)
{
    const struct pipeline *pipeline = gs_device_get(device, GS_OBJECT_PIPELINE, handle);
    if (pipeline)
        pipeline = keep_named(*pipeline, kept_name);
    if (pipeline)
        gs_device_put(device, GS_OBJECT_PIPELINE, handle, pipeline);
}

/* Whatever the result: a call that fails for some pipelines still makes the others. */
static void remember_all(struct gs_device *device, const char *command, uint64_t start_ns,
                         describe_function *describe, const void *infos, uint32_t count,
                         const VkPipeline *created)
{
    GS_KEEP_ERRNO;
    const struct pipeline *pipeline = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!created[i])
            continue;
        pipeline = build(device, describe, infos, i);
        gs_device_put(device, GS_OBJECT_PIPELINE, GS_HANDLE_KEY(created[i]), pipeline);
    }
    gs_post_compile(device, command, start_ns, count,
                    count == 1 && pipeline ? pipeline->shader : NULL);
}

#define DEFINE_CREATE(name, info_type, describe)                                              \
    VKAPI_ATTR VkResult VKAPI_CALL gs_hook_##name(                                            \
        VkDevice handle, VkPipelineCache cache, uint32_t count, const info_type *infos,       \
        const VkAllocationCallbacks *allocator, VkPipeline *created)                          \
    {                                                                                         \
        struct gs_device *device = gs_device_of(handle);                                      \
        uint64_t start_ns = gs_now_ns();                                                      \
        VkResult result = device->next.name(handle, cache, count, infos, allocator, created); \
        remember_all(device, "vk" #name, start_ns, describe, infos, count, created);          \
        return result;                                                                        \
    }

DEFINE_CREATE(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo, describe_graphics)
DEFINE_CREATE(CreateComputePipelines, VkComputePipelineCreateInfo, describe_compute)
DEFINE_CREATE(CreateRayTracingPipelinesNV, VkRayTracingPipelineCreateInfoNV, describe_rays_nv)

static void defer(struct gs_device *device, VkDeferredOperationKHR operation,
                  const VkRayTracingPipelineCreateInfoKHR *infos, uint32_t count,
                  const VkPipeline *created)
{
    GS_KEEP_ERRNO;
    struct deferred *deferred = malloc(sizeof *deferred + count * sizeof(void *));
    if (!deferred)
        return;
    deferred->handles = created;
    deferred->count = count;
    for (uint32_t i = 0; i < count; i++)
        deferred->pipelines[i] = build(device, describe_rays, infos, i);
    free(gs_device_remove(device, GS_OBJECT_DEFERRED_PIPELINES, GS_HANDLE_KEY(operation)));
    if (!gs_device_put(device, GS_OBJECT_DEFERRED_PIPELINES, GS_HANDLE_KEY(operation), deferred))
        free(deferred);
}

static void finish_deferred(struct gs_device *device, VkDeferredOperationKHR operation)
{
    GS_KEEP_ERRNO;
    /* No other thread may tell the program that it is done while we read the program's array. */
    gs_mutex_lock(&device->deferred_lock);
    struct deferred *deferred =
        gs_device_remove(device, GS_OBJECT_DEFERRED_PIPELINES, GS_HANDLE_KEY(operation));
    for (uint32_t i = 0; deferred && i < deferred->count; i++)
        if (deferred->handles[i])
            gs_device_put(device, GS_OBJECT_PIPELINE, GS_HANDLE_KEY(deferred->handles[i]),
                          deferred->pipelines[i]);
    gs_mutex_unlock(&device->deferred_lock);
    free(deferred);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_CreateRayTracingPipelinesKHR(
    VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache, uint32_t count,
    const VkRayTracingPipelineCreateInfoKHR *infos, const VkAllocationCallbacks *allocator,
    VkPipeline *created)
{
    struct gs_device *device = gs_device_of(handle);
    uint64_t start_ns = gs_now_ns();
    VkResult result = device->next.CreateRayTracingPipelinesKHR(handle, operation, cache, count,
                                                                infos, allocator, created);
    if (result == VK_OPERATION_DEFERRED_KHR)
        defer(device, operation, infos, count, created);
    else
        remember_all(device, "vkCreateRayTracingPipelinesKHR", start_ns, describe_rays, infos,
                     count, created);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_DeferredOperationJoinKHR(VkDevice handle,
                                                                VkDeferredOperationKHR operation)
{
    struct gs_device *device = gs_device_of(handle);
    bool is_compile = gs_device_get(device, GS_OBJECT_DEFERRED_PIPELINES, GS_HANDLE_KEY(operation));
    uint64_t start_ns = gs_now_ns();
    VkResult result = device->next.DeferredOperationJoinKHR(handle, operation);
    if (is_compile && result != VK_THREAD_IDLE_KHR)
        gs_post_compile(device, "vkDeferredOperationJoinKHR", start_ns, 0, NULL);
    if (result == VK_SUCCESS)
        finish_deferred(device, operation);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
gs_hook_GetDeferredOperationResultKHR(VkDevice handle, VkDeferredOperationKHR operation)
{
    struct gs_device *device = gs_device_of(handle);
    VkResult result = device->next.GetDeferredOperationResultKHR(handle, operation);
    if (result != VK_NOT_READY)
        finish_deferred(device, operation);
    return result;
}

VKAPI_ATTR void VKAPI_CALL gs_hook_DestroyDeferredOperationKHR(
    VkDevice handle, VkDeferredOperationKHR operation, const VkAllocationCallbacks *allocator)
{
    struct gs_device *device = gs_device_of(handle);
    free(gs_device_remove(device, GS_OBJECT_DEFERRED_PIPELINES, GS_HANDLE_KEY(operation)));
    device->next.DestroyDeferredOperationKHR(handle, operation, allocator);
}

VKAPI_ATTR void VKAPI_CALL gs_hook_DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                                                   const VkAllocationCallbacks *allocator)
{
    struct gs_device *device = gs_device_of(handle);
    gs_device_remove(device, GS_OBJECT_PIPELINE, GS_HANDLE_KEY(pipeline));
    device->next.DestroyPipeline(handle, pipeline, allocator);
}

static void bind(struct gs_command_buffer *buffer, VkPipelineBindPoint point, VkPipeline handle)
{
    struct gs_record_state *state = &buffer->state;
    enum gs_bind_point bind_point = gs_bind_point_of(point);
    if (bind_point == GS_BIND_NONE)
        return;
    const struct pipeline *pipeline = find_pipeline(buffer->device, handle);
    gs_command_buffer_bind(buffer, bind_point, pipeline ? pipeline->shader : NULL);
    if (bind_point == GS_BIND_GRAPHICS) {
        state->has_new_stages = false;
        memset(state->stages, 0, sizeof state->stages);
    }
}

VKAPI_ATTR void VKAPI_CALL gs_hook_CmdBindPipeline(VkCommandBuffer handle,
                                                   VkPipelineBindPoint point, VkPipeline pipeline)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    if (buffer)
        bind(buffer, point, pipeline);
    gs_command_device(buffer, handle)->next.CmdBindPipeline(handle, point, pipeline);
}

VKAPI_ATTR void VKAPI_CALL gs_hook_CmdBindPipelineShaderGroupNV(VkCommandBuffer handle,
                                                                VkPipelineBindPoint point,
                                                                VkPipeline pipeline, uint32_t group)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    if (buffer)
        bind(buffer, point, pipeline);
    gs_command_device(buffer, handle)
        ->next.CmdBindPipelineShaderGroupNV(handle, point, pipeline, group);
}
