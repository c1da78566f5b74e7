#include "writer/live/trace.h"

#include <stdio.h>

#include "base/log.h"
#include "model/event_copy.h"
#include "model/output_path.h"
#include "writer/live/overlay.h"
#include "writer/live/publish.h"

#define TRACE_OF(pointer, member) \
    ((struct gs_trace *)((char *)(pointer)-offsetof(struct gs_trace, member)))

/* It is unlisted before it looks, so a log that it misses adds it again. */
static bool poll_program(struct gs_work_source *source)
{
    struct gs_trace *trace = TRACE_OF(source, program_source);
    trace->is_program_source_listed = false;
    bool stays = trace->polled_logs && trace->handle;
    trace->is_program_source_listed = stays;
    return stays;
}

/* A drain takes all that the logs have. */
static bool is_program_settled(struct gs_work_source *source)
{
    (void)source;
    return true;
}

static void wake_for_logs(struct gs_thread_logs *logs)
{
    gs_collector_wake(&TRACE_OF(logs, logs)->collector);
}

struct gs_trace *gs_trace_create(unsigned slot, const struct gs_options *options)
{
    struct gs_trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    (void)snprintf(trace->program, sizeof trace->program, "%s", gs_program_name());
    trace->process = (struct gs_process){gs_random() >> 2, gs_process_id(), trace->program};
    if (!gs_tracks_init(&trace->tracks, &trace->process)) {
        gs_tracks_finish(&trace->tracks);
        free(trace);
        return NULL;
    }

    trace->slot = slot;
    trace->options = *options;
    trace->has_frame_zone = options->frame_zone[0];
    gs_path_make_absolute(trace->options.trigger);
    gs_path_make_absolute(trace->options.dump_shaders);
    gs_window_init(&trace->window, &trace->options, gs_process_start_ns());
    gs_collector_init(&trace->collector, gs_publish_after_poll, trace);
    trace->program_source.poll = poll_program;
    trace->program_source.is_settled = is_program_settled;
    trace->logs.wake_reader = wake_for_logs;
    gs_mutex_init(&trace->recording_lock);
    gs_mutex_init(&trace->frames.lock);
    gs_mutex_init(&trace->trigger.lock);
    return trace;
}

void gs_trace_disown(struct gs_trace *trace)
{
    trace->is_inherited = true;
    trace->handle = 0;
    gs_folder_watch_close(&trace->trigger.watch);
    if (trace->recording.has_file)
        gs_trace_file_disown(&trace->recording.stream.output.file);
}

static uint32_t frames_to_keep(const struct gs_trace *trace)
{
    uint64_t frames = trace->options.history.frames;
    return frames ? (uint32_t)frames : GS_DEFAULT_KEPT_FRAMES;
}

static void restart_overlay(struct gs_trace *trace, struct gs_overlay *overlay)
{
    gs_overlay_restart(overlay);
    gs_overlay_keep(overlay, frames_to_keep(trace));
    GS_ARRAY_FOR_EACH (fact, &trace->recording.facts)
        gs_overlay_take(overlay, &(*fact)->event);
}

void gs_trace_add_overlay(struct gs_trace *trace)
{
    GS_KEEP_ERRNO;
    gs_mutex_lock(&trace->recording_lock);
    struct gs_overlay *overlay = trace->overlay ? NULL : gs_overlay_create(frames_to_keep(trace));
    if (overlay) {
        restart_overlay(trace, overlay);
        trace->overlay = overlay;
    }
    gs_mutex_unlock(&trace->recording_lock);
}

int gs_trace_start(struct gs_trace *trace, const struct gs_recording_plan *plan)
{
    /* What came since the last stop belongs to the last file. */
    gs_publish_and_wait(trace);
    gs_mutex_lock(&trace->recording_lock);
    int error = gs_recording_start(&trace->recording, plan, &trace->options,
                                   gs_process_track(&trace->tracks));
    if (!error && trace->overlay)
        restart_overlay(trace, trace->overlay);
    if (!error)
        gs_trigger_start(trace);
    gs_mutex_unlock(&trace->recording_lock);
    if (error)
        return error;
    /* Work in flight has its numbers already. */
    gs_frames_start(trace, !trace->has_front_ends);
    gs_window_shut(&trace->window, GS_SHUT_BY_PAUSE | GS_SHUT_BY_STOP, false);
    trace->handle = plan->handle;
    return 0;
}

static void collect_finished_work(struct gs_trace *trace)
{
    if (trace->has_front_ends)
        gs_collector_await_poll(&trace->collector, GS_OUTPUT_STALL_NS);
}

bool gs_trace_catch_up(struct gs_trace *trace, bool writes_history)
{
    collect_finished_work(trace);
    if (writes_history)
        gs_publish_history(trace);
    return gs_publish_and_wait(trace);
}

static bool end_recording(struct gs_trace *trace)
{
    if (trace->has_frame_zone && gs_trace_frame(trace) == GS_BETWEEN_FRAMES)
        gs_trace_record(trace, GS_RECORD_NOTICE,
                        &GS_TEXT_ARG("text", "there are no frames: no zone or NVTX range has the "
                                             "name that --frame-zone gives"),
                        1);
    gs_mutex_lock(&trace->recording_lock);
    gs_trace_drain(trace);
    gs_recording_end(&trace->recording);
    gs_mutex_unlock(&trace->recording_lock);
    return gs_publish_and_wait(trace);
}

bool gs_trace_stop(struct gs_trace *trace)
{
    gs_window_shut(&trace->window, GS_SHUT_BY_STOP, true);
    trace->handle = 0;
    collect_finished_work(trace);
    bool is_written = end_recording(trace);
    if (!trace->has_front_ends) {
        gs_mutex_lock(&trace->recording_lock);
        gs_recording_close_file(&trace->recording);
        gs_mutex_unlock(&trace->recording_lock);
    }
    return is_written;
}

void gs_trace_finish_at_exit(struct gs_trace *trace)
{
    gs_collector_abandon(&trace->collector);
    if (trace->handle)
        end_recording(trace);
    else
        gs_publish_and_wait(trace);
}

const struct gs_track *gs_trace_track(struct gs_trace *trace, const struct gs_track *description)
{
    return trace->is_inherited ? gs_process_track(&trace->tracks)
                               : gs_tracks_find(&trace->tracks, description);
}

bool gs_trace_post(struct gs_trace *trace, const struct gs_event *event)
{
    if (trace->is_inherited)
        return false;
    bool is_filling_up;
    enum gs_loss loss =
        gs_inbox_post(&trace->inboxes, &gs_live_track(event->track)->inbox, event, &is_filling_up);
    if (loss)
        gs_trace_count_loss(trace, loss, 1);
    if (is_filling_up)
        gs_collector_wake(&trace->collector);
    return !loss;
}

void gs_trace_record(struct gs_trace *trace, const char *name, const struct gs_arg *args,
                     size_t arg_count)
{
    const struct gs_event record = {
        .kind = GS_EVENT_RECORD,
        .track = gs_process_track(&trace->tracks),
        .name = name,
        .start_ns = gs_now_ns(),
        .args = args,
        .arg_count = arg_count,
    };
    gs_trace_post(trace, &record);
}

bool gs_trace_add_source(struct gs_trace *trace, struct gs_work_source *source)
{
    GS_KEEP_ERRNO;
    bool is_first = !trace->collector.has_sources;
    bool is_added = gs_collector_add(&trace->collector, source);
    /* The file must not say that it is complete once work can be pending. */
    if (is_added && is_first)
        gs_publish_and_wait(trace);
    return is_added;
}

void gs_trace_poll_log(struct gs_trace *trace, struct gs_thread_log *log)
{
    log->is_polled = true;
    trace->polled_logs++;
    if (!trace->is_program_source_listed && !gs_trace_add_source(trace, &trace->program_source))
        GS_WARN_ONCE("can't start a thread; zones are written only at a flush and at exit");
}

void gs_trace_retire_log(struct gs_trace *trace, struct gs_thread_log *log)
{
    bool is_polled = log->is_polled;
    gs_thread_log_retire(log);
    trace->polled_logs -= is_polled;
}
