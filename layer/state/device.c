#include "layer/state/device.h"

/* A free slot's key is NULL, and a claimed slot's is the address of its table. */
typedef _Atomic(void *) slot_keys[GS_SLOT_COUNT];

static slot_keys instance_keys;
static slot_keys device_keys;
static struct gs_instance instances[GS_SLOT_COUNT];
static struct gs_device devices[GS_SLOT_COUNT];
static _Atomic(const struct gs_instance *) device_instances[GS_SLOT_COUNT];

/* Loaders give a device, its queues and its command buffers the same first word, and an instance
 * and its physical devices likewise. */
static void *key_of(const void *dispatchable)
{
    return dispatchable ? *(void *const *)dispatchable : NULL;
}

static size_t find_slot(slot_keys keys, const void *dispatchable)
{
    const void *key = key_of(dispatchable);
    size_t slot = key ? 0 : GS_SLOT_COUNT;
    while (slot < GS_SLOT_COUNT && atomic_load_explicit(&keys[slot], memory_order_acquire) != key)
        slot++;
    return slot;
}

static size_t claim_slot(slot_keys keys)
{
    size_t slot = 0;
    for (void *none = NULL; slot < GS_SLOT_COUNT; slot++, none = NULL)
        if (atomic_compare_exchange_strong(&keys[slot], &none, (void *)keys))
            break;
    return slot;
}

struct gs_instance *gs_instance_claim(void)
{
    size_t slot = claim_slot(instance_keys);
    return slot < GS_SLOT_COUNT ? &instances[slot] : NULL;
}

struct gs_device *gs_device_claim(void)
{
    size_t slot = claim_slot(device_keys);
    return slot < GS_SLOT_COUNT ? &devices[slot] : NULL;
}

void gs_instance_publish(struct gs_instance *instance, VkInstance handle)
{
    instance_keys[instance - instances] = key_of(handle);
}

void gs_device_publish(struct gs_device *device, const struct gs_instance *instance,
                       VkDevice handle)
{
    device_instances[device - devices] = handle ? instance : NULL;
    device_keys[device - devices] = key_of(handle);
}

struct gs_instance *gs_instance_of(const void *dispatchable)
{
    size_t slot = find_slot(instance_keys, dispatchable);
    return slot < GS_SLOT_COUNT ? &instances[slot] : NULL;
}

struct gs_device *gs_device_of(const void *dispatchable)
{
    size_t slot = find_slot(device_keys, dispatchable);
    return slot < GS_SLOT_COUNT ? &devices[slot] : NULL;
}

struct gs_device *gs_instance_any_device(const struct gs_instance *instance)
{
    for (size_t slot = 0; slot < GS_SLOT_COUNT; slot++)
        if (device_instances[slot] == instance)
            return &devices[slot];
    return NULL;
}

GS_IN_FORKED_CHILD(mark_inherited)
{
    for (size_t slot = 0; slot < GS_SLOT_COUNT; slot++) {
        if (device_keys[slot] && devices[slot].trace) {
            devices[slot].is_inherited = true;
            gs_mutex_init(&devices[slot].lock);
        }
    }
}

bool gs_device_put(struct gs_device *device, enum gs_object_kind kind, uint64_t key,
                   const void *value)
{
    GS_KEEP_ERRNO;
    gs_mutex_lock(&device->lock);
    bool is_known = gs_map_set(&device->objects[kind], key, value);
    gs_mutex_unlock(&device->lock);
    if (!is_known && value && kind != GS_OBJECT_COMMAND_POOL)
        gs_warn_of_no_room();
    return is_known;
}

void *gs_device_remove(struct gs_device *device, enum gs_object_kind kind, uint64_t key)
{
    GS_LOCK_GUARD(&device->lock);
    return gs_map_remove(&device->objects[kind], key);
}

static VkCommandBuffer allocate_commands(const struct gs_queue_family *family, VkCommandPool *pool)
{
    const struct gs_device *device = family->device;
    const VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = family->index,
    };
    if (!*pool &&
        device->next.CreateCommandPool(device->handle, &pool_info, NULL, pool) != VK_SUCCESS)
        *pool = VK_NULL_HANDLE;
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = *pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    if (!*pool ||
        device->next.AllocateCommandBuffers(device->handle, &info, &commands) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    /* The loader does this for the program's buffers, on their way out. */
    return device->set_loader_data(device->handle, commands) == VK_SUCCESS ? commands : NULL;
}

bool gs_begin_own_commands(const struct gs_queue_family *family, VkCommandPool *pool,
                           VkCommandBuffer *commands, VkCommandBufferUsageFlags usage)
{
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = usage};
    if (!*commands)
        *commands = allocate_commands(family, pool);
    return *commands && family->device->next.BeginCommandBuffer(*commands, &info) == VK_SUCCESS;
}
