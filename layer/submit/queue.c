#include "layer/submit/queue.h"

#include <stdio.h>

/* A backlog of 256 submissions, or of 32,768 actions, is worth waking the collector for: the less
 * piles up, the less memory it takes. */
#define SUBMISSION_WEIGHT 256
#define WAKING_WEIGHT 65536

bool gs_queues_init(struct gs_device *device, const VkDeviceCreateInfo *info)
{
    size_t count = 0;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        count += info->pQueueCreateInfos[i].queueCount;
    device->queues = calloc(count + 1, sizeof *device->queues);
    if (!device->queues)
        return false;

    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *group = &info->pQueueCreateInfos[i];
        if (group->queueFamilyIndex >= device->family_count)
            continue;
        for (uint32_t index = 0; index < group->queueCount; index++) {
            struct gs_queue *queue = &device->queues[device->queue_count++];
            queue->device = queue->timeline.device = device;
            queue->family_index = group->queueFamilyIndex;
            queue->index = index;
            queue->flags = group->flags;
            queue->family = &device->families[group->queueFamilyIndex];
            queue->family->queue_count++;
            /* Segments of different queues never have the same number. */
            queue->segment_count = (uint64_t)device->queue_count << 48;
            queue->timeline.frame = queue->timeline.submit = GS_NONE;
            gs_gpu_clock_init(&queue->timeline.clock, device->facts.period_ns,
                              queue->family->valid_bits);
            gs_mutex_init(&queue->submit_lock);
            gs_mutex_init(&queue->exchange_lock);
        }
    }
    return true;
}

static void empty(struct gs_queue *queue, struct gs_submission *submission)
{
    GS_ARRAY_FOR_EACH (execution, &submission->executions)
        gs_recording_release(execution->recording);
    submission->executions.count = 0;
    submission->batches.count = 0;
    submission->segments.count = 0;
    submission->ranges.count = 0;
    gs_query_list_release(&submission->queries, &queue->family->queries);
    gs_results_give_back(&submission->results);
    submission->suspected_ns = 0;
    submission->uses_gpu = false;
    submission->is_label = false;
}

static void destroy_submissions(struct gs_queue *queue, struct gs_submission_list list)
{
    const struct gs_device *device = queue->device;
    for (struct gs_submission *submission; (submission = gs_submissions_pop(&list));) {
        empty(queue, submission);
        if (submission->fence)
            device->next.DestroyFence(device->handle, submission->fence, NULL);
        GS_ARRAY_FINISH(&submission->executions);
        GS_ARRAY_FINISH(&submission->batches);
        GS_ARRAY_FINISH(&submission->segments);
        GS_ARRAY_FINISH(&submission->ranges);
        GS_ARRAY_FINISH(&submission->commands);
        gs_bytes_finish(&submission->label);
        free(submission);
    }
}

void gs_queues_finish(struct gs_device *device)
{
    for (uint32_t i = 0; i < device->queue_count; i++) {
        struct gs_queue *queue = &device->queues[i];
        destroy_submissions(queue, queue->abandoned);
        destroy_submissions(queue, queue->retired);
        destroy_submissions(queue, (struct gs_submission_list){.first = queue->spare});
        if (queue->command_pool)
            device->next.DestroyCommandPool(device->handle, queue->command_pool, NULL);
        gs_result_memory_finish(&queue->result_memory, device);
        gs_splice_room_finish(&queue->splice_room);
        gs_timeline_finish(&queue->timeline);
    }
    free(device->queues);
    device->queue_count = 0;
}

struct gs_queue *gs_queue_of(const struct gs_device *device, VkQueue handle)
{
    for (uint32_t i = 0; !device->is_inherited && i < device->queue_count; i++)
        if (atomic_load_explicit(&device->queues[i].handle, memory_order_acquire) == handle)
            return &device->queues[i];
    return NULL;
}

static void name_track(struct gs_queue *queue)
{
    const struct gs_device *device = queue->device;
    char name[sizeof device->facts.name + 64];
    (void)snprintf(name, sizeof name, "GPU %u queue %u.%u%s (%s)", device->number,
                   queue->family_index, queue->index,
                   queue->flags & VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT ? " protected" : "",
                   device->facts.name);
    const struct gs_track description = {
        .kind = GS_TRACK_QUEUE, .name = name, .api = "vulkan", .timing = "timestamp-query"};
    queue->timeline.track = gs_writer->track(device->trace, &description);
}

static void adopt(struct gs_device *device, uint32_t family_index, uint32_t index,
                  VkDeviceQueueCreateFlags flags, VkQueue handle)
{
    for (uint32_t i = 0; handle && !device->is_inherited && i < device->queue_count; i++) {
        struct gs_queue *queue = &device->queues[i];
        if (queue->family_index != family_index || queue->index != index || queue->flags != flags)
            continue;
        gs_mutex_lock(&device->lock);
        if (!queue->handle)
            name_track(queue);
        queue->handle = handle;
        gs_mutex_unlock(&device->lock);
    }
}

VKAPI_ATTR void VKAPI_CALL gs_hook_GetDeviceQueue(VkDevice handle, uint32_t family_index,
                                                  uint32_t index, VkQueue *queue)
{
    struct gs_device *device = gs_device_of(handle);
    device->next.GetDeviceQueue(handle, family_index, index, queue);
    adopt(device, family_index, index, 0, *queue);
}

VKAPI_ATTR void VKAPI_CALL gs_hook_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info,
                                                   VkQueue *queue)
{
    struct gs_device *device = gs_device_of(handle);
    device->next.GetDeviceQueue2(handle, info, queue);
    adopt(device, info->queueFamilyIndex, info->queueIndex, info->flags, *queue);
}

void gs_queue_rename(struct gs_queue *queue, const char *name)
{
    const struct gs_event rename = {
        .kind = GS_EVENT_TRACK_NAME,
        .track = queue->timeline.track,
        .name = name ? name : queue->timeline.track->name,
        .start_ns = gs_now_ns(),
    };
    gs_writer->write_nonblocking(queue->device->trace, &rename);
}

/* The collector's core has touched a spare last, so fetch it a submit ahead. */
static void prefetch(const struct gs_submission *spare)
{
    if (!spare)
        return;
    __builtin_prefetch(spare->batches.items, 1);
    __builtin_prefetch(spare->executions.items, 1);
    __builtin_prefetch(spare->segments.items, 1);
    __builtin_prefetch(spare->ranges.items, 1);
    __builtin_prefetch(spare->commands.items);
    gs_prefetch(spare->next, sizeof *spare);
}

struct gs_submission *gs_queue_new_submission(struct gs_queue *queue)
{
    if (!queue->spare) {
        gs_mutex_lock(&queue->exchange_lock);
        queue->spare = queue->retired.first;
        queue->retired = (struct gs_submission_list){0};
        gs_mutex_unlock(&queue->exchange_lock);
    }
    struct gs_submission *submission = queue->spare;
    if (submission) {
        queue->spare = submission->next;
        prefetch(queue->spare);
    } else if (queue->submission_count < GS_MAX_SUBMISSIONS) {
        submission = calloc(1, sizeof *submission);
        queue->submission_count += submission != NULL;
    }
    return submission;
}

void gs_queue_discard(struct gs_queue *queue, struct gs_submission *submission)
{
    empty(queue, submission);
    submission->next = queue->spare;
    queue->spare = submission;
}

void gs_queue_enqueue(struct gs_queue *queue, struct gs_submission *submission)
{
    size_t weight = SUBMISSION_WEIGHT + submission->results.count;

    gs_mutex_lock(&queue->exchange_lock);
    gs_submissions_push(&queue->submitted, submission);
    size_t before = queue->submitted_weight;
    queue->submitted_weight += weight;
    gs_mutex_unlock(&queue->exchange_lock);

    if (before < WAKING_WEIGHT && before + weight >= WAKING_WEIGHT)
        gs_writer->wake(queue->device->trace);
}

void gs_queue_receive(struct gs_queue *queue)
{
    gs_mutex_lock(&queue->exchange_lock);
    gs_submissions_move(&queue->pending, &queue->submitted);
    queue->submitted_weight = 0;
    gs_mutex_unlock(&queue->exchange_lock);
}

void gs_queue_retire(struct gs_queue *queue, struct gs_submission *submission,
                     struct gs_submission_list *done)
{
    empty(queue, submission);
    gs_submissions_push(done, submission);
}

void gs_queue_return(struct gs_queue *queue, struct gs_submission_list *done)
{
    if (!done->first)
        return;
    gs_mutex_lock(&queue->exchange_lock);
    gs_submissions_move(&queue->retired, done);
    gs_mutex_unlock(&queue->exchange_lock);
}
