#include "opencl/enqueue/enqueue.h"

#include "opencl/collect/collect.h"
#include "writer/front_end/front_end.h"

static void leave_queue(const struct gs_cl_enqueue *enqueue)
{
    if (enqueue->queue)
        enqueue->queue->calls_under_way--;
}

cl_event *gs_cl_enqueue_begin(struct gs_cl_enqueue *enqueue, cl_command_queue handle,
                              const char *call, enum gs_category category, cl_bool is_blocking,
                              cl_event *program_event)
{
    struct gs_trace *trace = gs_session_trace();
    uint64_t frame = trace ? gs_writer->frame(trace) : 0;
    enqueue->trace = trace && gs_writer->window(trace, frame) == GS_WINDOW_OPEN ? trace : NULL;
    if (!enqueue->trace)
        return program_event;

    struct gs_cl_queue *queue = enqueue->queue = gs_cl_queue_of(handle);
    enqueue->loss = !queue || queue->event_count >= GS_CL_MAX_PENDING ? GS_LOSS_RESOURCES
                    : queue->is_profiled                              ? GS_LOSS_NONE
                                                                      : GS_LOSS_NO_PROFILING;
    enqueue->program_event = program_event;
    enqueue->command = (struct gs_cl_command){
        .call = call,
        .zone = gs_writer->zone_path(),
        .frame = frame,
        .category = (uint8_t)category,
        .is_blocking = is_blocking,
    };
    if (queue)
        queue->calls_under_way++;
    enqueue->command.called_ns = gs_now_ns();
    return enqueue->loss ? program_event : &enqueue->command.event;
}

bool gs_cl_enqueue_is_recorded(struct gs_cl_enqueue *enqueue, cl_int status)
{
    if (!enqueue->trace)
        return false;
    enqueue->command.returned_ns = gs_now_ns();
    /* The program gets the event exactly when the driver gave one: a blocking call may fail and
     * still do so. A refused call is no command. */
    if (enqueue->command.event && enqueue->program_event)
        *enqueue->program_event = enqueue->command.event;
    if (status == CL_SUCCESS ||
        (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && enqueue->command.event))
        return true;
    leave_queue(enqueue);
    return false;
}

static enum gs_loss hand_to_collector(struct gs_cl_enqueue *enqueue)
{
    cl_event event = enqueue->command.event;
    if (!event || (enqueue->program_event && gs_cl_next.clRetainEvent(event) != CL_SUCCESS))
        return GS_LOSS_UNAVAILABLE;
    if (gs_cl_queue_push(enqueue->queue, &enqueue->command))
        return GS_LOSS_NONE;
    gs_cl_next.clReleaseEvent(event);
    return GS_LOSS_RESOURCES;
}

void gs_cl_enqueue_record(struct gs_cl_enqueue *enqueue)
{
    const struct gs_cl_command *command = &enqueue->command;
    enum gs_loss loss = enqueue->loss ? enqueue->loss : hand_to_collector(enqueue);
    if (loss)
        gs_count_loss(enqueue->trace, loss, gs_cl_action_count(command));
    gs_write_call_nonblocking(
        enqueue->trace,
        &(struct gs_event){
            .category = command->is_blocking ? GS_CATEGORY_CPU_WAIT : GS_CATEGORY_CPU_SUBMIT,
            .name = command->call,
            .start_ns = command->called_ns,
            .end_ns = command->returned_ns,
            .flow_out = loss ? 0 : gs_cl_flow_id(enqueue->queue->timeline.track, command->serial),
        });
    leave_queue(enqueue);
    if (command->is_blocking)
        gs_cl_collect_if_exiting();
}
