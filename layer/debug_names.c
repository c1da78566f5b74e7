/* The names that objects get through VK_EXT_debug_utils and VK_EXT_debug_marker. */
#include "base/intern.h"
#include "layer/code/pipeline.h"
#include "layer/code/shader_module.h"
#include "layer/code/shader_object.h"
#include "layer/record/render_pass.h"
#include "layer/submit/queue.h"

static void name_object(struct gs_device *device, VkObjectType type, uint64_t handle,
                        const char *name)
{
    if (!device->trace)
        return;
    GS_KEEP_ERRNO;
    if (type == VK_OBJECT_TYPE_PIPELINE)
        gs_pipeline_rename(device, handle, gs_intern_text(name));
    else if (type == VK_OBJECT_TYPE_SHADER_MODULE)
        gs_shader_module_rename(device, handle, gs_intern_text(name));
    else if (type == VK_OBJECT_TYPE_RENDER_PASS)
        gs_render_pass_rename(device, handle, gs_intern_text(name));
#ifdef VK_EXT_shader_object
    else if (type == VK_OBJECT_TYPE_SHADER_EXT)
        gs_shader_object_rename(device, handle, gs_intern_text(name));
#endif

    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how Vulkan passes it
    VkQueue queue_handle = type == VK_OBJECT_TYPE_QUEUE ? (VkQueue)(uintptr_t)handle : NULL;
    struct gs_queue *queue = queue_handle ? gs_queue_of(device, queue_handle) : NULL;
    if (queue)
        gs_queue_rename(queue, name);
}

VKAPI_ATTR VkResult VKAPI_CALL
gs_hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct gs_device *device = gs_device_of(handle);
    name_object(device, info->objectType, info->objectHandle, info->pObjectName);
    PFN_vkSetDebugUtilsObjectNameEXT below = device->next.SetDebugUtilsObjectNameEXT;
    return below ? below(handle, info) : VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
gs_hook_DebugMarkerSetObjectNameEXT(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
    struct gs_device *device = gs_device_of(handle);
    /* The two enumerations agree on the objects of Vulkan 1.0. */
    name_object(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return device->next.DebugMarkerSetObjectNameEXT(handle, info);
}
