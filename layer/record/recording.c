#include "layer/record/recording.h"

/* Spares keep their arrays, so that a frame's recording need not grow and fault them in again. */
#define MAX_SPARE_BYTES (16 << 20)

static size_t size_of(const struct gs_recording *recording)
{
    return sizeof *recording + recording->ops.capacity * sizeof(struct gs_op) +
           recording->children.capacity * sizeof(void *) + recording->texts.capacity;
}

struct gs_recording *gs_recording_create(struct gs_device *device, struct gs_query_arena *arena)
{
    gs_mutex_lock(&device->lock);
    struct gs_recording *recording = device->spare_recordings;
    if (recording) {
        device->spare_recordings = recording->next;
        device->spare_recording_bytes -= size_of(recording);
    }
    gs_mutex_unlock(&device->lock);

    if (!recording)
        recording = calloc(1, sizeof *recording);
    if (!recording)
        return NULL;
    recording->device = device;
    recording->arena = arena;
    atomic_store_explicit(&recording->references, 1, memory_order_relaxed);
    return recording;
}

static void set_stray_owner(struct gs_recording *recording, VkCommandBuffer owner)
{
    struct gs_device *device = recording->device;
    gs_mutex_lock(&device->lock);
    if (owner && !recording->stray_owner) {
        recording->next = device->strays;
        device->strays = recording;
    } else if (!owner && device->strays == recording) {
        device->strays = recording->next;
    } else if (!owner) {
        for (struct gs_recording *before = device->strays; before; before = before->next)
            if (before->next == recording)
                before->next = recording->next;
    }
    recording->stray_owner = owner;
    gs_mutex_unlock(&device->lock);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its command buffers
static void empty(struct gs_recording *recording)
{
    if (recording->stray_owner)
        set_stray_owner(recording, VK_NULL_HANDLE);
    GS_ARRAY_FOR_EACH (child, &recording->children)
        gs_recording_release(*child);
    recording->children.count = 0;
    recording->ops.count = 0;
    gs_bytes_rewind(&recording->texts, 0);
    recording->action_count = 0;
    recording->has_timed_child = false;
    recording->has_labels = false;
    atomic_store_explicit(&recording->has_new_shaders, false, memory_order_relaxed);
    recording->work_start = (struct gs_work_start){0};
}

static void destroy(struct gs_recording *recording)
{
    GS_ARRAY_FINISH(&recording->ops);
    GS_ARRAY_FINISH(&recording->children);
    gs_bytes_finish(&recording->texts);
    free(recording);
}

// NOLINTNEXTLINE(misc-no-recursion)
void gs_recording_release(struct gs_recording *recording)
{
    if (!recording ||
        atomic_fetch_sub_explicit(&recording->references, 1, memory_order_acq_rel) > 1)
        return;
    empty(recording);
    gs_query_list_release(&recording->queries, recording->arena);

    struct gs_device *device = recording->device;
    gs_mutex_lock(&device->lock);
    bool is_spare = device->spare_recording_bytes + size_of(recording) <= MAX_SPARE_BYTES;
    if (is_spare) {
        device->spare_recording_bytes += size_of(recording);
        recording->next = device->spare_recordings;
        device->spare_recordings = recording;
    }
    gs_mutex_unlock(&device->lock);
    if (!is_spare)
        destroy(recording);
}

bool gs_recording_restart(struct gs_recording *recording)
{
    if (atomic_load_explicit(&recording->references, memory_order_acquire) > 1)
        return false;
    empty(recording);
    gs_query_list_release(&recording->queries, recording->arena);
    return true;
}

void gs_recordings_finish(struct gs_device *device)
{
    while (device->spare_recordings) {
        struct gs_recording *recording = device->spare_recordings;
        device->spare_recordings = recording->next;
        destroy(recording);
    }
}

bool gs_recording_adopt(struct gs_recording *parent, VkCommandBuffer owner,
                        struct gs_recording *child)
{
    bool is_timed = gs_recording_has_queries(child);
    if (!parent || !GS_ARRAY_RESERVE(&parent->children, 1) || !GS_ARRAY_RESERVE(&parent->ops, 1)) {
        if (is_timed)
            set_stray_owner(child, owner);
        return false;
    }
    if (child->stray_owner)
        set_stray_owner(child, VK_NULL_HANDLE);
    parent->children.items[parent->children.count++] = gs_recording_retain(child);
    parent->ops.items[parent->ops.count++] = (struct gs_op){.kind = GS_OP_EXECUTE};
    parent->action_count += child->action_count;
    parent->has_timed_child |= is_timed;
    parent->has_labels |= child->has_labels;
    if (child->has_new_shaders)
        parent->has_new_shaders = true;
    uint64_t start_ns = child->work_start.time_ns;
    if (start_ns && (!parent->work_start.time_ns || start_ns < parent->work_start.time_ns))
        parent->work_start = child->work_start;
    return true;
}

static const struct gs_recording *nth_stray(struct gs_device *device, VkCommandBuffer owner,
                                            size_t n)
{
    gs_mutex_lock(&device->lock);
    const struct gs_recording *stray = device->strays;
    while (stray && (stray->stray_owner != owner || n-- > 0))
        stray = stray->next;
    gs_mutex_unlock(&device->lock);
    return stray;
}

void gs_recordings_visit_strays(struct gs_device *device, VkCommandBuffer owner,
                                void (*visit)(void *context, const struct gs_recording *stray),
                                void *context)
{
    const struct gs_recording *stray;
    for (size_t n = 0; device->strays && (stray = nth_stray(device, owner, n)); n++)
        visit(context, stray);
}
