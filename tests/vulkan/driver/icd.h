/* What the null and the simulated driver share: the loader's interface, and Vulkan's objects.
 * Each driver adds its own way to record and run commands, and defines the gs_driver_ names. */
#ifndef GPUSPAN_TESTS_VULKAN_DRIVER_ICD_H
#define GPUSPAN_TESTS_VULKAN_DRIVER_ICD_H

#define VK_NO_PROTOTYPES
#include <stdatomic.h>
#include <time.h>
#include <vulkan/vk_icd.h>

#include "base/array.h"

#define GS_MAX_FAMILIES 8
#define GS_MAX_QUEUES 4 /* in a family */
#define GS_MAX_GROUP_SIZE 2

struct gs_gpu {
    const char *name;
    uint32_t vendor_id;
    float period_ns;
    bool has_calibration;
    uint32_t group_size;
    uint32_t family_count;
    VkQueueFamilyProperties families[GS_MAX_FAMILIES];
};

/* The first member of every object. */
struct gs_object {
    VK_LOADER_DATA loader_data;
    bool is_layers;         /* made by gpuspan's layer for itself */
    atomic_uint batch_uses; /* by batches that have not finished */
};

struct VkDeviceMemory_T {
    struct gs_object object;
    uint8_t *bytes;
};

struct VkBuffer_T {
    struct gs_object object;
    VkDeviceSize size;
    VkDeviceMemory memory;
    VkDeviceSize memory_offset;
};

enum gs_query_state {
    GS_QUERY_NEVER_RESET,
    GS_QUERY_RESET,
    GS_QUERY_LANDING, /* written, but not yet available */
    GS_QUERY_WRITTEN,
};

struct gs_query {
    uint64_t ticks;
    enum gs_query_state state;
    uint16_t batch_uses;
    uint16_t queue_number; /* of those batches */
};

struct VkQueryPool_T {
    struct gs_object object;
    uint32_t count;
    struct gs_query queries[];
};

struct VkFence_T {
    struct gs_object object;
    atomic_bool signalled;
};

/* A binary semaphore is a timeline that goes between 0 and 1. */
struct VkSemaphore_T {
    struct gs_object object;
    bool is_timeline;
    _Atomic uint64_t value;
};

struct VkCommandPool_T {
    struct gs_object object;
    VkCommandPoolCreateFlags flags;
    uint32_t family;
    GS_ARRAY(VkCommandBuffer) buffers;
};

enum gs_command_kind {
    GS_COMMAND_TIMESTAMP,
    GS_COMMAND_TOP_TIMESTAMP,
    GS_COMMAND_RESET_QUERIES,
    GS_COMMAND_COPY_QUERIES,
    GS_COMMAND_SECONDARY,
    GS_COMMAND_BARRIER,
    GS_COMMAND_ACTION,
};

struct gs_query_range {
    VkQueryPool pool;
    uint32_t first;
    uint32_t count;
};

struct gs_query_copy {
    struct gs_query_range queries;
    VkBuffer buffer;
    VkDeviceSize offset;
    VkDeviceSize stride;
    VkQueryResultFlags flags;
};

struct gs_command {
    enum gs_command_kind kind;
    uint32_t detail_index; /* into the buffer's copies, or its action_words */
    union {
        struct gs_query_range queries;
        VkCommandBuffer secondary;
        const char *action_name;
    };
};

enum gs_buffer_state {
    GS_BUFFER_INITIAL,
    GS_BUFFER_RECORDING,
    GS_BUFFER_EXECUTABLE,
    GS_BUFFER_INVALID,
};

struct VkCommandBuffer_T {
    struct gs_object object;
    VkCommandPool pool;
    VkCommandBufferUsageFlags usage;
    enum gs_buffer_state state;
    bool in_render_pass;
    GS_ARRAY(struct gs_command) commands;
    GS_ARRAY(struct gs_query_copy) copies;
    GS_ARRAY(uint64_t) action_words; /* for each action, the number of arguments, then those */
};

struct VkQueue_T {
    struct gs_object object;
    VkDevice device;
    uint32_t family;
    uint32_t index;
    uint64_t free_at_ticks;
    struct simulated_batch *oldest_batch;
};

struct VkDevice_T {
    struct gs_object object;
    atomic_int live_objects;
    bool has_calibration;
    struct VkQueue_T queues[GS_MAX_FAMILIES * GS_MAX_QUEUES];
};

/* Tables end with a NULL name. */
struct gs_entry_point {
    const char *name;
    PFN_vkVoidFunction function;
};

/* The conditional makes the compiler check the function's type. */
#define GS_ENTRY_POINT(name, function)                                    \
    {                                                                     \
#name, (PFN_vkVoidFunction)(true ? (function) : (PFN_##name)NULL) \
    }
#define GS_UNCHECKED_ENTRY_POINT(name, function) \
    {                                            \
#name, (PFN_vkVoidFunction)(function)    \
    }

extern const struct gs_entry_point gs_object_entry_points[];
extern const struct gs_entry_point gs_command_entry_points[];

/* An item pushed on a GS_ARRAY. A test driver has no use for surviving a lack of memory. */
#define GS_ICD_PUSH(array) ((__typeof__((array)->items))gs_icd_need(GS_ARRAY_PUSH(array)))

static inline void *gs_icd_need(void *allocation)
{
    if (!allocation)
        abort();
    return allocation;
}

static inline uint64_t gs_icd_boottime_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Zeroed, and counted as live on `device`. NULL if the driver makes `call` fail. */
void *gs_object_create(VkDevice device, const char *call, bool is_layers, size_t size);
void gs_object_destroy(VkDevice device, const char *call, void *object);
/* Both sides of a layer's hook call from the layer's code, so a program marks the objects that it
 * makes through one by passing allocation callbacks. */
#define GS_CALLED_BY_LAYER(allocator) \
    (!(allocator) && gs_driver_is_layer_code(__builtin_return_address(0)))

const void *gs_icd_find_structure(const void *chain, VkStructureType type);
void gs_queries_reset(struct gs_query_range queries);
/* False if a query had no result. */
bool gs_queries_read(struct gs_query_range queries, void *out, VkDeviceSize stride,
                     VkQueryResultFlags flags);
void gs_queries_copy(const struct gs_query_copy *copy);

/* Looked up first, so they can replace shared ones. Any other vkCmd* does nothing. */
PFN_vkVoidFunction gs_driver_entry_point(const char *name);
PFN_vkVoidFunction gs_entry_point_find(const struct gs_entry_point *table, const char *name);
const struct gs_gpu *gs_driver_gpu(void);
uint64_t gs_driver_ticks_at(uint64_t boottime_ns);
bool gs_driver_is_layer_code(const void *address);
/* Whether a call that the layer made for itself runs out of memory. */
bool gs_driver_fails(const char *call);
/* Reports invalid use of Vulkan. */
void gs_driver_violation(const char *call, const char *problem);

#endif
