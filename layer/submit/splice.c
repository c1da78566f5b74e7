#include "layer/submit/splice.h"

#include "layer/submit/bracket.h"
#include "layer/submit/plan.h"
#include "layer/submit/submit_chain.h"

struct splice {
    struct gs_queue *queue;
    const struct gs_submit_call *call;
    struct gs_submission *submission;
    struct gs_splice_room *room;
    size_t bracket_count;
};

void gs_splice_room_finish(struct gs_splice_room *room)
{
    gs_bytes_finish(&room->batches);
    gs_bytes_finish(&room->buffers);
    gs_bytes_finish(&room->chains);
}

static bool prepare_fence(const struct gs_device *device, struct gs_submission *submission)
{
    if (submission->is_fenced &&
        device->next.ResetFences(device->handle, 1, &submission->fence) != VK_SUCCESS)
        return false;
    submission->is_fenced = false;
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = submission->fence;
    if (!fence && device->next.CreateFence(device->handle, &info, NULL, &fence) != VK_SUCCESS)
        return false;
    submission->fence = fence;
    return true;
}

/* Copies point into these, so they must not move afterwards. */
static bool reserve_room(struct splice *splice)
{
    struct gs_splice_room *room = splice->room;
    size_t batch_count = splice->submission->batches.count;
    size_t most_buffers = splice->submission->segments.count + batch_count;
    GS_ARRAY_FOR_EACH (batch, &splice->submission->batches)
        most_buffers += batch->buffer_count;
    gs_bytes_rewind(&room->batches, 0);
    gs_bytes_rewind(&room->buffers, 0);
    gs_bytes_rewind(&room->chains, 0);
    gs_bytes_append(&room->batches, splice->call->batches,
                    splice->call->batch_count * gs_batch_info_size(splice->call));
    return !room->batches.failed &&
           gs_bytes_reserve(&room->buffers, most_buffers * sizeof(VkCommandBufferSubmitInfo)) &&
           gs_bytes_reserve(&room->chains, batch_count * GS_SUBMIT_CHAIN_BYTES);
}

static size_t entry_size(const struct gs_submit_call *call)
{
    return call->submit ? sizeof(VkCommandBuffer) : sizeof(VkCommandBufferSubmitInfo);
}

static bool add_bracket(struct splice *splice, const struct gs_bracket *bracket)
{
    const VkCommandBufferSubmitInfo entry = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
        .commandBuffer =
            gs_bracket_record(splice->queue, splice->submission, splice->bracket_count++, bracket),
    };
    if (splice->call->submit)
        gs_bytes_append(&splice->room->buffers, &entry.commandBuffer, sizeof(VkCommandBuffer));
    else
        gs_bytes_append(&splice->room->buffers, &entry, sizeof entry);
    return entry.commandBuffer != VK_NULL_HANDLE;
}

static bool add_buffers(struct splice *splice, const struct gs_submitted_batch *batch,
                        const uint8_t *entries)
{
    size_t size = entry_size(splice->call);
    struct gs_bracket bracket = {.batch = batch};
    uint32_t from = 0;
    for (uint32_t i = batch->first_segment; i < batch->end_segment; i++) {
        bracket.next = &splice->submission->segments.items[i];
        if (!add_bracket(splice, &bracket))
            return false;
        uint32_t to = bracket.next->end_buffer;
        gs_bytes_append(&splice->room->buffers, entries + from * size, (to - from) * size);
        bracket = (struct gs_bracket){batch, .ended = bracket.next};
        from = to;
    }
    return !batch->is_timed || add_bracket(splice, &bracket);
}

static enum gs_loss splice_batch(struct splice *splice, const struct gs_submitted_batch *batch)
{
    const struct gs_submit_call *call = splice->call;
    struct gs_splice_room *room = splice->room;
    void *copy = room->batches.items + batch->index * gs_batch_info_size(call);
    VkSubmitInfo *first = call->submit ? copy : NULL;
    VkSubmitInfo2 *second = copy;
    if (first && !gs_chain_drop_device_group(&first->pNext, &room->chains))
        return GS_LOSS_UNSUPPORTED;

    size_t start = room->buffers.count;
    size_t first_bracket = splice->bracket_count;
    const void *entries =
        first ? (const void *)first->pCommandBuffers : second->pCommandBufferInfos;
    if (!add_buffers(splice, batch, entries))
        return GS_LOSS_RESOURCES;
    entries = room->buffers.items + start;
    uint32_t count = batch->buffer_count + (uint32_t)(splice->bracket_count - first_bracket);
    if (first) {
        first->pCommandBuffers = entries;
        first->commandBufferCount = count;
    } else {
        second->pCommandBufferInfos = entries;
        second->commandBufferInfoCount = count;
    }
    return GS_LOSS_NONE;
}

enum gs_loss gs_splice(struct gs_queue *queue, const struct gs_submit_call *call,
                       struct gs_call_numbers numbers, struct gs_submission *submission)
{
    struct splice splice = {queue, call, submission, &queue->splice_room, 0};
    if (!gs_plan_submission(queue, call, numbers, submission) || !reserve_room(&splice) ||
        (submission->uses_gpu && !prepare_fence(queue->device, submission)))
        return GS_LOSS_RESOURCES;

    GS_ARRAY_FOR_EACH (batch, &submission->batches) {
        enum gs_loss loss =
            batch->is_timed || batch->has_queries ? splice_batch(&splice, batch) : GS_LOSS_NONE;
        if (loss)
            return loss;
    }
    return GS_LOSS_NONE;
}
