#include "layer/code/shader_module.h"

#include "base/hash.h"
#include "base/intern.h"
#include "writer/front_end/front_end.h"

struct gs_code gs_code_of_spirv(const struct gs_device *device, const void *spirv, size_t size)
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
        return gs_code_of_spirv(device, inline_module->pCode, inline_module->codeSize);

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

static void remember(struct gs_device *device, enum gs_object_kind kind, uint64_t key,
                     struct gs_code code)
{
    GS_KEEP_ERRNO;
    gs_device_put(device, kind, key,
                  code.kind == GS_CODE_ABSENT ? NULL : gs_intern(&code, sizeof code));
}

void gs_shader_module_rename(struct gs_device *device, uint64_t handle, const char *kept_name)
{
    const struct gs_code *code = gs_device_get(device, GS_OBJECT_MODULE, handle);
    if (code)
        remember(device, GS_OBJECT_MODULE, handle,
                 (struct gs_code){code->hash, code->kind, kept_name, code->source_name});
}

void gs_post_compile(const struct gs_device *device, const char *command, uint64_t start_ns,
                     uint32_t count, const struct gs_named_shader *shader)
{
    if (!gs_is_recording(device->trace))
        return;
    const struct gs_arg args[] = {GS_TEXT_ARG("command", command), GS_UINT_ARG("count", count)};
    gs_write_call_nonblocking(device->trace, &(struct gs_event){
                                                 .category = GS_CATEGORY_CPU_COMPILE,
                                                 .name = gs_shader_name_or(shader, command),
                                                 .start_ns = start_ns,
                                                 .shader = gs_shader_of(shader),
                                                 .args = args,
                                                 .arg_count = GS_COUNT_OF(args),
                                             });
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_CreateShaderModule(VkDevice handle,
                                                          const VkShaderModuleCreateInfo *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkShaderModule *created)
{
    struct gs_device *device = gs_device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, created);
    if (result == VK_SUCCESS)
        remember(device, GS_OBJECT_MODULE, GS_HANDLE_KEY(*created),
                 gs_code_of_spirv(device, info->pCode, info->codeSize));
    return result;
}

VKAPI_ATTR void VKAPI_CALL gs_hook_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                                       const VkAllocationCallbacks *allocator)
{
    struct gs_device *device = gs_device_of(handle);
    gs_device_remove(device, GS_OBJECT_MODULE, GS_HANDLE_KEY(module));
    device->next.DestroyShaderModule(handle, module, allocator);
}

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
             gs_code_of_spirv(device, info->pCode, info->codeSize));
}
