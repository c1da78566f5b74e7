/* How the simulated driver records, checks and runs commands. */
#include "tests/vulkan/driver/actions.h"
#include "tests/vulkan/driver/simulated.h"

#include <inttypes.h>
#include <string.h>

/* Between actions that don't overlap, so that a timestamp in the wrong place shows. */
#define GAP_TICKS 7

static void record_action(VkCommandBuffer buffer, const char *name, const uint64_t *args,
                          size_t count)
{
    if (buffer->state != GS_BUFFER_RECORDING)
        gs_driver_violation(name, "the command buffer is not being recorded");
    if (buffer->object.is_layers && strcmp(name, "vkCmdFillBuffer") == 0)
        return;
    *GS_ICD_PUSH(&buffer->commands) = (struct gs_command){
        GS_COMMAND_ACTION, (uint32_t)buffer->action_words.count, .action_name = name};
    *GS_ICD_PUSH(&buffer->action_words) = count;
    for (size_t i = 0; i < count; i++)
        *GS_ICD_PUSH(&buffer->action_words) = args[i];
}

#define PARAMETER(type, number) type arg##number
#define WORD(type, number) (uint64_t) arg##number
#define DEFINE_ACTION(name, category, ...)                                                       \
    static void record_##name(VkCommandBuffer buffer, GS_EACH_PARAMETER(PARAMETER, __VA_ARGS__)) \
    {                                                                                            \
        const uint64_t args[] = {GS_EACH_PARAMETER(WORD, __VA_ARGS__)};                          \
        record_action(buffer, #name, args, GS_COUNT_OF(args));                                   \
    }
GS_ACTIONS(DEFINE_ACTION)

static void record_barrier(VkCommandBuffer buffer)
{
    if (buffer->in_render_pass)
        gs_driver_violation("vkCmdPipelineBarrier", "inside a render pass");
    *GS_ICD_PUSH(&buffer->commands) = (struct gs_command){.kind = GS_COMMAND_BARRIER};
}

static void begin_pass(VkCommandBuffer buffer)
{
    buffer->in_render_pass = true;
}

static void end_pass(VkCommandBuffer buffer)
{
    buffer->in_render_pass = false;
}

#define ACTION_ENTRY_POINT(name, ...) GS_UNCHECKED_ENTRY_POINT(name, record_##name),

const struct gs_entry_point gs_sim_recording_entry_points[] = {
    GS_UNCHECKED_ENTRY_POINT(vkCmdPipelineBarrier, record_barrier),
    GS_UNCHECKED_ENTRY_POINT(vkCmdPipelineBarrier2, record_barrier),
    GS_UNCHECKED_ENTRY_POINT(vkCmdBeginRenderPass, begin_pass),
    GS_UNCHECKED_ENTRY_POINT(vkCmdBeginRendering, begin_pass),
    GS_UNCHECKED_ENTRY_POINT(vkCmdEndRenderPass, end_pass),
    GS_UNCHECKED_ENTRY_POINT(vkCmdEndRendering, end_pass),
    GS_ACTIONS(ACTION_ENTRY_POINT){0},
};

static uint16_t queue_number(VkQueue queue)
{
    return (uint16_t)(queue->family * GS_MAX_QUEUES + queue->index);
}

static bool is_timestamp(const struct gs_command *command)
{
    return command->kind == GS_COMMAND_TIMESTAMP || command->kind == GS_COMMAND_TOP_TIMESTAMP;
}

static bool uses_queries(const struct gs_command *command)
{
    return is_timestamp(command) || command->kind == GS_COMMAND_RESET_QUERIES ||
           command->kind == GS_COMMAND_COPY_QUERIES;
}

static void check_queries(VkCommandBuffer buffer, const struct gs_command *command, VkQueue queue)
{
    const VkQueueFamilyProperties *family = &gs_driver_gpu()->families[queue->family];
    struct gs_query_range range = command->queries;
    if (range.first + range.count > range.pool->count)
        gs_driver_violation("a query", "it is outside its pool");
    if (buffer->pool->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT)
        gs_driver_violation("a query", "the command buffer is protected");
    if (is_timestamp(command)
            ? family->timestampValidBits == 0
            : !(family->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
        gs_driver_violation("a query", "the queue family does not support the command");
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        struct gs_query *query = &range.pool->queries[i];
        if (query->batch_uses > 0 && query->queue_number != queue_number(queue))
            gs_driver_violation("a query", "pending work on another queue uses it");
        query->queue_number = queue_number(queue);
    }
}

static void count_uses(VkCommandBuffer buffer, const struct gs_command *command, int change)
{
    struct gs_query_range range = command->queries;
    range.pool->object.batch_uses += (unsigned)change;
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        range.pool->queries[i].batch_uses += change;
    if (command->kind == GS_COMMAND_COPY_QUERIES) {
        VkBuffer target = buffer->copies.items[command->detail_index].buffer;
        target->object.batch_uses += (unsigned)change;
        target->memory->object.batch_uses += (unsigned)change;
    }
}

void gs_sim_buffer_acquire(VkCommandBuffer buffer, VkQueue queue)
{
    if (buffer->state != GS_BUFFER_EXECUTABLE || buffer->pool->family != queue->family)
        gs_driver_violation("a command buffer", "it is not executable on this queue");
    if (buffer->object.batch_uses++ > 0 &&
        !(buffer->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT))
        gs_driver_violation("a command buffer", "it is pending, and not for simultaneous use");
    if (buffer->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)
        buffer->state = GS_BUFFER_INVALID;
    GS_ARRAY_FOR_EACH (command, &buffer->commands) {
        if (command->kind == GS_COMMAND_SECONDARY) {
            gs_sim_buffer_acquire(command->secondary, queue);
        } else if (uses_queries(command)) {
            check_queries(buffer, command, queue);
            count_uses(buffer, command, 1);
        }
    }
}

void gs_sim_buffer_release(VkCommandBuffer buffer)
{
    GS_ARRAY_FOR_EACH (command, &buffer->commands) {
        if (command->kind == GS_COMMAND_SECONDARY)
            gs_sim_buffer_release(command->secondary);
        else if (uses_queries(command))
            count_uses(buffer, command, -1);
    }
    buffer->object.batch_uses--;
}

/* Actions enter at the top and leave at the bottom, in order unless set to overtake. */
struct pipe {
    VkQueue queue;
    uint64_t top_ticks;
    uint64_t bottom_ticks;
    GS_ARRAY(struct gs_query *) written; /* by this batch, in order */
    size_t landed_count;
    size_t counts[GS_COMMAND_ACTION + 1]; /* by kind */
};

/* And all that were written before it. NULL for all. */
static void land(struct pipe *pipe, const struct gs_query *last)
{
    while (pipe->landed_count < pipe->written.count && (!last || last->state == GS_QUERY_LANDING)) {
        struct gs_query *query = pipe->written.items[pipe->landed_count++];
        if (query->state == GS_QUERY_LANDING)
            query->state = GS_QUERY_WRITTEN;
    }
}

static void run_reset(struct pipe *pipe, struct gs_query_range range)
{
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        land(pipe, &range.pool->queries[i]);
    gs_queries_reset(range);
}

static void await_query(struct pipe *pipe, const struct gs_query *query)
{
    size_t place = pipe->written.count;
    while (place > 0 && pipe->written.items[place - 1] != query)
        place--;
    if (place == 0)
        gs_driver_violation("vkCmdCopyQueryPoolResults", "it waits for a query of another batch");
    land(pipe, query);
}

static void run_copy(struct pipe *pipe, const struct gs_query_copy *copy)
{
    for (uint32_t i = 0; (copy->flags & VK_QUERY_RESULT_WAIT_BIT) && i < copy->queries.count; i++)
        await_query(pipe, &copy->queries.pool->queries[copy->queries.first + i]);
    gs_queries_copy(copy);
}

static void run_timestamp(struct pipe *pipe, const struct gs_command *command)
{
    struct gs_query *query = &command->queries.pool->queries[command->queries.first];
    uint32_t valid_bits = gs_driver_gpu()->families[pipe->queue->family].timestampValidBits;
    if (query->state != GS_QUERY_RESET)
        gs_driver_violation("vkCmdWriteTimestamp", "the query was not reset");
    bool at_top = command->kind == GS_COMMAND_TOP_TIMESTAMP;
    *GS_ICD_PUSH(&pipe->written) = query;
    query->state =
        !at_top && gs_sim_settings()->has_late_bottom ? GS_QUERY_LANDING : GS_QUERY_WRITTEN;
    query->ticks = at_top ? pipe->top_ticks : pipe->bottom_ticks;
    query->ticks &= UINT64_MAX >> (64 - valid_bits);
}

static void run_action(struct pipe *pipe, const char *name, const uint64_t *words)
{
    const struct gs_sim_settings *settings = gs_sim_settings();
    bool is_scripted = strcmp(name, "vkCmdDraw") == 0 || strcmp(name, "vkCmdDispatch") == 0;
    uint64_t length_ticks = is_scripted ? words[1] : GS_SIM_ACTION_TICKS;
    uint64_t start_ticks = pipe->top_ticks;
    if (pipe->bottom_ticks < start_ticks + length_ticks)
        pipe->bottom_ticks = start_ticks + length_ticks;
    pipe->top_ticks += GAP_TICKS;
    if (length_ticks > settings->overlap_ticks)
        pipe->top_ticks += length_ticks - settings->overlap_ticks;
    if (settings->overtakes && pipe->counts[GS_COMMAND_ACTION] % 2 == 0)
        pipe->top_ticks = start_ticks - 1;

    flockfile(settings->log);
    (void)fprintf(settings->log, "ran %u %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %s",
                  queue_number(pipe->queue), start_ticks, pipe->bottom_ticks,
                  gs_sim_ns_at(start_ticks), gs_sim_ns_at(pipe->bottom_ticks), name);
    for (size_t i = 1; i <= words[0]; i++)
        (void)fprintf(settings->log, " %" PRIu64, words[i]);
    (void)fputc('\n', settings->log);
    funlockfile(settings->log);
}

static void drain(struct pipe *pipe)
{
    if (pipe->top_ticks < pipe->bottom_ticks)
        pipe->top_ticks = pipe->bottom_ticks;
    pipe->bottom_ticks = pipe->top_ticks;
}

static void run_buffer(struct pipe *pipe, VkCommandBuffer buffer)
{
    GS_ARRAY_FOR_EACH (command, &buffer->commands) {
        pipe->counts[command->kind]++;
        switch (command->kind) {
        case GS_COMMAND_TIMESTAMP:
        case GS_COMMAND_TOP_TIMESTAMP:
            run_timestamp(pipe, command);
            break;
        case GS_COMMAND_RESET_QUERIES:
            run_reset(pipe, command->queries);
            break;
        case GS_COMMAND_COPY_QUERIES:
            run_copy(pipe, &buffer->copies.items[command->detail_index]);
            break;
        case GS_COMMAND_SECONDARY:
            run_buffer(pipe, command->secondary);
            break;
        case GS_COMMAND_BARRIER:
            drain(pipe);
            pipe->top_ticks += buffer->object.is_layers ? 0 : gs_sim_settings()->barrier_ticks;
            drain(pipe);
            break;
        case GS_COMMAND_ACTION:
            run_action(pipe, command->action_name,
                       &buffer->action_words.items[command->detail_index]);
            break;
        }
    }
}

void gs_sim_run(VkQueue queue, const VkCommandBuffer *buffers, size_t count, uint64_t start_ticks)
{
    struct pipe pipe = {queue, start_ticks, .bottom_ticks = queue->free_at_ticks};
    drain(&pipe);
    for (size_t i = 0; i < count; i++)
        run_buffer(&pipe, buffers[i]);
    drain(&pipe);
    land(&pipe, NULL);
    GS_ARRAY_FINISH(&pipe.written);
    queue->free_at_ticks = pipe.bottom_ticks;
    if (count > 0)
        (void)fprintf(gs_sim_settings()->log, "batch %zu %zu %zu %zu\n",
                      pipe.counts[GS_COMMAND_ACTION],
                      pipe.counts[GS_COMMAND_TIMESTAMP] + pipe.counts[GS_COMMAND_TOP_TIMESTAMP],
                      pipe.counts[GS_COMMAND_RESET_QUERIES], pipe.counts[GS_COMMAND_COPY_QUERIES]);
    (void)fflush(gs_sim_settings()->log);
}
