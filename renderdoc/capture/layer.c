/* A Vulkan layer above RenderDoc's. It forwards every call, and tells the trigger of some. */
#include <stdlib.h>
#include <string.h>

#include "base/os/thread.h"
#include "renderdoc/capture/trigger.h"

#define INSTANCE_HOOKS(X) \
    X(CreateInstance) X(DestroyInstance) X(CreateDevice) X(GetInstanceProcAddr)
#define DEVICE_HOOKS(X)  \
    X(GetDeviceProcAddr) \
    X(DestroyDevice) X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(QueuePresentKHR)

/* An instance or a device, with the next layer's functions. */
struct object {
    struct object *next;
    void *key;
    void *instance_key;
    VkInstance instance;
#define MEMBER(name) PFN_vk##name name;
    INSTANCE_HOOKS(MEMBER)
    DEVICE_HOOKS(MEMBER)
#undef MEMBER
};

static struct gs_mutex objects_lock = GS_MUTEX_INIT;
static struct object *objects;

/* An instance shares it with its physical devices, and a device with its queues. */
static void *key_of(const void *handle)
{
    return *(void *const *)handle;
}

static void add_object(struct object *object, const void *handle)
{
    object->key = key_of(handle);
    gs_mutex_lock(&objects_lock);
    object->next = objects;
    objects = object;
    gs_mutex_unlock(&objects_lock);
}

static struct object *look_up(const void *handle, bool removes)
{
    gs_mutex_lock(&objects_lock);
    struct object **link = &objects;
    while (*link && (*link)->key != key_of(handle))
        link = &(*link)->next;
    struct object *object = *link;
    if (object && removes)
        *link = object->next;
    gs_mutex_unlock(&objects_lock);
    return object;
}

static struct object *find_object(const void *handle)
{
    return look_up(handle, false);
}

static struct object *take_object(const void *handle)
{
    return handle ? look_up(handle, true) : NULL;
}

/* The loader's structures for instances and for devices start alike. */
static void *find_link_info(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *info = chain;
    while (info && (info->sType != type || info->function != VK_LAYER_LINK_INFO))
        info = info->pNext;
    return (void *)info;
}

static VkResult refuse(struct object *object, VkResult result)
{
    free(object);
    gs_trigger_note_refusal(result);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo *info,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkInstance *instance)
{
    VkLayerInstanceCreateInfo *chain =
        find_link_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    struct object *object = calloc(1, sizeof *object);
    if (!chain || !object)
        return refuse(object, VK_ERROR_INITIALIZATION_FAILED);
    gs_trigger_attach(chain->u.pLayerInfo);
    PFN_vkGetInstanceProcAddr get = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(info, allocator, instance);
    if (result != VK_SUCCESS)
        return refuse(object, result);
    object->instance = *instance;
    object->GetInstanceProcAddr = get;
    object->DestroyInstance = (PFN_vkDestroyInstance)get(*instance, "vkDestroyInstance");
    add_object(object, *instance);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance instance,
                                                  const VkAllocationCallbacks *allocator)
{
    struct object *object = take_object(instance);
    if (!object)
        return;
    gs_trigger_before_destroy(object->key);
    object->DestroyInstance(instance, allocator);
    free(object);
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical_device,
                                                   const VkDeviceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkDevice *device)
{
    VkLayerDeviceCreateInfo *chain =
        find_link_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const struct object *parent = find_object(physical_device);
    struct object *object = calloc(1, sizeof *object);
    if (!chain || !parent || !object)
        return refuse(object, VK_ERROR_INITIALIZATION_FAILED);
    const VkLayerDeviceLink *link = chain->u.pLayerInfo;
    chain->u.pLayerInfo = link->pNext;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->pfnNextGetInstanceProcAddr(parent->instance, "vkCreateDevice");
    VkResult result = create(physical_device, info, allocator, device);
    if (result != VK_SUCCESS)
        return refuse(object, result);
#define LOAD(name) object->name = (PFN_vk##name)link->pfnNextGetDeviceProcAddr(*device, "vk" #name);
    DEVICE_HOOKS(LOAD)
#undef LOAD
    object->GetDeviceProcAddr = link->pfnNextGetDeviceProcAddr;
    object->instance_key = parent->key;
    add_object(object, *device);
    gs_trigger_note_device();
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice device,
                                                const VkAllocationCallbacks *allocator)
{
    struct object *object = take_object(device);
    if (!object)
        return;
    gs_trigger_before_destroy(object->instance_key);
    object->DestroyDevice(device, allocator);
    free(object);
}

/* As in a trace, a batch without command buffers has no number. */
#define DEFINE_SUBMIT(name, Batch, buffer_count)                                    \
    static VKAPI_ATTR VkResult VKAPI_CALL name(VkQueue queue, uint32_t count,       \
                                               const Batch *batches, VkFence fence) \
    {                                                                               \
        const struct object *device = find_object(queue);                           \
        uint32_t numbered = 0;                                                      \
        for (uint32_t i = 0; i < count; i++)                                        \
            numbered += batches[i].buffer_count > 0;                                \
        bool is_last = gs_trigger_before_submit(device->instance_key, numbered);    \
        VkResult result = device->name(queue, count, batches, fence);               \
        gs_trigger_after_submit(is_last);                                           \
        return result;                                                              \
    }
DEFINE_SUBMIT(QueueSubmit, VkSubmitInfo, commandBufferCount)
DEFINE_SUBMIT(QueueSubmit2, VkSubmitInfo2, commandBufferInfoCount)
DEFINE_SUBMIT(QueueSubmit2KHR, VkSubmitInfo2, commandBufferInfoCount)

static VKAPI_ATTR VkResult VKAPI_CALL QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    const struct object *device = find_object(queue);
    gs_trigger_before_present(device->instance_key);
    VkResult result = device->QueuePresentKHR(queue, info);
    gs_trigger_after_present();
    return result;
}

#define RETURN_IF_NAMED(hook)          \
    if (strcmp(name, "vk" #hook) == 0) \
        return (PFN_vkVoidFunction)(hook);

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice device, const char *name)
{
    PFN_vkVoidFunction next = find_object(device)->GetDeviceProcAddr(device, name);
    if (!next)
        return NULL;
    DEVICE_HOOKS(RETURN_IF_NAMED)
    return next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetInstanceProcAddr(VkInstance instance,
                                                                    const char *name)
{
    INSTANCE_HOOKS(RETURN_IF_NAMED)
    RETURN_IF_NAMED(GetDeviceProcAddr)
    const struct object *object = instance ? find_object(instance) : NULL;
    return object ? object->GetInstanceProcAddr(instance, name) : NULL;
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
