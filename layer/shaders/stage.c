#include "layer/shaders/stage.h"

#include "base/hash.h"

_Static_assert(sizeof(struct gs_constant) == sizeof(VkSpecializationMapEntry) &&
                   sizeof(struct gs_constants) == sizeof(VkSpecializationInfo),
               "the model reads Vulkan's specialisation constants as its own");

static struct gs_code code_of_spirv(const struct gs_device *device, const void *spirv, size_t size)
{
    struct gs_code code = gs_code_identify(spirv, size);
    gs_dump_shader(device->options, code.hash, ".spv", spirv, size);
    return code;
}

static struct gs_code code_of_module(const struct gs_device *device, VkShaderModule module)
{
    const struct gs_code *code = gs_device_get(device, GS_OBJECT_MODULE, GS_HANDLE_KEY(module));
    return code ? *code : GS_ABSENT_CODE;
}

static struct gs_code code_of_stage(const struct gs_device *device,
                                    const VkPipelineShaderStageCreateInfo *info)
{
    if (info->module)
        return code_of_module(device, info->module);
    const VkShaderModuleCreateInfo *inline_module =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (inline_module)
        return code_of_spirv(device, inline_module->pCode, inline_module->codeSize);

    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = gs_find_in_chain(
        info->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (!identifier || identifier->identifierSize == 0)
        return GS_ABSENT_CODE;
    uint64_t hash = gs_hash(identifier->pIdentifier, identifier->identifierSize);
    const struct gs_code *known = gs_device_get(device, GS_OBJECT_IDENTIFIER, hash);
    return known ? *known : (struct gs_code){.hash = hash, .kind = GS_CODE_MODULE_IDENTIFIER};
}

const struct gs_stage_code *gs_pipeline_stage(const struct gs_device *device,
                                              const VkPipelineShaderStageCreateInfo *info)
{
    struct gs_code code = code_of_stage(device, info);
    const VkDebugUtilsObjectNameInfoEXT *name =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    if (name)
        code.debug_name = gs_intern_text(name->pObjectName);
    return gs_intern_stage(gs_stage_of(info->stage), &code, info->pName, info->pSpecializationInfo);
}

/* Binding is as frequent as drawing, so a combination is made once. Stages are interned, so their
 * addresses identify them for good. */
const struct gs_named_shader *gs_combine_stages(const struct gs_stage_code *const *stages,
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

void gs_write_compile_span(const struct gs_device *device, const char *command, uint64_t start_ns,
                           uint32_t count, const struct gs_named_shader *shader)
{
    const struct gs_arg args[] = {GS_TEXT_ARG("command", command), GS_UINT_ARG("count", count)};
    struct gs_event span = {
        .category = GS_CATEGORY_CPU_COMPILE,
        .name = gs_shader_name_or(shader, command),
        .start_ns = gs_is_recording(device->trace) ? start_ns : 0,
        .shader = gs_shader_of(shader),
        .args = args,
        .arg_count = GS_COUNT_OF(args),
    };
    gs_write_call_nonblocking(device->trace, &span);
}

static void remember(struct gs_device *device, enum gs_object_kind kind, uint64_t key,
                     struct gs_code code)
{
    GS_KEEP_ERRNO;
    gs_device_put(device, kind, key,
                  code.kind == GS_CODE_ABSENT ? NULL : gs_intern(&code, sizeof code));
}

static void remember_module(struct gs_device *device, const VkShaderModuleCreateInfo *info,
                            VkShaderModule handle)
{
    remember(device, GS_OBJECT_MODULE, GS_HANDLE_KEY(handle),
             code_of_spirv(device, info->pCode, info->codeSize));
}

GS_DEFINE_CREATE_HOOK(CreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule, remember_module)
GS_DEFINE_DESTROY_HOOK(DestroyShaderModule, VkShaderModule,
                       gs_device_remove(device, GS_OBJECT_MODULE, key))

VKAPI_ATTR void VKAPI_CALL gs_hook_GetShaderModuleIdentifierEXT(VkDevice handle,
                                                                VkShaderModule module,
                                                                VkShaderModuleIdentifierEXT *id)
{
    struct gs_device *device = gs_device_of(handle);
    device->next.GetShaderModuleIdentifierEXT(handle, module, id);
    remember(device, GS_OBJECT_IDENTIFIER, gs_hash(id->identifier, id->identifierSize),
             code_of_module(device, module));
}

VKAPI_ATTR void VKAPI_CALL gs_hook_GetShaderModuleCreateInfoIdentifierEXT(
    VkDevice handle, const VkShaderModuleCreateInfo *info, VkShaderModuleIdentifierEXT *id)
{
    struct gs_device *device = gs_device_of(handle);
    device->next.GetShaderModuleCreateInfoIdentifierEXT(handle, info, id);
    remember(device, GS_OBJECT_IDENTIFIER, gs_hash(id->identifier, id->identifierSize),
             code_of_spirv(device, info->pCode, info->codeSize));
}

#ifdef VK_EXT_shader_object
static const struct gs_stage_code *describe_object(const struct gs_device *device,
                                                   const VkShaderCreateInfoEXT *info)
{
    enum gs_stage stage = gs_stage_of(info->stage);
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        struct gs_code code = code_of_spirv(device, info->pCode, info->codeSize);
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
        stage = describe_object(device, &infos[i]);
        gs_device_put(device, GS_OBJECT_SHADER, GS_HANDLE_KEY(created[i]), stage);
    }
    gs_write_compile_span(device, "vkCreateShadersEXT", start_ns, count,
                          count == 1 && stage ? gs_combine_stages(&stage, 1) : NULL);
    return result;
}

GS_DEFINE_DESTROY_HOOK(DestroyShaderEXT, VkShaderEXT,
                       gs_device_remove(device, GS_OBJECT_SHADER, key))

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_GetShaderBinaryDataEXT(VkDevice handle, VkShaderEXT shader,
                                                              size_t *size, void *binary)
{
    struct gs_device *device = gs_device_of(handle);
    VkResult result = device->next.GetShaderBinaryDataEXT(handle, shader, size, binary);
    if (result == VK_SUCCESS && binary)
        gs_device_put(device, GS_OBJECT_SHADER_BINARY, gs_hash(binary, *size),
                      gs_device_get(device, GS_OBJECT_SHADER, GS_HANDLE_KEY(shader)));
    return result;
}
#endif
