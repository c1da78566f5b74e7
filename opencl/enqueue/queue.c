#include "opencl/enqueue/queue.h"

#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "opencl/collect/collect.h"
#include "writer/front_end/front_end.h"

/* Worth waking the collector for: the fewer events we hold, the less memory the driver does. */
#define WAKING_COUNT 4096

GS_STATIC_MAP(by_handle, 8);

static struct {
    struct gs_mutex lock;
    _Atomic(struct gs_cl_queue *) first;
    struct gs_cl_device *devices;
    unsigned count;
    atomic_bool is_collected;
} queues = {.lock = GS_MUTEX_INIT};

/* Kept, so that a leak checker does not blame the child for it. */
static void *volatile inherited[2];

GS_IN_FORKED_CHILD(drop)
{
    inherited[0] = queues.first;
    inherited[1] = queues.devices;
    gs_map_clear(&by_handle, NULL);
    memset(&queues, 0, sizeof queues);
    gs_mutex_init(&queues.lock);
}

struct gs_cl_queue *gs_cl_first_queue(void)
{
    return queues.first;
}

struct gs_cl_queue *gs_cl_queue_find(cl_command_queue handle)
{
    return gs_map_get(&by_handle, (uintptr_t)handle);
}

static struct gs_cl_queue *create(struct gs_trace *trace, struct gs_cl_device *device)
{
    struct gs_cl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    char name[1100];
    (void)snprintf(name, sizeof name, "OpenCL queue %u (%s)", queues.count++,
                   device->record.name ? device->record.name : "");
    const struct gs_track description = {
        .kind = GS_TRACK_QUEUE, .name = name, .api = "opencl", .timing = "event-profiling"};
    gs_mutex_init(&queue->lock);
    gs_mutex_init(&queue->collect_lock);
    queue->submit = GS_NONE;
    queue->timeline.trace = trace;
    queue->timeline.track = gs_writer->track(trace, &description);
    queue->timeline.device = device;
    queue->next = queues.first;
    queues.first = queue;
    return queue;
}

static bool is_spent(const struct gs_cl_queue *queue)
{
    return queue->references == 0 && queue->event_count == 0;
}

void gs_cl_queue_refresh(struct gs_cl_queue *queue, cl_command_queue handle)
{
    cl_command_queue_properties properties = 0;
    gs_cl_next.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                     NULL);
    queue->is_profiled = properties & CL_QUEUE_PROFILING_ENABLE;
    queue->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static struct gs_cl_queue *add(struct gs_trace *trace, cl_command_queue handle)
{
    cl_device_id device_handle;
    if (gs_cl_next.clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                         &device_handle, NULL) != CL_SUCCESS)
        return NULL;
    struct gs_cl_device *device = gs_cl_device_find(&queues.devices, trace, device_handle);
    if (!queues.is_collected)
        queues.is_collected = gs_cl_collect_start(trace);
    if (!device || !queues.is_collected)
        return NULL;

    struct gs_cl_queue *queue = queues.first;
    while (queue && !(is_spent(queue) && queue->timeline.device == device))
        queue = queue->next;
    if (!queue)
        queue = create(trace, device);
    if (!queue)
        return NULL;
    gs_cl_queue_refresh(queue, handle);
    gs_cl_queue_end_submit(queue);
    queue->references = 1;
    if (gs_map_put(&by_handle, (uintptr_t)handle, queue))
        return queue;
    queue->references = 0;
    return NULL;
}

static struct gs_cl_queue *find_or_add(cl_command_queue handle, bool is_new)
{
    struct gs_trace *trace = gs_session_trace();
    if (!trace || !handle)
        return NULL;
    GS_KEEP_ERRNO;
    gs_mutex_lock(&queues.lock);
    struct gs_cl_queue *stale = is_new ? gs_map_remove(&by_handle, (uintptr_t)handle) : NULL;
    if (stale)
        stale->references = 0;
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (!queue)
        queue = add(trace, handle);
    gs_mutex_unlock(&queues.lock);
    return queue;
}

void gs_cl_queue_adopt(cl_command_queue handle)
{
    find_or_add(handle, true);
}

struct gs_cl_queue *gs_cl_queue_of(cl_command_queue handle)
{
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    return queue ? queue : find_or_add(handle, false);
}

bool gs_cl_queue_push(struct gs_cl_queue *queue, struct gs_cl_command *command)
{
    struct gs_trace *trace = queue->timeline.trace;
    gs_mutex_lock(&queue->lock);
    struct gs_cl_command *added = GS_ARRAY_PUSH(&queue->enqueued);
    if (added) {
        if (queue->submit == GS_NONE) {
            queue->submit = gs_writer->number_submits(trace, 1);
            queue->ordinal = 0;
        }
        command->submit = queue->submit;
        command->ordinal = queue->ordinal++;
        command->serial = queue->serial++;
        *added = *command;
        queue->event_count++;
    }
    if (command->is_blocking || queue->ordinal == UINT32_MAX)
        queue->submit = GS_NONE;
    bool is_piling_up = queue->enqueued.count == WAKING_COUNT;
    gs_mutex_unlock(&queue->lock);
    if (is_piling_up)
        gs_writer->wake(trace);
    return added != NULL;
}

uint64_t gs_cl_queue_end_submit(struct gs_cl_queue *queue)
{
    gs_mutex_lock(&queue->lock);
    queue->submit = GS_NONE;
    uint64_t serial = queue->serial;
    gs_mutex_unlock(&queue->lock);
    return serial;
}

cl_int CL_API_CALL gs_cl_hook_RetainCommandQueue(cl_command_queue handle)
{
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (queue)
        queue->references++;
    return gs_cl_next.clRetainCommandQueue(handle);
}

/* Under the list's lock. True if the source must now be removed. */
static bool end_collection_if_idle(void)
{
    for (const struct gs_cl_queue *queue = queues.first; queue; queue = queue->next)
        if (!is_spent(queue))
            return false;
    return atomic_exchange(&queues.is_collected, false);
}

bool gs_cl_queues_end_collection(void)
{
    /* Its holder may be waiting for this very poll. */
    if (!gs_mutex_try_lock(&queues.lock))
        return false;
    bool has_ended = end_collection_if_idle();
    gs_mutex_unlock(&queues.lock);
    return has_ended;
}

bool gs_cl_queues_are_collected(void)
{
    return queues.is_collected;
}

/* This may be an event's callback, in which some drivers can't be asked about that event. So events
 * that we still hold, and that keep the queue and its context alive, are left to the collector. */
static void let_go(struct gs_cl_queue *queue, cl_command_queue handle)
{
    GS_KEEP_ERRNO;
    gs_mutex_lock(&queues.lock);
    gs_map_remove(&by_handle, (uintptr_t)handle);
    queue->references = 0;
    if (end_collection_if_idle())
        gs_cl_collect_stop();
    else if (queue->event_count)
        gs_writer->wake(queue->timeline.trace);
    gs_mutex_unlock(&queues.lock);
}

cl_int CL_API_CALL gs_cl_hook_ReleaseCommandQueue(cl_command_queue handle)
{
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    /* It must not look spent, and be reused, before it is off the map. */
    unsigned references = queue ? queue->references : 0;
    while (references > 1 &&
           !atomic_compare_exchange_weak(&queue->references, &references, references - 1))
        continue;
    if (references == 1)
        let_go(queue, handle);
    return gs_cl_next.clReleaseCommandQueue(handle);
}
