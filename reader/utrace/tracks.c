/* The process, queues and frames of a u_trace context, none of which its file declares. */
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "reader/utrace/context.h"
#include "reader/utrace/names.h"
#include "reader/utrace/params.h"

static bool emit_record(struct gs_utrace_context *context, const char *name, uint64_t time_ns,
                        const struct gs_arg *args, size_t arg_count)
{
    struct gs_source_track *track = &context->process->own_track;
    struct gs_event record = {.kind = GS_EVENT_RECORD,
                              .category_name = GS_RECORD_CATEGORY,
                              .track = &track->track,
                              .name = name,
                              .start_ns = time_ns,
                              .work = GS_NO_WORK,
                              .args = args,
                              .arg_count = arg_count};
    return gs_source_emit(context->source, track, &record);
}

bool gs_utrace_end_process(struct gs_utrace_context *context, bool is_whole)
{
    struct gs_arg args[GS_LOSS_MAX_ARGS];
    return !context->process ||
           emit_record(context, is_whole ? GS_RECORD_END : GS_RECORD_COUNTS, context->last_ns, args,
                       gs_loss_args(context->losses, args));
}

static bool start_process(struct gs_utrace_context *context, const struct gs_utrace_span *span)
{
    char name[48];
    snprintf(name, sizeof name, "Mesa context %" PRIu64, context->id);
    uint64_t identity[] = {context->pid, span->frame, span->start_ns, span->end_ns};
    struct gs_process declared = {gs_hash(identity, sizeof identity) >> 2, context->pid, name};
    if (span->is_own) {
        declared.pid = (uint32_t)gs_utrace_number(&span->params, GS_UTRACE_PID);
        declared.name = gs_utrace_text(&span->params, GS_UTRACE_PROGRAM);
        context->first_frame = span->frame;
    }
    context->process = gs_source_declare_process(context->source, &declared);
    context->frames_end_ns = GS_NONE;
    context->last_ns = 0;
    context->queue = NULL;
    memset(context->queues, 0, sizeof context->queues);
    if (!context->process)
        return false;
    const struct gs_arg args[] = {GS_UINT_ARG("format", GS_FORMAT_VERSION),
                                  GS_TEXT_ARG("command_line", context->process->process.name)};
    return emit_record(context, GS_RECORD_PROCESS, span->start_ns, args, GS_COUNT_OF(args));
}

/* Reports must know a device whose draws have no times of their own. Its name ends its queue's. */
static bool emit_device(struct gs_utrace_context *context, const struct gs_utrace_span *span,
                        const struct gs_track *queue)
{
    const char *architecture = gs_utrace_text(&span->params, GS_UTRACE_ARCHITECTURE);
    if (!architecture || !queue->api)
        return true;
    const char *bracket = queue->name ? strchr(queue->name, '(') : NULL;
    char name[256] = "";
    if (bracket && bracket[1])
        snprintf(name, sizeof name, "%.*s", (int)strlen(bracket) - 2, bracket + 1);
    const struct gs_arg args[] = {GS_TEXT_ARG("api", queue->api), GS_UINT_ARG("device", 0),
                                  GS_TEXT_ARG("name", name),
                                  GS_TEXT_ARG("architecture", architecture)};
    return emit_record(context, GS_RECORD_DEVICE, span->start_ns, args, GS_COUNT_OF(args));
}

static bool follow_own_queue(struct gs_utrace_context *context, const struct gs_utrace_span *span,
                             uint64_t process)
{
    const struct gs_bytes *params = &span->params;
    if ((!context->process || process != context->own_process) &&
        !(gs_utrace_end_process(context, true) && start_process(context, span)))
        return false;
    struct gs_track declared = {.index = (uint32_t)gs_utrace_number(params, GS_UTRACE_TRACK),
                                .kind = GS_TRACK_QUEUE,
                                .name = gs_utrace_text(params, GS_UTRACE_QUEUE),
                                .api = gs_utrace_text(params, GS_UTRACE_API),
                                .timing = gs_utrace_text(params, GS_UTRACE_QUEUE_TIMING)};
    context->own_process = process;
    context->own_submit = gs_utrace_number(params, GS_UTRACE_SUBMIT);
    context->queue = &context->queues[0];
    const struct gs_source_track *previous = context->queue->track;
    context->queue->track = gs_source_declare_track(context->source, context->process, &declared);
    return context->queue->track &&
           (context->queue->track == previous || emit_device(context, span, &declared));
}

/* A batch does not say its queue. One that starts before work already seen on a queue can't be of
 * that queue, where it would get no self time. */
static bool guess_queue(struct gs_utrace_context *context, const struct gs_utrace_span *span)
{
    uint32_t index = 0;
    while (index + 1 < GS_UTRACE_MAX_QUEUES &&
           context->queues[index].last_start_ns > span->start_ns)
        index++;
    struct gs_utrace_queue *queue = context->queue = &context->queues[index];
    if (queue->track)
        return true;
    char name[24];
    snprintf(name, sizeof name, "queue %" PRIu32, index);
    struct gs_track declared = {.index = index,
                                .kind = GS_TRACK_QUEUE,
                                .name = name,
                                .api = span->api,
                                .timing = GS_UTRACE_TIMING};
    queue->track = gs_source_declare_track(context->source, context->process, &declared);
    return queue->track != NULL;
}

bool gs_utrace_choose_queue(struct gs_utrace_context *context, const struct gs_utrace_span *span)
{
    if (context->queue && span->submit <= context->queue_submit)
        return true;
    context->queue_submit = span->submit;
    context->ordinal = 0;
    uint64_t process = span->is_own ? gs_utrace_number(&span->params, GS_UTRACE_PROCESS) : GS_NONE;
    if (process != GS_NONE)
        return follow_own_queue(context, span, process);
    return (context->process || start_process(context, span)) && guess_queue(context, span);
}

/* It runs from the end of the last frame's work to the end of its own. */
bool gs_utrace_emit_frame(struct gs_utrace_context *context)
{
    uint64_t first_ns = context->frame_first_ns;
    context->frame_first_ns = GS_NONE;
    if (first_ns == GS_NONE)
        return true;
    struct gs_source_track *track =
        gs_source_declare_track(context->source, context->process,
                                &(struct gs_track){.kind = GS_TRACK_OTHER, .name = "Frames"});
    if (!track)
        return false;
    struct gs_event frame = {
        .kind = GS_EVENT_SPAN,
        .category = GS_CATEGORY_FRAME,
        .track = &track->track,
        .name = "frame",
        .start_ns = context->frames_end_ns == GS_NONE ? first_ns : context->frames_end_ns,
        .end_ns = context->last_ns,
        .work = GS_NO_WORK,
        .args = &GS_UINT_ARG("frame", context->frame - context->first_frame),
        .arg_count = 1,
    };
    context->frames_end_ns = frame.end_ns;
    return gs_source_emit(context->source, track, &frame);
}
