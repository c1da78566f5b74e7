#include "writer/live/publish.h"

#include "writer/history/stretches.h"
#include "writer/live/intake/held_zones.h"
#include "writer/live/overlay.h"

static int change_in_open_spans(enum gs_event_kind kind)
{
    return (kind == GS_EVENT_BEGIN || kind == GS_EVENT_ASYNC_BEGIN) -
           (kind == GS_EVENT_END || kind == GS_EVENT_ASYNC_END);
}

static uint64_t calls_in(const struct gs_event *span)
{
    const struct gs_arg *calls =
        gs_category_is_action(span->category) ? gs_event_find_arg(span, GS_ARG_CALLS) : NULL;
    return calls ? calls->as_uint : 1;
}

void gs_trace_take(struct gs_trace *trace, struct gs_event *event)
{
    if (__builtin_expect(trace->openings.needs_events, 0))
        gs_openings_note_event(trace, event);
    if (gs_event_has_work(event)) {
        event->work.frame = gs_stored_frame(event->work.frame);
        /* Before the filter, so that what it leaves out still counts against later spans. */
        if (event->work.self_ns == GS_RANKED)
            event->work.self_ns = gs_busy_time_add(&gs_live_track(event->track)->busy,
                                                   event->start_ns, event->end_ns);
    }
    if (event->kind == GS_EVENT_SPAN &&
        event->end_ns - event->start_ns < trace->options.min_duration_ns &&
        event->category != GS_CATEGORY_FRAME) {
        gs_trace_count_loss(trace, GS_LOSS_MIN_DURATION, calls_in(event));
        return;
    }
    if (event->kind != GS_EVENT_SPAN)
        trace->open_spans += change_in_open_spans(event->kind);
    struct gs_overlay *overlay = atomic_load_explicit(&trace->overlay, memory_order_acquire);
    if (overlay)
        gs_overlay_take(overlay, event);
    gs_recording_take(&trace->recording, event);
}

/* A thread may be held up for all of a stop and a start. The ids and frame numbers that it then
 * posts would be taken for the new recording's. */
static void take_posted(void *context, struct gs_event *event)
{
    struct gs_trace *trace = context;
    bool is_numbered = gs_event_is_async(event) || event->category == GS_CATEGORY_FRAME;
    if (is_numbered && event->start_ns < trace->recording.start_ns)
        return;
    bool is_skipped = event->category == GS_CATEGORY_FRAME &&
                      gs_options_skip_frame(&trace->options, gs_moment_of(event).frame);
    if (!is_skipped)
        gs_trace_take(trace, event);
    else if (trace->recording.history)
        gs_history_take_skipped_frame(trace->recording.history, event);
}

static void take_logged(void *trace, struct gs_thread_log *log, struct gs_event *event)
{
    gs_held_zones_take(trace, log, event);
}

static void release_held(void *context, struct gs_thread_log *log)
{
    struct gs_trace *trace = context;
    gs_held_zones_release(trace, log);
    trace->holds_zones |= log->held.count > 0;
}

void gs_trace_drain(struct gs_trace *trace)
{
    trace->drain_start_ns = trace->options.min_duration_ns ? gs_now_ns() : 0;
    trace->holds_zones = false;
    gs_thread_logs_drain(&trace->logs, &(struct gs_log_reader){trace->recording.handle, take_logged,
                                                               release_held, trace});
    gs_inboxes_drain(&trace->inboxes, take_posted, trace);
}

static void move_losses(struct gs_trace *trace)
{
    for (enum gs_loss loss = 0; loss < GS_LOSS_COUNT; loss++) {
        if (!atomic_load_explicit(&trace->losses[loss], memory_order_relaxed))
            continue;
        uint64_t count = atomic_exchange(&trace->losses[loss], 0);
        gs_openings_note_loss(trace, loss);
        if (trace->recording.has_file)
            gs_stream_count_loss(&trace->recording.stream, loss, count);
    }
}

enum progress {
    NO_FILE,
    PUBLISHED,
    WRITING_HISTORY, /* which goes out in slices, so that others can have the lock between them */
};

/* If the process died now. */
static bool lacks_nothing(const struct gs_trace *trace)
{
    return !trace->recording.is_the_programs && !trace->recording.history &&
           (!trace->collector.has_sources ||
            (trace->is_settled && trace->open_spans == 0 && !trace->holds_zones));
}

/* By the counts at its end, the launcher knows that a history is written. */
static enum gs_ending ending_of(const struct gs_trace *trace, enum progress progress)
{
    if (progress == WRITING_HISTORY)
        return GS_ENDING_NONE;
    if (trace->recording.is_over || lacks_nothing(trace))
        return GS_ENDING_END;
    return trace->recording.history ? GS_ENDING_COUNTS : GS_ENDING_NONE;
}

static enum progress publish_once(struct gs_trace *trace, bool is_awaited)
{
    struct gs_recording *recording = &trace->recording;
    gs_mutex_lock(&trace->recording_lock);
    gs_trigger_look(trace);
    /* Causes are seen before the drain, so that the history has all that came before them. */
    bool has_lost_a_device = atomic_exchange(&trace->has_lost_a_device, false);
    bool is_triggered = recording->history && gs_history_look_for_trigger(recording->history);
    gs_trace_drain(trace);
    if (is_triggered)
        gs_history_start_write(recording->history, GS_HISTORY_TRIGGER);
    if (recording->history && has_lost_a_device)
        gs_history_write(recording->history, GS_HISTORY_DEVICE_LOSS);
    if (recording->history)
        gs_history_poll(recording->history);
    move_losses(trace);
    /* A program that uses gpuspan.h may still add spans to frames that are over. */
    if (recording->is_over || (trace->is_settled && !trace->holds_zones && !trace->overlay))
        gs_openings_judge(trace);
    enum progress progress = recording->has_file ? PUBLISHED : NO_FILE;
    if (recording->history && gs_history_is_writing(recording->history))
        progress = WRITING_HISTORY;
    if (recording->has_file)
        gs_stream_publish(&recording->stream, ending_of(trace, progress), is_awaited);
    gs_mutex_unlock(&trace->recording_lock);
    return progress;
}

/* False if there is no file. With no sources, no poll will come to finish a history. */
static bool publish(struct gs_trace *trace, bool is_awaited)
{
    enum progress progress = publish_once(trace, is_awaited);
    while (progress == WRITING_HISTORY && !trace->collector.has_sources)
        progress = publish_once(trace, is_awaited);
    return progress != NO_FILE;
}

void gs_publish_after_poll(void *context)
{
    struct gs_trace *trace = context;
    trace->is_settled = gs_window_state(&trace->window, gs_trace_frame(trace)) == GS_WINDOW_OVER &&
                        gs_collector_is_settled(&trace->collector);
    publish(trace, false);
}

bool gs_publish_and_wait(struct gs_trace *trace)
{
    struct gs_output *output = &trace->recording.stream.output;
    if (!publish(trace, true))
        return true;
    bool is_written = gs_output_wait(output);
    /* Events that a failed write lost are counted only now. */
    if (output->file.has_failed && publish(trace, true))
        gs_output_wait(output);
    return is_written && !output->file.has_failed;
}

void gs_trace_flush(struct gs_trace *trace)
{
    GS_KEEP_ERRNO;
    if (!trace->is_inherited)
        gs_publish_and_wait(trace);
}

/* Flattened: the calls on the way to the encoder would be a fifth of its work. */
__attribute__((flatten)) void gs_trace_write(struct gs_trace *trace, struct gs_event *events,
                                             size_t count)
{
    if (trace->is_inherited)
        return;
    GS_KEEP_ERRNO;
    gs_mutex_lock(&trace->recording_lock);
    for (size_t i = 0; i < count; i++)
        gs_trace_take(trace, &events[i]);
    gs_mutex_unlock(&trace->recording_lock);
}

void gs_publish_history(struct gs_trace *trace)
{
    gs_mutex_lock(&trace->recording_lock);
    gs_trace_drain(trace);
    if (trace->recording.history)
        gs_history_start_write(trace->recording.history, GS_HISTORY_CALL);
    gs_mutex_unlock(&trace->recording_lock);
    while (publish_once(trace, false) == WRITING_HISTORY)
        continue;
}
