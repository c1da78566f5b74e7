/* The simulated driver's submits and waits. One lock covers all queues. */
#include "tests/vulkan/driver/simulated.h"

#include <pthread.h>
#include <unistd.h>

/* Long enough for a misuse of pending work to show. */
#define UNASKED_DELAY_NS 20000000

struct semaphore_point {
    VkSemaphore semaphore;
    uint64_t value;
};

struct simulated_batch {
    struct simulated_batch *next;
    uint64_t submit_ticks;
    bool hangs;
    GS_ARRAY(struct semaphore_point) waits;
    GS_ARRAY(VkCommandBuffer) buffers;
    GS_ARRAY(struct semaphore_point) signals;
    VkFence fence;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t program_submits;
static bool is_lost;
static bool was_reset;
static GS_ARRAY(VkQueue) busy_queues;

static struct semaphore_point point_of(VkSemaphore semaphore, const uint64_t *values,
                                       uint32_t index)
{
    if (semaphore->is_timeline && !values)
        gs_driver_violation("vkQueueSubmit", "a timeline semaphore has no value");
    return (struct semaphore_point){semaphore,
                                    semaphore->is_timeline && values ? values[index] : 1};
}

static void free_batch(struct simulated_batch *batch)
{
    GS_ARRAY_FINISH(&batch->waits);
    GS_ARRAY_FINISH(&batch->buffers);
    GS_ARRAY_FINISH(&batch->signals);
    free(batch);
}

static void retire_oldest(VkQueue queue)
{
    struct simulated_batch *batch = queue->oldest_batch;
    queue->oldest_batch = batch->next;
    for (size_t i = 0; !batch->next && i < busy_queues.count; i++) {
        if (busy_queues.items[i] == queue)
            busy_queues.items[i] = busy_queues.items[--busy_queues.count];
    }
    GS_ARRAY_FOR_EACH (buffer, &batch->buffers)
        gs_sim_buffer_release(*buffer);
    if (batch->fence) {
        batch->fence->object.batch_uses--;
        batch->fence->signalled = !is_lost;
    }
    free_batch(batch);
}

static void lose(VkDevice device)
{
    is_lost = true;
    for (size_t i = 0; i < GS_COUNT_OF(device->queues); i++) {
        while (device->queues[i].oldest_batch)
            retire_oldest(&device->queues[i]);
    }
}

/* False if the queue is empty or blocked. */
static bool finish_oldest(VkQueue queue)
{
    struct simulated_batch *batch = queue->oldest_batch;
    if (batch && (was_reset || (batch->hangs && gs_sim_settings()->reset))) {
        was_reset = true;
        retire_oldest(queue);
        return true;
    }
    if (!batch || batch->hangs)
        return false;
    GS_ARRAY_FOR_EACH (wait, &batch->waits) {
        if (wait->semaphore->value < wait->value)
            return false;
    }
    GS_ARRAY_FOR_EACH (wait, &batch->waits) {
        if (!wait->semaphore->is_timeline)
            wait->semaphore->value = 0;
        batch->submit_ticks = gs_driver_ticks_at(gs_icd_boottime_ns());
    }
    gs_sim_run(queue, batch->buffers.items, batch->buffers.count, batch->submit_ticks + 1);
    /* Nobody may see work as finished before its last timestamp. */
    while (gs_icd_boottime_ns() <= gs_sim_ns_at(queue->free_at_ticks))
        sched_yield();
    GS_ARRAY_FOR_EACH (signal, &batch->signals)
        signal->semaphore->value = signal->value;
    retire_oldest(queue);
    return true;
}

/* A GPU runs its work whether or not anybody asks after it. */
static void *run_unasked(void *unused)
{
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = UNASKED_DELAY_NS / 4}, NULL);
        pthread_mutex_lock(&lock);
        uint64_t due_ns = gs_icd_boottime_ns() - UNASKED_DELAY_NS;
        for (size_t i = 0; i < busy_queues.count;) {
            VkQueue queue = busy_queues.items[i];
            i += gs_sim_ns_at(queue->oldest_batch->submit_ticks) > due_ns || !finish_oldest(queue);
        }
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void start_running(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_unasked, NULL) != 0)
        abort();
    pthread_detach(thread);
}

/* Over at once when `needed` of the fences, semaphores and idle queues that it names are there. */
struct wait {
    VkDevice device;
    uint32_t needed;
    uint32_t count;
    const VkFence *fences;
    const VkSemaphoreWaitInfo *semaphores;
    const struct VkQueue_T *queues;
    bool is_status_query;
};

static bool is_over(const struct wait *wait)
{
    uint32_t there = 0;
    for (uint32_t i = 0; i < wait->count; i++) {
        if (wait->fences)
            there += wait->fences[i]->signalled;
        else if (wait->semaphores)
            there += wait->semaphores->pSemaphores[i]->value >= wait->semaphores->pValues[i];
        else
            there += !wait->queues[i].oldest_batch;
    }
    return there >= wait->needed;
}

/* Finishes work only until the wait is over, so that the rest stays pending. */
static VkResult try_to_end(const struct wait *wait, bool has_timeout)
{
    bool progressed = true;
    bool hangs = false;
    while (progressed && !is_lost && !is_over(wait)) {
        progressed = false;
        for (size_t i = 0; i < GS_COUNT_OF(wait->device->queues) && !is_over(wait); i++) {
            VkQueue queue = &wait->device->queues[i];
            progressed |= finish_oldest(queue);
            hangs |= queue->oldest_batch && queue->oldest_batch->hangs;
        }
    }
    if (was_reset && gs_sim_settings()->reset == GS_SIM_RESET_TOLD_BY_WAIT &&
        !wait->is_status_query)
        return VK_ERROR_DEVICE_LOST;
    if (!is_lost && is_over(wait))
        return VK_SUCCESS;
    if (hangs && !has_timeout)
        lose(wait->device);
    return is_lost ? VK_ERROR_DEVICE_LOST : VK_TIMEOUT;
}

static VkResult wait_for(const struct wait *wait, uint64_t timeout_ns)
{
    uint64_t start_ns = gs_icd_boottime_ns();
    for (;;) {
        pthread_mutex_lock(&lock);
        VkResult result = try_to_end(wait, timeout_ns != UINT64_MAX);
        pthread_mutex_unlock(&lock);
        if (result != VK_TIMEOUT || gs_icd_boottime_ns() - start_ns >= timeout_ns)
            return result;
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences,
                                VkBool32 wait_all, uint64_t timeout_ns)
{
    return wait_for(&(struct wait){device, wait_all ? count : 1, count, .fences = fences},
                    timeout_ns);
}

static VkResult get_fence_status(VkDevice device, VkFence fence)
{
    VkResult result =
        wait_for(&(struct wait){device, 1, 1, .fences = &fence, .is_status_query = true}, 0);
    return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

static VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                                    uint64_t timeout_ns)
{
    uint32_t needed = info->flags & VK_SEMAPHORE_WAIT_ANY_BIT ? 1 : info->semaphoreCount;
    return wait_for(&(struct wait){device, needed, info->semaphoreCount, .semaphores = info},
                    timeout_ns);
}

static VkResult signal_semaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    info->semaphore->value = info->value;
    return VK_SUCCESS;
}

static VkResult wait_for_queue(VkQueue queue)
{
    return wait_for(&(struct wait){queue->device, 1, 1, .queues = queue}, UINT64_MAX);
}

static VkResult wait_for_device(VkDevice device)
{
    uint32_t count = GS_COUNT_OF(device->queues);
    return wait_for(&(struct wait){device, count, count, .queues = device->queues}, UINT64_MAX);
}

/* The batches of one call, in order. */
struct submission {
    struct simulated_batch *first;
    struct simulated_batch *last;
    bool has_program_work;
};

static struct simulated_batch *add_batch(struct submission *submission)
{
    struct simulated_batch *batch = gs_icd_need(calloc(1, sizeof *batch));
    batch->submit_ticks = gs_driver_ticks_at(gs_icd_boottime_ns());
    *(submission->last ? &submission->last->next : &submission->first) = batch;
    submission->last = batch;
    return batch;
}

static void add_buffer(struct submission *submission, VkCommandBuffer buffer, bool is_protected)
{
    if (is_protected != !!(buffer->pool->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT))
        gs_driver_violation("vkQueueSubmit", "protected and unprotected work are mixed");
    *GS_ICD_PUSH(&submission->last->buffers) = buffer;
    submission->has_program_work |= !buffer->object.is_layers || buffer->action_words.count > 0;
}

static VkResult enqueue(VkQueue queue, struct submission *submission, VkFence fence)
{
    if (fence && (fence->signalled || fence->object.batch_uses > 0))
        gs_driver_violation("vkQueueSubmit", "the fence is signalled or pending");
    if (!submission->first) {
        if (fence && fence->object.is_layers && gs_driver_fails("vkQueueSubmit"))
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        add_batch(submission);
    }
    submission->last->fence = fence;
    if (fence)
        fence->object.batch_uses++;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_running);
    pthread_mutex_lock(&lock);
    for (struct simulated_batch *batch = submission->first; batch; batch = batch->next) {
        GS_ARRAY_FOR_EACH (buffer, &batch->buffers)
            gs_sim_buffer_acquire(*buffer, queue);
    }
    if (!queue->oldest_batch)
        *GS_ICD_PUSH(&busy_queues) = queue;
    struct simulated_batch **end = &queue->oldest_batch;
    while (*end)
        end = &(*end)->next;
    *end = submission->first;
    uint64_t number = submission->has_program_work ? ++program_submits : UINT64_MAX;
    submission->first->hangs = number == gs_sim_settings()->hang_at;
    if (is_lost || (was_reset && submission->has_program_work) ||
        number == gs_sim_settings()->lose_at)
        lose(queue->device);
    VkResult result = is_lost ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
    pthread_mutex_unlock(&lock);
    while (number == gs_sim_settings()->block_at)
        pause();
    return result;
}

static void add_submit_info(struct submission *submission, const VkSubmitInfo *info)
{
    const VkTimelineSemaphoreSubmitInfo *timeline =
        gs_icd_find_structure(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    const VkProtectedSubmitInfo *protection =
        gs_icd_find_structure(info->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    const VkDeviceGroupSubmitInfo *group =
        gs_icd_find_structure(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    if (group && (group->commandBufferCount != info->commandBufferCount ||
                  group->waitSemaphoreCount != info->waitSemaphoreCount ||
                  group->signalSemaphoreCount != info->signalSemaphoreCount))
        gs_driver_violation("vkQueueSubmit", "the device masks don't match the batch");

    struct simulated_batch *batch = add_batch(submission);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++) {
        *GS_ICD_PUSH(&batch->waits) =
            point_of(info->pWaitSemaphores[i], timeline ? timeline->pWaitSemaphoreValues : NULL, i);
    }
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        if (group && group->pCommandBufferDeviceMasks[i] == 0)
            gs_driver_violation("vkQueueSubmit", "a command buffer runs on no device");
        add_buffer(submission, info->pCommandBuffers[i], protection && protection->protectedSubmit);
    }
    for (uint32_t i = 0; i < info->signalSemaphoreCount; i++) {
        *GS_ICD_PUSH(&batch->signals) = point_of(
            info->pSignalSemaphores[i], timeline ? timeline->pSignalSemaphoreValues : NULL, i);
    }
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    struct submission submission = {0};
    for (uint32_t i = 0; i < count; i++)
        add_submit_info(&submission, &infos[i]);
    return enqueue(queue, &submission, fence);
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    struct submission submission = {0};
    for (const VkSubmitInfo2 *info = infos; count > 0; info++, count--) {
        struct simulated_batch *batch = add_batch(&submission);
        for (uint32_t i = 0; i < info->waitSemaphoreInfoCount; i++) {
            const VkSemaphoreSubmitInfo *wait = &info->pWaitSemaphoreInfos[i];
            *GS_ICD_PUSH(&batch->waits) = point_of(wait->semaphore, &wait->value, 0);
        }
        for (uint32_t i = 0; i < info->commandBufferInfoCount; i++) {
            add_buffer(&submission, info->pCommandBufferInfos[i].commandBuffer,
                       info->flags & VK_SUBMIT_PROTECTED_BIT);
        }
        for (uint32_t i = 0; i < info->signalSemaphoreInfoCount; i++) {
            const VkSemaphoreSubmitInfo *signal = &info->pSignalSemaphoreInfos[i];
            *GS_ICD_PUSH(&batch->signals) = point_of(signal->semaphore, &signal->value, 0);
        }
    }
    return enqueue(queue, &submission, fence);
}

const struct gs_entry_point gs_sim_queue_entry_points[] = {
    GS_ENTRY_POINT(vkQueueSubmit, submit),
    GS_ENTRY_POINT(vkQueueSubmit2, submit2),
    GS_ENTRY_POINT(vkGetFenceStatus, get_fence_status),
    GS_ENTRY_POINT(vkWaitForFences, wait_for_fences),
    GS_ENTRY_POINT(vkWaitSemaphores, wait_for_semaphores),
    GS_ENTRY_POINT(vkSignalSemaphore, signal_semaphore),
    GS_ENTRY_POINT(vkQueueWaitIdle, wait_for_queue),
    GS_ENTRY_POINT(vkDeviceWaitIdle, wait_for_device),
    {0},
};
