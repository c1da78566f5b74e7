/* A Vulkan layer above RenderDoc's. It forwards every call, and starts and ends RenderDoc's capture
 * around the range that the command asks for. Any thread may call it, and it keeps errno.
 * A `void *instance` is an instance's dispatch key, by which RenderDoc knows it too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "base/map.h"
#include "base/os/library.h"
#include "base/os/thread.h"
#include "renderdoc/capture/app_api.h"
#include "renderdoc/capture/exchange.h"

/* It guards the capture. It is recursive, since RenderDoc or the driver may call exit() while we
 * hold it. */
static struct gs_mutex lock = GS_RECURSIVE_MUTEX_INIT;
static char folder[GS_PATH_SIZE / 2];
static struct gs_capture_exchange *_Atomic exchange;
static const struct gs_renderdoc_api *renderdoc; /* only with an exchange */
static uint64_t position;                        /* the frames or submits that have ended */
static void *captured_instance;                  /* while this process captures */
static atomic_int capturing_pid;

static const char *in_folder(const char *name, char path[GS_PATH_SIZE])
{
    snprintf(path, GS_PATH_SIZE, "%s/%s", folder, name);
    return path;
}

static struct gs_capture_exchange *map_exchange(void)
{
    const char *given = gs_trusted_variable(GS_CAPTURE_FOLDER_VARIABLE);
    if (!given || snprintf(folder, sizeof folder, "%s", given) >= (int)sizeof folder)
        return NULL;
    char path[GS_PATH_SIZE];
    struct gs_mapped_file file;
    gs_mapped_file_init(&file, in_folder(GS_CAPTURE_EXCHANGE_FILE, path), true);
    return (struct gs_capture_exchange *)file.bytes;
}

/* RenderDoc's library stays open, so that its API outlives the instance. */
static const struct gs_renderdoc_api *find_renderdoc(const VkLayerInstanceLink *link)
{
    for (; link; link = link->pNext) {
        const char *path = gs_library_path_at((void *)link->pfnNextGetInstanceProcAddr, NULL);
        struct gs_library *library =
            path ? gs_library_open(path, GS_LIBRARY_BIND_NOW | GS_LIBRARY_IF_LOADED) : NULL;
        if (!library)
            continue;
        gs_renderdoc_get_api *get_api =
            (gs_renderdoc_get_api *)gs_library_symbol(library, "RENDERDOC_GetAPI");
        void *api = NULL;
        if (get_api && get_api(GS_RENDERDOC_API_VERSION, &api) == 1)
            return api;
        gs_library_close(library);
    }
    return NULL;
}

static bool stop_waiting(enum gs_capture_state next)
{
    enum gs_capture_state expected = GS_CAPTURE_WAITING;
    return atomic_compare_exchange_strong(&exchange->state, &expected, next);
}

/* Looks for RenderDoc among the layers below, before an instance is made. */
static void attach(const VkLayerInstanceLink *below)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (!exchange)
        exchange = map_exchange();
    if (exchange && !renderdoc) {
        renderdoc = find_renderdoc(below);
        if (renderdoc) {
            renderdoc->SetFocusToggleKeys(NULL, 0);
            renderdoc->SetCaptureKeys(NULL, 0);
            renderdoc->MaskOverlayBits(0, 0);
        } else if (stop_waiting(GS_CAPTURE_NO_RENDERDOC)) {
            exchange->owner = (int)gs_process_id();
        }
    }
}

static bool rename_newest_capture(void)
{
    char written[GS_PATH_SIZE];
    char finished[GS_PATH_SIZE];
    uint32_t newest = renderdoc->GetNumCaptures() - 1;
    uint32_t size = 0;
    return renderdoc->GetCapture(newest, NULL, &size, NULL) && size <= sizeof written &&
           renderdoc->GetCapture(newest, written, NULL, NULL) &&
           rename(written, in_folder(GS_CAPTURE_FINISHED_FILE, finished)) == 0;
}

static bool is_capturing(void)
{
    return captured_instance && capturing_pid == (int)gs_process_id();
}

static bool write_capture(void)
{
    void *instance = captured_instance;
    captured_instance = NULL;
    /* The path is set only now, since the program may set a path of its own. */
    char stem[GS_PATH_SIZE];
    renderdoc->SetCaptureFilePathTemplate(in_folder("draft", stem));
    return renderdoc->EndFrameCapture(instance, NULL);
}

static void end_capture(void)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (is_capturing())
        exchange->state =
            write_capture() && rename_newest_capture() ? GS_CAPTURE_WRITTEN : GS_CAPTURE_FAILED;
}

/* The rest of the range may come on another device. */
static void abandon_capture(void)
{
    write_capture();
    exchange->has_other_work = true;
    exchange->state = GS_CAPTURE_WAITING;
}

static void end_at_exit(void)
{
    /* In a forked child, the lock may be held for ever. */
    if (capturing_pid == (int)gs_process_id())
        end_capture();
}

/* Starting at the first work, and not with the device, passes over devices that only probe. */
static void capture_work_of(void *instance)
{
    if (captured_instance == instance && is_capturing())
        return;
    if (!stop_waiting(GS_CAPTURE_STARTED)) {
        exchange->has_other_work = true;
        return;
    }
    exchange->owner = capturing_pid = (int)gs_process_id();
    captured_instance = instance;
    renderdoc->StartFrameCapture(instance, NULL);
    /* Registered this late, it runs before RenderDoc's and the driver's destructors. */
    if (exchange->range.unit == GS_CAPTURE_DEVICE)
        atexit(end_at_exit);
}

static bool counts(enum gs_capture_unit unit)
{
    return renderdoc && exchange->range.unit == unit;
}

static bool range_overlaps_next(uint64_t count)
{
    return position + count > exchange->range.first && position <= exchange->range.last;
}

/* Returns whether that went past the end of the range. */
static bool advance(uint64_t count)
{
    bool was_inside = position <= exchange->range.last;
    position += count;
    uint64_t reached = exchange->reached;
    while (reached < position &&
           !atomic_compare_exchange_weak(&exchange->reached, &reached, position))
        continue;
    return was_inside && position > exchange->range.last;
}

/* Returns whether the capture must end after it. */
static bool before_submit(void *instance, uint32_t batch_count)
{
    if (batch_count == 0)
        return false;
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (counts(GS_CAPTURE_DEVICE) || (counts(GS_CAPTURE_FRAMES) && range_overlaps_next(1)) ||
        (counts(GS_CAPTURE_SUBMITS) && range_overlaps_next(batch_count)))
        capture_work_of(instance);
    return counts(GS_CAPTURE_SUBMITS) && advance(batch_count);
}

static void before_present(void *instance)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (counts(GS_CAPTURE_FRAMES) && range_overlaps_next(1))
        capture_work_of(instance);
}

static void after_present(void)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (counts(GS_CAPTURE_FRAMES) && advance(1))
        end_capture();
}

static void before_destroy(void *instance)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (captured_instance == instance && is_capturing()) {
        if (counts(GS_CAPTURE_DEVICE))
            end_capture();
        else
            abandon_capture();
    }
}

#define INSTANCE_HOOKS(X) \
    X(CreateInstance) X(DestroyInstance) X(CreateDevice) X(GetInstanceProcAddr)
#define DEVICE_HOOKS(X)  \
    X(GetDeviceProcAddr) \
    X(DestroyDevice) X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(QueuePresentKHR)

/* An instance or a device, with the next layer's functions. */
struct object {
    void *instance_key;
    VkInstance instance;
#define MEMBER(name) PFN_vk##name name;
    INSTANCE_HOOKS(MEMBER)
    DEVICE_HOOKS(MEMBER)
#undef MEMBER
};

GS_STATIC_MAP(objects, 6);
static struct gs_mutex objects_lock = GS_MUTEX_INIT; /* Look-ups don't need it. */

/* An instance shares it with its physical devices, and a device with its queues. */
static void *key_of(const void *handle)
{
    return *(void *const *)handle;
}

static bool add_object(struct object *object, const void *handle)
{
    GS_LOCK_GUARD(&objects_lock);
    return gs_map_put(&objects, (uintptr_t)key_of(handle), object);
}

static struct object *find_object(const void *handle)
{
    return gs_map_get(&objects, (uintptr_t)key_of(handle));
}

static struct object *take_object(const void *handle)
{
    GS_LOCK_GUARD(&objects_lock);
    return handle ? gs_map_remove(&objects, (uintptr_t)key_of(handle)) : NULL;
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
    if (exchange)
        exchange->refusal = result;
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
    attach(chain->u.pLayerInfo);
    PFN_vkGetInstanceProcAddr get = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(info, allocator, instance);
    if (result != VK_SUCCESS)
        return refuse(object, result);
    object->instance = *instance;
    object->GetInstanceProcAddr = get;
    object->DestroyInstance = (PFN_vkDestroyInstance)get(*instance, "vkDestroyInstance");
    object->instance_key = key_of(*instance);
    if (add_object(object, *instance))
        return VK_SUCCESS;
    object->DestroyInstance(*instance, allocator);
    return refuse(object, VK_ERROR_OUT_OF_HOST_MEMORY);
}

static VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance instance,
                                                  const VkAllocationCallbacks *allocator)
{
    struct object *object = take_object(instance);
    if (!object)
        return;
    before_destroy(object->instance_key);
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
    object->instance_key = parent->instance_key;
    if (!add_object(object, *device)) {
        object->DestroyDevice(*device, allocator);
        return refuse(object, VK_ERROR_OUT_OF_HOST_MEMORY);
    }
    if (exchange)
        exchange->has_device = true;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice device,
                                                const VkAllocationCallbacks *allocator)
{
    struct object *object = take_object(device);
    if (!object)
        return;
    before_destroy(object->instance_key);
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
        bool is_last = before_submit(device->instance_key, numbered);               \
        VkResult result = device->name(queue, count, batches, fence);               \
        if (is_last)                                                                \
            end_capture();                                                          \
        return result;                                                              \
    }
DEFINE_SUBMIT(QueueSubmit, VkSubmitInfo, commandBufferCount)
DEFINE_SUBMIT(QueueSubmit2, VkSubmitInfo2, commandBufferInfoCount)
DEFINE_SUBMIT(QueueSubmit2KHR, VkSubmitInfo2, commandBufferInfoCount)

static VKAPI_ATTR VkResult VKAPI_CALL QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    const struct object *device = find_object(queue);
    before_present(device->instance_key);
    VkResult result = device->QueuePresentKHR(queue, info);
    after_present();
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
