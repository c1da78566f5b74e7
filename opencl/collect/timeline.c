#include "opencl/collect/timeline.h"

#include <string.h>

#include "writer/front_end/front_end.h"

/* With a poll before and after it, still within the 100 ms in which work must reach the file. */
#define HOLD_NS (50 * GS_NS_PER_MS)
#define MAX_ARGS (2 * GS_CL_MAX_DIMENSIONS + 2)

static void sample_clock(struct gs_device_clock *clock, const struct gs_cl_command *command,
                         struct gs_cl_times times, uint64_t seen_ns)
{
    uint64_t least = command->called_ns - (times.queued ? times.queued : times.start);
    int64_t width_ns =
        (int64_t)((command->is_blocking ? command->returned_ns : seen_ns) - times.end - least);
    int64_t call_ns = (int64_t)(command->returned_ns - command->called_ns);
    if (times.queued && (width_ns > call_ns || width_ns < 0))
        width_ns = call_ns;
    gs_device_clock_sample(clock, command->called_ns, least,
                           least + (uint64_t)(width_ns > 0 ? width_ns : 0));
}

void gs_cl_timeline_add(struct gs_cl_timeline *timeline, const struct gs_cl_command *command,
                        struct gs_cl_times times, uint64_t seen_ns)
{
    struct gs_cl_finished *added = GS_ARRAY_PUSH(&timeline->finished);
    if (!added) {
        gs_count_loss(timeline->trace, GS_LOSS_RESOURCES, gs_cl_action_count(command));
        return;
    }
    *added = (struct gs_cl_finished){*command, times, seen_ns};
    timeline->is_out_of_order |=
        timeline->finished.count > 1 && times.start < added[-1].times.start;
    gs_mutex_lock(&timeline->device->lock);
    sample_clock(&timeline->device->clock, command, times, seen_ns);
    gs_mutex_unlock(&timeline->device->lock);
}

static struct gs_event event_of(const struct gs_cl_timeline *timeline,
                                const struct gs_cl_command *command)
{
    bool is_buffer = command->category == GS_CATEGORY_GPU_SUBMIT;
    const char *name = command->shader && !is_buffer ? command->shader->name : NULL;
    return (struct gs_event){
        .category = command->category,
        .track = timeline->track,
        .name = name        ? name
                : is_buffer ? "command buffer"
                            : command->call,
        .has_static_names = true,
        .flow_in = gs_cl_flow_id(timeline->track, command->serial),
        .shader = gs_shader_of(command->shader),
        .work = {command->frame, command->submit, is_buffer ? GS_NONE : command->ordinal, GS_NONE,
                 command->call, NULL, command->zone},
    };
}

void gs_cl_timeline_add_failure(struct gs_cl_timeline *timeline,
                                const struct gs_cl_command *command, cl_int status,
                                uint64_t seen_ns)
{
    const struct gs_arg args[] = {GS_INT_ARG("status", status),
                                  GS_TEXT_ARG("command", command->call)};
    struct gs_event failure = event_of(timeline, command);
    failure.kind = GS_EVENT_INSTANT;
    failure.category = GS_CATEGORY_OTHER;
    failure.category_name = "gpu.failed";
    failure.start_ns = seen_ns;
    failure.args = args;
    failure.arg_count = GS_COUNT_OF(args);
    gs_writer->write_blocking(timeline->trace, &failure, 1);
    gs_count_loss(timeline->trace, GS_LOSS_FAILED, gs_cl_action_count(command));
}

static size_t list_args(const struct gs_cl_finished *finished, struct gs_arg args[MAX_ARGS])
{
    static const char *const global_names[GS_CL_MAX_DIMENSIONS] = {"global_x", "global_y",
                                                                   "global_z"};
    static const char *const local_names[GS_CL_MAX_DIMENSIONS] = {"local_x", "local_y", "local_z"};
    const struct gs_cl_command *command = &finished->command;
    size_t count = 0;
    for (size_t i = 0; i < command->dimensions && i < GS_CL_MAX_DIMENSIONS; i++)
        args[count++] = GS_UINT_ARG(global_names[i], command->global[i]);
    for (size_t i = 0; i < command->dimensions && i < GS_CL_MAX_DIMENSIONS && command->local[i];
         i++)
        args[count++] = GS_UINT_ARG(local_names[i], command->local[i]);
    if (command->category == GS_CATEGORY_GPU_COPY && command->bytes != GS_NONE)
        args[count++] = GS_UINT_ARG("bytes", command->bytes);
    if (command->category == GS_CATEGORY_GPU_SUBMIT && command->shader)
        args[count++] = GS_TEXT_ARG("kernels", command->shader->name);
    if (finished->times.queued)
        args[count++] = GS_UINT_ARG("delay_ns", finished->times.start - finished->times.queued);
    if (command->is_first_call)
        args[count++] = GS_BOOL_ARG(GS_ARG_FIRST_CALL, true);
    return count;
}

static struct gs_event span_of(struct gs_cl_timeline *timeline,
                               const struct gs_cl_finished *finished, struct gs_arg args[MAX_ARGS])
{
    const struct gs_cl_command *command = &finished->command;
    struct gs_event span = event_of(timeline, command);
    struct gs_cl_device *device = timeline->device;
    struct gs_device_times work = {
        finished->times.start, finished->times.end - finished->times.start,
        finished->times.start + device->clock.offset, command->called_ns, GS_NS_PER_MS};
    /* A shift to well after we saw the command finish means that the device's clock has jumped. */
    if (finished->seen_ns > work.estimate_ns)
        work.max_shift_ns += finished->seen_ns - work.estimate_ns;
    span.start_ns = gs_queue_clock_place(&timeline->clock, &work);
    span.end_ns = span.start_ns + work.duration_ns;
    span.args = args;
    span.arg_count = list_args(finished, args);
    if (gs_category_is_action(span.category))
        span.work.self_ns = GS_RANKED;
    else
        gs_count_loss(timeline->trace, GS_LOSS_COMMAND_BUFFER, command->kernel_count);

    gs_note_clock_error(timeline->trace, &device->record,
                        gs_device_clock_error_ns(&device->clock, span.start_ns) +
                            gs_distance_ns(span.start_ns, work.estimate_ns));
    return span;
}

static int compare_starts(const void *a, const void *b)
{
    const struct gs_cl_finished *first = a;
    const struct gs_cl_finished *second = b;
    if (first->times.start != second->times.start)
        return first->times.start < second->times.start ? -1 : 1;
    return (first->command.serial > second->command.serial) -
           (first->command.serial < second->command.serial);
}

static size_t count_ready(const struct gs_cl_timeline *timeline, uint64_t unfinished_since_ns)
{
    size_t ready = timeline->finished.count;
    if (unfinished_since_ns == UINT64_MAX)
        return ready;
    uint64_t now_ns = gs_now_ns();
    for (; ready > 0; ready--) {
        const struct gs_cl_finished *last = &timeline->finished.items[ready - 1];
        if (last->times.start + timeline->device->clock.offset <= unfinished_since_ns ||
            now_ns >= last->seen_ns + HOLD_NS)
            break;
    }
    return ready;
}

void gs_cl_timeline_write(struct gs_cl_timeline *timeline, uint64_t unfinished_since_ns)
{
    struct gs_cl_finished *items = timeline->finished.items;
    if (timeline->is_out_of_order)
        qsort(items, timeline->finished.count, sizeof *items, compare_starts);
    timeline->is_out_of_order = false;
    gs_mutex_lock(&timeline->device->lock);
    size_t ready = count_ready(timeline, unfinished_since_ns);
    gs_mutex_unlock(&timeline->device->lock);
    if (ready == 0)
        return;

    struct gs_event spans[GS_WRITE_GROUP_SIZE];
    struct gs_arg args[GS_WRITE_GROUP_SIZE][MAX_ARGS];
    for (size_t done = 0; done < ready;) {
        size_t count = 0;
        gs_mutex_lock(&timeline->device->lock);
        for (; count < GS_WRITE_GROUP_SIZE && done < ready; count++)
            spans[count] = span_of(timeline, &items[done++], args[count]);
        gs_mutex_unlock(&timeline->device->lock);
        gs_writer->write_blocking(timeline->trace, spans, count);
    }
    timeline->finished.count -= ready;
    memmove(items, items + ready, timeline->finished.count * sizeof *items);
}
