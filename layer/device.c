#include "layer/device.h"

#include <string.h>

#include "base/hash.h"
#include "base/intern.h"
#include "layer/blind_spots.h"
#include "layer/collect/collect.h"
#include "layer/physical_device.h"
#include "layer/record/command_buffer.h"
#include "layer/slots.h"
#include "layer/submit/queue.h"

static struct gs_slots slots;
static struct gs_device devices[GS_SLOT_COUNT];
static _Atomic(const struct gs_instance *) slot_instances[GS_SLOT_COUNT];

struct gs_device *gs_device_of(const void *dispatchable)
{
    size_t slot = gs_slots_find(&slots, gs_dispatch_key(dispatchable));
    return slot == GS_NO_SLOT ? NULL : &devices[slot];
}

GS_IN_FORKED_CHILD(disown)
{
    for (size_t slot = 0; slot < GS_SLOT_COUNT; slot++) {
        if (slots.keys[slot] && devices[slot].trace) {
            devices[slot].is_inherited = true;
            gs_mutex_init(&devices[slot].lock);
        }
    }
}

bool gs_device_put(struct gs_device *device, enum gs_object_kind kind, uint64_t key,
                   const void *value)
{
    gs_mutex_lock(&device->lock);
    bool is_known = gs_map_set(&device->objects[kind], key, value);
    gs_mutex_unlock(&device->lock);
    if (!is_known && value && kind != GS_OBJECT_COMMAND_POOL)
        gs_warn_of_no_room();
    return is_known;
}

void *gs_device_remove(struct gs_device *device, enum gs_object_kind kind, uint64_t key)
{
    gs_mutex_lock(&device->lock);
    void *value = gs_map_remove(&device->objects[kind], key);
    gs_mutex_unlock(&device->lock);
    return value;
}

/* By number: which GPU has it, and in the lowest bit whether that device is alive. */
static _Atomic uint64_t number_owners[GS_SLOT_COUNT];

/* A device takes the number, and so the tracks, of an earlier one on the same GPU. */
static void take_number(struct gs_device *device)
{
    uint64_t gpu = (gs_hash(device->facts.name, strlen(device->facts.name)) | 2) & ~UINT64_C(1);
    for (device->number = 0; device->number < GS_SLOT_COUNT - 1; device->number++) {
        uint64_t owner = number_owners[device->number];
        if ((owner == 0 || owner == gpu) &&
            atomic_compare_exchange_strong(&number_owners[device->number], &owner, gpu | 1))
            break;
    }
}

static void release_state(struct gs_device *device)
{
    gs_map_clear(&device->objects[GS_OBJECT_COMMAND_POOL], gs_command_pool_destroy);
    gs_map_clear(&device->objects[GS_OBJECT_DEFERRED_PIPELINES], free);
    gs_queues_finish(device);
    gs_recordings_finish(device);
    for (size_t kind = 0; kind < GS_OBJECT_KIND_COUNT; kind++)
        gs_map_finish(&device->objects[kind], NULL);
    for (uint32_t i = 0; i < device->family_count; i++)
        gs_query_arena_finish(&device->families[i].queries);
    free(device->families);
    device->trace = NULL;
}

static bool create_state(struct gs_device *device, const struct gs_physical_device *physical,
                         const VkDeviceCreateInfo *info)
{
    static const unsigned bucket_bits[GS_OBJECT_KIND_COUNT] = {
        [GS_OBJECT_COMMAND_POOL] = 8,   [GS_OBJECT_RENDER_PASS] = 10,
        [GS_OBJECT_MODULE] = 13,        [GS_OBJECT_IDENTIFIER] = 12,
        [GS_OBJECT_SHADER_BINARY] = 10, [GS_OBJECT_SHADER] = 12,
        [GS_OBJECT_PIPELINE] = 14,      [GS_OBJECT_DEFERRED_PIPELINES] = 4,
        [GS_OBJECT_FIRST_CALL] = 13,
    };
    gs_mutex_init(&device->lock);
    gs_mutex_init(&device->deferred_lock);
    for (size_t kind = 0; kind < GS_OBJECT_KIND_COUNT; kind++)
        if (!gs_map_init(&device->objects[kind], bucket_bits[kind]))
            return false;
    if (!gs_physical_device_describe(physical, info, device) || !gs_queues_init(device, info))
        return false;
    take_number(device);
    return true;
}

static void start_tracing(struct gs_device *device, const struct gs_physical_device *physical,
                          const VkDeviceCreateInfo *info)
{
    const VkLayerDeviceCreateInfo *callback = gs_find_loader_info(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
    device->set_loader_data = callback ? callback->u.pfnSetDeviceLoaderData : NULL;
    device->options = gs_writer->options(device->trace);
    if (physical->calibration)
        device->get_calibrated_timestamps =
            (PFN_vkGetCalibratedTimestampsEXT)device->next.GetDeviceProcAddr(
                device->handle, physical->calibration->function);

    if (device->set_loader_data && create_state(device, physical, info) &&
        gs_collect_start(device)) {
        gs_warn_of_old_headers(device->trace, info);
        return;
    }
    gs_notice(device->trace, "a Vulkan device is not traced: memory or threads ran out");
    gs_writer->flush_blocking(device->trace);
    release_state(device);
}

static VkResult create_below(struct gs_device *device, struct gs_physical_device *physical,
                             PFN_vkCreateDevice create, VkDeviceCreateInfo info,
                             const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const char **names = NULL;
    if (physical->calibration &&
        !gs_names_contain(info.ppEnabledExtensionNames, info.enabledExtensionCount,
                          physical->calibration->name)) {
        names = gs_names_with(info.ppEnabledExtensionNames, info.enabledExtensionCount,
                              physical->calibration->name);
        if (names) {
            info.ppEnabledExtensionNames = names;
            info.enabledExtensionCount++;
            device->hidden_function = physical->calibration->function;
        } else {
            physical->calibration = NULL;
        }
    }
    VkResult result = create(physical->handle, &info, allocator, handle);
    free(names);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL gs_create_device(VkPhysicalDevice physical_device,
                                                const VkDeviceCreateInfo *info,
                                                const VkAllocationCallbacks *allocator,
                                                VkDevice *handle)
{
    GS_KEEP_ERRNO;
    const struct gs_instance *instance = gs_instance_of(physical_device);
    VkLayerDeviceCreateInfo *loader = gs_find_loader_info(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
    size_t slot = instance && loader ? gs_slots_claim(&slots) : GS_NO_SLOT;
    if (slot == GS_NO_SLOT)
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink link = *loader->u.pLayerInfo;
    loader->u.pLayerInfo = link.pNext;

    struct gs_device *device = &devices[slot];
    *device = (struct gs_device){.trace = gs_session_open()};
    struct gs_physical_device physical = {.handle = physical_device};
    if (device->trace)
        gs_physical_device_init(&physical, instance, physical_device, info);

    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link.pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    VkResult result = create_below(device, &physical, create, *info, allocator, handle);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        slot_instances[slot] = instance;
        gs_dispatch_init(&device->next, *handle, link.pfnNextGetDeviceProcAddr, instance->handle,
                         link.pfnNextGetInstanceProcAddr);
        if (device->trace)
            start_tracing(device, &physical, info);
    }
    gs_slots_set(&slots, slot, result == VK_SUCCESS ? gs_dispatch_key(*handle) : NULL);
    return result;
}

static void forget(struct gs_device *device)
{
    GS_KEEP_ERRNO;
    if (device->trace && !device->is_inherited) {
        gs_collect_stop(device);
        number_owners[device->number] &= ~UINT64_C(1);
        release_state(device);
    }
    size_t slot = (size_t)(device - devices);
    slot_instances[slot] = NULL;
    gs_slots_set(&slots, slot, NULL);
}

void gs_devices_forget(const struct gs_instance *instance)
{
    for (size_t slot = 0; slot < GS_SLOT_COUNT; slot++)
        if (slot_instances[slot] == instance)
            forget(&devices[slot]);
}

VKAPI_ATTR void VKAPI_CALL gs_hook_DestroyDevice(VkDevice handle,
                                                 const VkAllocationCallbacks *allocator)
{
    struct gs_device *device = handle ? gs_device_of(handle) : NULL;
    if (!device)
        return;
    PFN_vkDestroyDevice destroy = device->next.DestroyDevice;
    forget(device);
    destroy(handle, allocator);
}
