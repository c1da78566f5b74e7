#include "writer/trace/recording.h"

#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "model/event_copy.h"
#include "model/output_path.h"
#include "model/window_text.h"
#include "writer/trace/overlay.h"

#define TRACE_OF(pointer, member) \
    ((struct gs_trace *)((char *)(pointer)-offsetof(struct gs_trace, member)))

/* The flag is cleared before the count is read, so a log that this misses adds the source again. */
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
        free(trace);
        return NULL;
    }

    trace->slot = slot;
    trace->options = *options;
    trace->has_frame_zone = options->frame_zone[0];
    gs_path_make_absolute(trace->options.trigger);
    gs_path_make_absolute(trace->options.dump_shaders);
    gs_window_init(&trace->window, &trace->options, &trace->collector);
    gs_collector_init(&trace->collector, gs_trace_flush_after_poll, trace);
    trace->program_source.poll = poll_program;
    trace->program_source.is_settled = is_program_settled;
    trace->logs.wake_reader = wake_for_logs;
    gs_mutex_init(&trace->recording_lock);
    gs_mutex_init(&trace->frames.lock);
    return trace;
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
    GS_ARRAY_FOR_EACH (copy, &trace->recording.metadata)
        gs_overlay_take(overlay, &(*copy)->event);
}

void gs_trace_add_overlay(struct gs_trace *trace)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&trace->recording_lock);
    struct gs_overlay *overlay = trace->overlay ? NULL : gs_overlay_create(frames_to_keep(trace));
    if (overlay) {
        restart_overlay(trace, overlay);
        trace->overlay = overlay;
    }
}

static bool open_file(struct gs_trace_recording *recording, const char *path,
                      const struct gs_track *process_track)
{
    /* Even escaped, the command line must leave room within a small --max-size. */
    char command_line[GS_TEXT_COPIED_BYTES];
    uint64_t share = recording->options.max_size / 16;
    gs_command_line(command_line,
                    share < sizeof command_line ? (size_t)share : sizeof command_line);
    char host[256];
    gs_host_name(host, sizeof host);
    char boot[40];
    gs_boot_id(boot, sizeof boot);
    struct gs_window_text window = {0};
    gs_window_text_add_options(&window, &recording->options);
    struct gs_arg args[GS_EVENT_MAX_ARGS] = {
        GS_UINT_ARG("format", GS_FORMAT_VERSION),
        GS_TEXT_ARG("version", GPUSPAN_VERSION),
        GS_TEXT_ARG("command_line", command_line),
        GS_TEXT_ARG("host", host),
        GS_TEXT_ARG("boot", boot),
        GS_TEXT_ARG("detail", gs_detail_name(recording->options.detail)),
        GS_UINT_ARG("realtime_ns", gs_wall_clock_ns()),
        GS_TEXT_ARG("window", window.text),
    };
    size_t arg_count = 0;
    while (args[arg_count].name)
        arg_count++;
    if (recording->options.every > 1)
        args[arg_count++] = GS_UINT_ARG("every", recording->options.every);
    if (gs_output_rank())
        args[arg_count++] = GS_TEXT_ARG("rank", gs_output_rank());
    struct gs_event header = gs_record_event(process_track, GS_RECORD_PROCESS, args, arg_count);
    return gs_stream_init(&recording->stream, path, recording->options.max_size, &header);
}

static bool close_file(struct gs_trace_recording *recording)
{
    if (recording->has_file && !gs_stream_close(&recording->stream))
        return false;
    gs_history_destroy(recording->history);
    recording->history = NULL;
    recording->has_file = false;
    return true;
}

static void warn_of_wrong_ending(const char *path)
{
    if (gs_path_names_utrace(path))
        gs_warn("%s will be in %s, which 'gpuspan convert' turns into u_trace; only that and "
                "'gpuspan run' write u_trace",
                path,
                gs_format_for_path(path) == GS_FORMAT_CHROME ? "Chrome's JSON format"
                                                             : "Perfetto's format");
    if (gs_path_ends_with(path, ".gz"))
        gs_warn("%s will be in Perfetto's format, uncompressed; only 'gpuspan run' and 'gpuspan "
                "convert' write gzip",
                path);
}

static int start_recording(struct gs_trace *trace, const struct gs_recording_plan *plan)
{
    struct gs_trace_recording *recording = &trace->recording;
    GS_LOCK_GUARD(&trace->recording_lock);
    if (!close_file(recording))
        return EBUSY;
    recording->options = trace->options;
    if (plan->is_flight_recorder && !gs_options_keep_history(&trace->options))
        recording->options.history.frames = GS_DEFAULT_KEPT_FRAMES;
    if (plan->path && !open_file(recording, plan->path, gs_process_track(&trace->tracks)))
        return errno;
    recording->has_file = plan->path != NULL;
    if (plan->path)
        warn_of_wrong_ending(plan->path);
    if (recording->has_file && gs_options_keep_history(&recording->options)) {
        recording->history = gs_history_create(&recording->options, &recording->stream);
        if (!recording->history)
            gs_warn("out of memory for a flight recorder; everything is written");
    }
    recording->handle = plan->handle;
    recording->is_started_by_program = plan->is_started_by_program;
    recording->is_over = false;
    recording->start_ns = gs_now_ns();
    for (size_t i = 0; recording->has_file && i < recording->metadata.count; i++) {
        struct gs_event *event = &recording->metadata.items[i]->event;
        event->start_ns = gs_now_ns();
        gs_stream_write(&recording->stream, event);
    }
    if (trace->overlay)
        restart_overlay(trace, trace->overlay);
    gs_window_start(&trace->window, &recording->options);
    return 0;
}

int gs_trace_start(struct gs_trace *trace, const struct gs_recording_plan *plan)
{
    /* What came since the last stop belongs to the last file. */
    gs_trace_flush(trace);
    int error = start_recording(trace, plan);
    if (error)
        return error;
    /* Work in flight has its numbers already. */
    gs_frames_restart(trace, !trace->has_front_ends);
    gs_window_set_closed(&trace->window, GS_CLOSED_BY_PAUSE | GS_CLOSED_BY_STOP, false);
    trace->handle = plan->handle;
    return 0;
}

static bool end_recording(struct gs_trace *trace)
{
    if (trace->has_frame_zone && gs_trace_frame(trace) == GS_BETWEEN_FRAMES)
        gs_trace_notice(
            trace,
            "there are no frames: no zone or NVTX range has the name that --frame-zone gives");
    gs_mutex_lock(&trace->recording_lock);
    gs_trace_drain(trace);
    /* From now on events go straight to the file, which keeps its end record. */
    if (trace->recording.history && !trace->recording.is_over)
        gs_history_write(trace->recording.history, GS_HISTORY_END);
    trace->recording.is_over = true;
    gs_mutex_unlock(&trace->recording_lock);
    return gs_trace_flush(trace);
}

bool gs_trace_stop(struct gs_trace *trace)
{
    gs_window_set_closed(&trace->window, GS_CLOSED_BY_STOP, true);
    trace->handle = 0;
    gs_trace_collect(trace);
    bool is_written = end_recording(trace);
    if (!trace->has_front_ends) {
        GS_LOCK_GUARD(&trace->recording_lock);
        close_file(&trace->recording);
    }
    return is_written;
}

void gs_trace_finish_at_exit(struct gs_trace *trace)
{
    gs_collector_abandon(&trace->collector);
    if (trace->handle)
        end_recording(trace);
    else
        gs_trace_flush(trace);
}

bool gs_trace_add_source(struct gs_trace *trace, struct gs_work_source *source)
{
    GS_KEEP_ERRNO;
    bool is_first = !trace->collector.has_sources;
    bool is_added = gs_collector_add(&trace->collector, source);
    /* The file must not say that it is complete once work can be pending. */
    if (is_added && is_first)
        gs_trace_flush(trace);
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
    log->is_retired = true;
    trace->polled_logs -= is_polled;
}
