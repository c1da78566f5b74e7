#ifndef GPUSPAN_LAYER_DEVICE_H
#define GPUSPAN_LAYER_DEVICE_H

#include "base/map.h"
#include "layer/collect/gpu_clock.h"
#include "layer/instance.h"
#include "layer/record/forecast.h"
#include "layer/record/queries.h"
#include "writer/front_end/front_end.h"

struct gs_queue;
struct gs_recording;

struct gs_family {
    uint32_t valid_bits;
    uint32_t queue_count; /* that the program created */
    enum gs_loss loss;    /* why nothing in it can be timed */
    struct gs_query_arena queries;
};

/* The program's objects, by handle. */
enum gs_object_kind {
    GS_OBJECT_COMMAND_POOL,
    GS_OBJECT_RENDER_PASS,
    GS_OBJECT_MODULE,
    GS_OBJECT_IDENTIFIER,    /* a module, by the hash of its identifier */
    GS_OBJECT_SHADER_BINARY, /* a shader object, by the hash of its binary */
    GS_OBJECT_SHADER,
    GS_OBJECT_PIPELINE,
    GS_OBJECT_DEFERRED_PIPELINES,
    GS_OBJECT_FIRST_CALL, /* by the shader; first_calls.c has the values */
    GS_OBJECT_KIND_COUNT,
};

/* What the trace says of a device. */
struct gs_device_facts {
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
    float period_ns;
    struct gs_device_record record;
};

struct gs_device {
    struct gs_dispatch next;
    VkDevice handle;
    /* NULL for a device that is not traced, of which nothing below is set. */
    struct gs_trace *trace;
    const struct gs_options *options;
    PFN_vkSetDeviceLoaderData set_loader_data;
    PFN_vkGetCalibratedTimestampsEXT get_calibrated_timestamps; /* may be NULL */
    const char *hidden_function; /* of the extension that we enabled, if the program did not */
    uint32_t number;
    bool is_software;
    bool isolates;
    bool is_inherited; /* through fork */
    struct gs_device_facts facts;
    VkPhysicalDeviceMemoryProperties memory;

    struct gs_family *families;
    uint32_t family_count;
    struct gs_queue *queues;
    uint32_t queue_count;
    struct gs_map objects[GS_OBJECT_KIND_COUNT];

    /* For changes to `objects`, and for the two lists. Never held across a call to the driver. */
    struct gs_mutex lock;
    struct gs_recording *spare_recordings;
    size_t spare_recording_bytes;
    _Atomic(struct gs_recording *) strays;

    struct gs_mutex deferred_lock;
    struct gs_forecast forecast;

    struct gs_work_source source;
    struct gs_mutex collect_lock;
    struct gs_calibration calibration;
    atomic_bool is_lost;
    bool is_loss_said;
};

VKAPI_ATTR VkResult VKAPI_CALL gs_create_device(VkPhysicalDevice physical_device,
                                                const VkDeviceCreateInfo *info,
                                                const VkAllocationCallbacks *allocator,
                                                VkDevice *handle);

/* Lets go of the devices that a program leaves alive when it destroys their instance. */
void gs_devices_forget(const struct gs_instance *instance);

/* By a device, or one of its queues or command buffers. */
struct gs_device *gs_device_of(const void *dispatchable);

#define GS_HANDLE_KEY(handle) ((uint64_t)(handle))

/* A NULL value, or a lack of memory, leaves the handle unknown, and gives false. */
bool gs_device_put(struct gs_device *device, enum gs_object_kind kind, uint64_t key,
                   const void *value);
void *gs_device_remove(struct gs_device *device, enum gs_object_kind kind, uint64_t key);

static inline void *gs_device_get(const struct gs_device *device, enum gs_object_kind kind,
                                  uint64_t key)
{
    return gs_map_get(&device->objects[kind], key);
}

#endif
