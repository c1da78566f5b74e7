#include "layer/code/shader_object.h"

#include "base/hash.h"
#include "base/intern.h"
#include "layer/code/shader_module.h"

/* For a shader that was created where we couldn't follow. */
static const struct gs_stage_code unknown_stage = {.code.kind = GS_CODE_ABSENT};

/* Binding is as frequent as drawing, so a combination is made once. Stages are kept, so their
 * addresses identify them for good. */
static const struct gs_named_shader *combine(const struct gs_stage_code *const *stages,
                                             size_t count)
{
    uint64_t key = gs_hash(stages, count * sizeof(void *));
    const struct gs_named_shader *shader = gs_intern_cache_get(key);
    if (!shader) {
        shader = gs_intern_shader(stages, count, NULL, 0, NULL);
        gs_intern_cache_put(key, shader);
    }
    return shader;
}

void gs_combine_bound_stages(struct gs_command_buffer *buffer)
{
    struct gs_record_state *state = &buffer->state;
    const struct gs_stage_code *stages[GS_COUNT_OF(state->stages)];
    size_t count = 0;
    for (size_t i = 0; i < GS_COUNT_OF(state->stages); i++)
        if (state->stages[i])
            stages[count++] = state->stages[i];
    gs_command_buffer_bind(buffer, GS_BIND_GRAPHICS, count ? combine(stages, count) : NULL);
    state->has_new_stages = false;
}

static void bind_stage(struct gs_command_buffer *buffer, enum gs_stage stage, VkShaderEXT handle)
{
    struct gs_record_state *state = &buffer->state;
    const struct gs_stage_code *code =
        gs_device_get(buffer->device, GS_OBJECT_SHADER, GS_HANDLE_KEY(handle));
    if (stage == GS_STAGE_COMPUTE) {
        gs_command_buffer_bind(buffer, GS_BIND_COMPUTE, code ? combine(&code, 1) : NULL);
    } else if (stage < GS_COUNT_OF(state->stages)) {
        state->stages[stage] = handle && !code ? &unknown_stage : code;
        state->has_new_stages = true;
    }
}

VKAPI_ATTR void VKAPI_CALL gs_hook_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                                                     const VkShaderStageFlagBits *stages,
                                                     const VkShaderEXT *shaders)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    for (uint32_t i = 0; buffer && i < count; i++)
        bind_stage(buffer, gs_stage_of(stages[i]), shaders ? shaders[i] : (VkShaderEXT)0);
    gs_command_device(buffer, handle)->next.CmdBindShadersEXT(handle, count, stages, shaders);
}

void gs_shader_object_rename(struct gs_device *device, uint64_t handle, const char *kept_name)
{
    const struct gs_stage_code *stage = gs_device_get(device, GS_OBJECT_SHADER, handle);
    if (!stage)
        return;
    struct gs_stage_code renamed;
    memcpy(&renamed, stage, sizeof renamed);
    renamed.code.debug_name = kept_name;
    stage = gs_intern(&renamed, sizeof renamed);
    if (stage)
        gs_device_put(device, GS_OBJECT_SHADER, handle, stage);
}

#ifdef VK_EXT_shader_object
static const struct gs_stage_code *describe(const struct gs_device *device,
                                            const VkShaderCreateInfoEXT *info)
{
    enum gs_stage stage = gs_stage_of(info->stage);
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        struct gs_code code = gs_code_of_spirv(device, info->pCode, info->codeSize);
        return gs_intern_stage(stage, &code, info->pName, info->pSpecializationInfo);
    }
    struct gs_code code = {.hash = gs_hash(info->pCode, info->codeSize),
                           .kind = GS_CODE_SHADER_BINARY};
    const struct gs_stage_code *known = gs_device_get(device, GS_OBJECT_SHADER_BINARY, code.hash);
    return known ? known : gs_intern_stage(stage, &code, NULL, NULL);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_CreateShadersEXT(VkDevice handle, uint32_t count,
                                                        const VkShaderCreateInfoEXT *infos,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkShaderEXT *created)
{
    struct gs_device *device = gs_device_of(handle);
    uint64_t start_ns = gs_now_ns();
    VkResult result = device->next.CreateShadersEXT(handle, count, infos, allocator, created);

    GS_KEEP_ERRNO;
    const struct gs_stage_code *stage = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!created[i])
            continue;
        stage = describe(device, &infos[i]);
        gs_device_put(device, GS_OBJECT_SHADER, GS_HANDLE_KEY(created[i]), stage);
    }
    gs_post_compile(device, "vkCreateShadersEXT", start_ns, count,
                    count == 1 && stage ? combine(&stage, 1) : NULL);
    return result;
}

VKAPI_ATTR void VKAPI_CALL gs_hook_DestroyShaderEXT(VkDevice handle, VkShaderEXT shader,
                                                    const VkAllocationCallbacks *allocator)
{
    struct gs_device *device = gs_device_of(handle);
    gs_device_remove(device, GS_OBJECT_SHADER, GS_HANDLE_KEY(shader));
    device->next.DestroyShaderEXT(handle, shader, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_GetShaderBinaryDataEXT(VkDevice handle, VkShaderEXT shader,
                                                              size_t *size, void *binary)
{
    struct gs_device *device = gs_device_of(handle);
    VkResult result = device->next.GetShaderBinaryDataEXT(handle, shader, size, binary);
    GS_KEEP_ERRNO;
    if (result == VK_SUCCESS && binary)
        gs_device_put(device, GS_OBJECT_SHADER_BINARY, gs_hash(binary, *size),
                      gs_device_get(device, GS_OBJECT_SHADER, GS_HANDLE_KEY(shader)));
    return result;
}
#endif
