#include "writer/program/events.h"

#include <math.h>

#include "model/format/lanes.h"
#include "writer/forward/forward.h"
#include "writer/program/names.h"
#include "writer/program/zones.h"

#define GPU_ZONE_CATEGORY "gpu.zone"

static bool write_with_frame(struct gs_trace *trace, const struct gs_event *event, uint64_t frame)
{
    struct gs_arg args[GS_EVENT_MAX_ARGS];
    struct gs_event framed = *event;
    if (frame != GS_NONE)
        gs_event_prepend_frame(&framed, frame, args);
    return gs_trace_write_nonblocking(trace, &framed);
}

static bool is_recording_at(const struct gs_trace *trace, uint64_t now_ns)
{
    return gs_window_state_at(&trace->window, gs_trace_frame(trace), now_ns) == GS_WINDOW_OPEN;
}

/* Returns false if there is no room. */
static bool begin_async(struct gs_trace *trace, struct gs_open_asyncs *open,
                        const struct gs_event *begin)
{
    struct gs_open_async *span =
        open->spans.count < GS_MAX_LANES ? GS_ARRAY_PUSH(&open->spans) : NULL;
    if (!span)
        return false;
    span->id = begin->async_id;
    span->is_frame = gs_frames_are_named(trace, begin->name);
    if (span->is_frame)
        gs_frames_enter_zone(trace, begin->start_ns);
    span->is_recorded = is_recording_at(trace, begin->start_ns) &&
                        write_with_frame(trace, begin, gs_stored_frame(gs_trace_frame(trace)));
    return true;
}

/* A span is recorded whole or not at all, as its begin decides. It returns false if the event
 * fits no span. */
static bool write_async(struct gs_trace *trace, struct gs_open_asyncs *open, struct gs_event *event)
{
    /* Its time must lie within the recording that it is filed under. */
    uint64_t recording = trace->handle;
    event->start_ns = gs_now_ns();
    if (!recording || recording != trace->handle)
        return true;
    if (open->recording != recording) {
        open->recording = recording;
        open->spans.count = 0;
    }
    struct gs_open_async *span = NULL;
    GS_ARRAY_FOR_EACH (candidate, &open->spans)
        if (candidate->id == event->async_id)
            span = candidate;
    if (event->kind == GS_EVENT_ASYNC_BEGIN)
        return !span && begin_async(trace, open, event);
    if (!span)
        return false;

    if (span->is_recorded)
        gs_trace_write_nonblocking(trace, event);
    if (event->kind == GS_EVENT_ASYNC_END) {
        if (span->is_frame)
            gs_frames_leave_zone(trace, event->start_ns);
        *span = open->spans.items[--open->spans.count];
    }
    return true;
}

void gs_write_marker_nonblocking(struct gs_trace *trace, struct gs_event *event)
{
    if (!trace->handle)
        return;
    GS_KEEP_ERRNO;
    gs_this_thread_keep_collecting(trace);
    if (gs_event_is_async(event)) {
        struct gs_open_asyncs *open = &gs_live_track(event->track)->asyncs;
        GS_LOCK_GUARD(&open->lock);
        if (!write_async(trace, open, event) && is_recording_at(trace, event->start_ns))
            gs_trace_count_loss(trace, GS_LOSS_INVALID, 1);
        return;
    }

    event->start_ns = gs_now_ns();
    if (!is_recording_at(trace, event->start_ns))
        return;
    if (event->kind == GS_EVENT_COUNTER || event->track->kind == GS_TRACK_THREAD)
        gs_this_thread_write_nonblocking(trace, event);
    else
        write_with_frame(trace, event, gs_stored_frame(gs_trace_frame(trace)));
}

static const struct gs_track *named_track(struct gs_trace *trace, enum gs_track_kind kind,
                                          const char *name)
{
    return gs_trace_track(trace, &(struct gs_track){.kind = kind, .name = name});
}

void gpuspan_detail_instant(gpuspan_trace handle, gpuspan_name name, gpuspan_scope scope,
                            const gpuspan_arg *args, size_t count)
{
    unsigned tools = gs_listeners() & GS_LISTENER_TOOLS;
    if (tools)
        gs_forward_mark(tools, gs_or_unnamed(name)->name);
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return;
    struct gs_arg converted[GS_MAX_PROGRAM_ARGS];
    struct gs_event instant = {
        .kind = GS_EVENT_INSTANT,
        .track = scope == GPUSPAN_SCOPE_THREAD ? gs_this_thread_track(trace)
                                               : gs_process_track(&trace->tracks),
        .is_global = scope == GPUSPAN_SCOPE_GLOBAL,
        .args = converted,
        .arg_count = gs_program_args(args, count, converted),
    };
    gs_event_take_name(&instant, gs_or_unnamed(name));
    gs_write_marker_nonblocking(trace, &instant);
}

void gpuspan_detail_counter(gpuspan_trace handle, gpuspan_name name, double value)
{
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return;
    struct gs_event counter = {
        .kind = GS_EVENT_COUNTER,
        .track = named_track(trace, GS_TRACK_COUNTER, gs_or_unnamed(name)->name),
        .value = value,
    };
    /* On the shared track, its values would be taken for another counter's. */
    if (gs_track_is_overflow(counter.track))
        counter.value = NAN;
    gs_write_marker_nonblocking(trace, &counter);
}

void gpuspan_detail_async(gpuspan_trace handle, gpuspan_detail_part part, gpuspan_name name,
                          uint64_t id, gpuspan_name step, const gpuspan_arg *args, size_t count)
{
    name = gs_or_unnamed(name);
    unsigned tools = gs_listeners() & GS_LISTENER_TOOLS;
    if (part == GPUSPAN_DETAIL_END)
        gs_forward_async_end(name->name, id);
    else if (tools && part == GPUSPAN_DETAIL_BEGIN)
        gs_forward_async_begin(tools, name->name, id);

    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return;
    struct gs_arg converted[GS_MAX_PROGRAM_ARGS];
    struct gs_event event = {
        .kind = part == GPUSPAN_DETAIL_BEGIN ? GS_EVENT_ASYNC_BEGIN
                : part == GPUSPAN_DETAIL_END ? GS_EVENT_ASYNC_END
                                             : GS_EVENT_ASYNC_STEP,
        .track = named_track(trace, GS_TRACK_OTHER, name->name),
        .async_id = id,
        .args = converted,
        .arg_count = gs_program_args(args, count, converted),
    };
    gs_event_take_name(&event, name);
    if (event.kind == GS_EVENT_ASYNC_STEP)
        event.name = gs_or_unnamed(step)->name;
    gs_write_marker_nonblocking(trace, &event);
}

void gpuspan_mark_frame(gpuspan_trace handle)
{
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return;
    GS_KEEP_ERRNO;
    gs_this_thread_keep_collecting(trace);
    gs_frames_mark(trace, GS_FRAME_MARK_PROGRAM);
}

uint64_t gpuspan_frame(gpuspan_trace handle)
{
    struct gs_trace *trace = gs_program_trace(handle);
    return trace ? gs_trace_frame(trace) & ~GS_BETWEEN_FRAMES : 0;
}

uint64_t gpuspan_now_ns(void)
{
    return gs_now_ns();
}

gpuspan_span gpuspan_at_frame(gpuspan_trace handle, uint64_t frame, uint64_t duration_ns)
{
    struct gs_trace *trace = gs_program_trace(handle);
    uint64_t start_ns = trace ? gs_frames_start_of(trace, frame) : GS_NONE;
    if (start_ns == GS_NONE)
        start_ns = gs_now_ns();
    return (gpuspan_span){frame, start_ns, start_ns + duration_ns};
}

void gpuspan_detail_add_span(gpuspan_trace handle, gpuspan_track track, gpuspan_name name,
                             gpuspan_span span, const gpuspan_arg *args, size_t count)
{
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace)
        return;
    GS_KEEP_ERRNO;
    gs_this_thread_keep_collecting(trace);
    if (gs_window_state_at(&trace->window, span.frame, span.start_ns) != GS_WINDOW_OPEN)
        return;
    if (!track || span.end_ns < span.start_ns || span.end_ns > INT64_MAX) {
        gs_trace_count_loss(trace, GS_LOSS_INVALID, 1);
        return;
    }

    struct gs_track description = {.kind = GS_TRACK_OTHER, .name = track->name};
    if (track->is_gpu) {
        description.kind = GS_TRACK_QUEUE;
        description.api = description.timing = "program";
    }
    struct gs_arg converted[GS_MAX_PROGRAM_ARGS];
    struct gs_event event = {
        .track = gs_trace_track(trace, &description),
        .start_ns = span.start_ns,
        .end_ns = span.end_ns,
        .work = GS_NO_WORK,
        .args = converted,
        .arg_count = gs_program_args(args, count, converted),
    };
    gs_event_take_name(&event, gs_or_unnamed(name));
    if (track->is_gpu && !event.category_name) {
        event.category = GS_CATEGORY_OTHER;
        event.category_name = GPU_ZONE_CATEGORY;
    }
    event.work.frame = span.frame;
    write_with_frame(trace, &event, track->is_gpu ? GS_NONE : gs_stored_frame(span.frame));
}
