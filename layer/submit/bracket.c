#include "layer/submit/bracket.h"

#include "layer/record/own_commands.h"
#include "layer/submit/queue.h"

static VkCommandBuffer take_commands(struct gs_queue *queue, struct gs_submission *submission,
                                     size_t index)
{
    if (index < submission->commands.count)
        return submission->commands.items[index];
    VkCommandBuffer commands;
    if (!GS_ARRAY_RESERVE(&submission->commands, 1) ||
        (!queue->command_pool && gs_device_create_pool(queue->device, queue->family_index,
                                                       &queue->command_pool) != VK_SUCCESS) ||
        gs_device_allocate_commands(queue->device, queue->command_pool, &commands) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    submission->commands.items[submission->commands.count++] = commands;
    return commands;
}

static void write_barrier(const struct gs_device *device, VkCommandBuffer commands,
                          VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags access)
{
    /* TRANSFER_WRITE as a destination too: the next submit writes the same memory. */
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT | access,
    };
    device->next.CmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static void write_copies(const struct gs_device *device, VkCommandBuffer commands,
                         const struct gs_submission *submission, const struct gs_segment *segment)
{
    const struct gs_results *results = &submission->results;
    const struct gs_query_range *last = &submission->ranges.items[segment->end_range - 1];
    const struct gs_query end = {last->pool, last->first + last->count - 1, 0};
    gs_device_write_end(device, commands, end, false);
    /* lavapipe 22.3 skips a barrier that no command precedes, and then loses results. */
    if (device->is_software)
        device->next.CmdFillBuffer(commands, results->buffer, results->offset, sizeof(uint32_t), 0);
    write_barrier(device, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                  VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);

    /* A barrier need not wait for a timestamp to land. Waiting for the latest one covers the
     * rest on hardware that writes them in order, and can't hang: it was written just above. */
    device->next.CmdCopyQueryPoolResults(commands, end.pool, end.index, 1, results->buffer,
                                         results->offset, sizeof *results->items,
                                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    /* These must not wait: a query that was never written would hang the GPU. */
    for (uint32_t i = segment->first_range; i < segment->end_range; i++) {
        const struct gs_query_range *range = &submission->ranges.items[i];
        device->next.CmdCopyQueryPoolResults(
            commands, range->pool, range->first, range->count, results->buffer,
            results->offset + range->first_result * sizeof *results->items, sizeof *results->items,
            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    }
    write_barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                  VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                  VK_ACCESS_HOST_READ_BIT);
}

static void write_resets(const struct gs_device *device, VkCommandBuffer commands,
                         const struct gs_submission *submission, const struct gs_segment *segment)
{
    for (uint32_t i = segment->first_range; i < segment->end_range; i++) {
        const struct gs_query_range *range = &submission->ranges.items[i];
        device->next.CmdResetQueryPool(commands, range->pool, range->first, range->count);
    }
}

static void write_start(const struct gs_device *device, VkCommandBuffer commands,
                        const struct gs_submission *submission, const struct gs_segment *segment)
{
    const struct gs_query_range *first = &submission->ranges.items[segment->first_range];
    const struct gs_query start = {first->pool, first->first, 0};
    bool is_isolated = device->isolates && device->options->detail == GS_DETAIL_SUBMIT;
    gs_device_write_start(device, commands, start, is_isolated);
    /* lavapipe skips a barrier that no command follows, too. */
    const struct gs_results *results = &submission->results;
    if (is_isolated && device->is_software)
        device->next.CmdFillBuffer(commands, results->buffer, results->offset + sizeof(uint64_t),
                                   sizeof(uint32_t), 0);
}

VkCommandBuffer gs_bracket_record(struct gs_queue *queue, struct gs_submission *submission,
                                  size_t index, const struct gs_bracket *bracket)
{
    const struct gs_device *device = queue->device;
    const VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
    };
    VkCommandBuffer commands = take_commands(queue, submission, index);
    if (!commands || device->next.BeginCommandBuffer(commands, &begin) != VK_SUCCESS)
        return VK_NULL_HANDLE;

    if (bracket->batch->is_timed && bracket->ended)
        write_copies(device, commands, submission, bracket->ended);
    /* Even when nothing is recorded (VUID-vkCmdWriteTimestamp-None-00830). */
    if (bracket->next) {
        write_resets(device, commands, submission, bracket->next);
        if (bracket->batch->is_timed && !bracket->ended)
            write_start(device, commands, submission, bracket->next);
    }
    return device->next.EndCommandBuffer(commands) == VK_SUCCESS ? commands : VK_NULL_HANDLE;
}
