#include "layer/submit/untimed_submit.h"

#include <stdalign.h>

#include "layer/submit/submit_chain.h"

struct resets {
    const struct gs_queue *queue;
    uint32_t count;
    VkCommandBuffer commands[64];
};

static void submit_resets(struct resets *resets)
{
    const VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = resets->count,
        .pCommandBuffers = resets->commands,
    };
    if (resets->count)
        resets->queue->device->next.QueueSubmit(resets->queue->handle, 1, &batch, VK_NULL_HANDLE);
    resets->count = 0;
}

static void add_reset(void *context, VkCommandBuffer reset)
{
    struct resets *resets = context;
    if (resets->count && resets->commands[resets->count - 1] == reset)
        return;
    if (resets->count == GS_COUNT_OF(resets->commands))
        submit_resets(resets);
    resets->commands[resets->count++] = reset;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its command buffers
static void add_resets(void *resets, const struct gs_recording *recording)
{
    gs_query_list_visit_resets(&recording->queries, add_reset, resets);
    GS_ARRAY_FOR_EACH (child, &recording->children)
        add_resets(resets, *child);
}

void gs_reset_strays(struct gs_queue *queue, const struct gs_submit_call *call)
{
    struct resets resets = {.queue = queue};
    for (uint32_t batch = 0; batch < call->batch_count; batch++)
        for (uint32_t i = 0; i < gs_call_buffer_count(call, batch); i++)
            gs_recordings_visit_strays(queue->device, gs_call_buffer(call, batch, i), add_resets,
                                       &resets);
    submit_resets(&resets);
}

/* Resets the batch's buffers from `from` up to one that comes a second time, and returns where
 * that is. */
static uint32_t reset_segment(struct gs_queue *queue, const struct gs_submit_call *call,
                              uint32_t batch, uint32_t from)
{
    struct resets resets = {.queue = queue};
    uint64_t segment = ++queue->segment_count;
    uint32_t to = from;
    for (; to < gs_call_buffer_count(call, batch); to++) {
        struct gs_recording *recording = gs_call_recording(call, batch, to);
        if (!recording || !gs_recording_has_queries(recording))
            continue;
        if (recording->last_segment == segment)
            break;
        recording->last_segment = segment;
        add_resets(&resets, recording);
    }
    submit_resets(&resets);
    return to;
}

/* A piece of a batch: the first waits for its semaphores, and the last signals them. */
static VkResult submit_piece(const struct gs_submit_call *call, uint32_t batch, uint32_t from,
                             uint32_t to)
{
    bool is_last = to == gs_call_buffer_count(call, batch);
    union gs_batch_info piece;
    memcpy(&piece, gs_call_batch(call, batch), gs_batch_info_size(call));
    alignas(max_align_t) uint8_t chain[GS_SUBMIT_CHAIN_BYTES];
    bool is_whole = from == 0 && is_last;
    if (!is_whole && call->submit) {
        gs_chain_drop_device_group(&piece.first.pNext, &(struct gs_bytes){.items = chain});
        piece.first.pCommandBuffers += from;
        piece.first.commandBufferCount = to - from;
        piece.first.waitSemaphoreCount *= from == 0;
        piece.first.signalSemaphoreCount *= is_last;
    } else if (!is_whole) {
        piece.second.pCommandBufferInfos += from;
        piece.second.commandBufferInfoCount = to - from;
        piece.second.waitSemaphoreInfoCount *= from == 0;
        piece.second.signalSemaphoreInfoCount *= is_last;
    }
    bool ends_call = is_last && batch + 1 == call->batch_count;
    return gs_call_forward(call, 1, &piece, ends_call ? call->fence : VK_NULL_HANDLE);
}

VkResult gs_submit_untimed(struct gs_queue *queue, const struct gs_submit_call *call)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t batch = 0; batch < call->batch_count && result == VK_SUCCESS; batch++) {
        uint32_t from = 0;
        do {
            uint32_t to = reset_segment(queue, call, batch, from);
            result = submit_piece(call, batch, from, to);
            from = to;
        } while (from < gs_call_buffer_count(call, batch) && result == VK_SUCCESS);
    }
    return result;
}
