/* The loader's way in, and its look-ups of our functions. */
#include <string.h>

#include "layer/blind_spots.h"
#include "layer/device.h"

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle,
                                                                    const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_function;
    if (strcmp(name, "vkDestroyDevice") == 0)
        return (PFN_vkVoidFunction)gs_hook_DestroyDevice;
    const struct gs_device *device = handle ? gs_device_of(handle) : NULL;
    if (!device || (device->hidden_function && strcmp(name, device->hidden_function) == 0))
        return NULL;
    PFN_vkVoidFunction below = device->next.GetDeviceProcAddr(handle, name);
    if (!below || !device->trace)
        return below;
    PFN_vkVoidFunction hook = gs_find_device_hook(name);
    if (!hook && device->options->detail == GS_DETAIL_SHADER)
        hook = gs_find_run_end_hook(name);
    if (!hook)
        gs_warn_of_unknown_action(device->trace, name);
    return hook ? hook : below;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle,
                                                                      const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } own[] = {
        {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)get_instance_function},
        {"vkCreateInstance", (PFN_vkVoidFunction)gs_create_instance},
        {"vkDestroyInstance", (PFN_vkVoidFunction)gs_destroy_instance},
        {"vkCreateDevice", (PFN_vkVoidFunction)gs_create_device},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)get_device_function},
    };
    for (size_t i = 0; i < GS_COUNT_OF(own); i++)
        if (strcmp(own[i].name, name) == 0)
            return own[i].function;

    struct gs_instance *instance = handle ? gs_instance_of(handle) : NULL;
    PFN_vkVoidFunction below = instance ? instance->GetInstanceProcAddr(handle, name) : NULL;
    PFN_vkVoidFunction hook = below ? gs_find_debug_utils_hook(name) : NULL;
    return hook ? hook : below;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_physical_device_function(VkInstance handle,
                                                                             const char *name)
{
    struct gs_instance *instance = handle ? gs_instance_of(handle) : NULL;
    if (!instance || !instance->GetPhysicalDeviceProcAddr)
        return NULL;
    return instance->GetPhysicalDeviceProcAddr(handle, name);
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = get_physical_device_function;
    return VK_SUCCESS;
}
