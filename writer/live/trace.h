/* One live trace: its tracks, frames and sources, and where its events wait.
 * It is never freed, and has one recording after another. writer/front_end/api.h documents the
 * calls. */
#ifndef GPUSPAN_WRITER_LIVE_TRACE_H
#define GPUSPAN_WRITER_LIVE_TRACE_H

#include "writer/live/file/recording.h"
#include "writer/live/frames.h"
#include "writer/live/intake/collector.h"
#include "writer/live/intake/inbox.h"
#include "writer/live/intake/thread_log.h"
#include "writer/live/openings.h"
#include "writer/live/tracks.h"
#include "writer/live/trigger.h"
#include "writer/live/window.h"

/* A handle is a serial number above a slot. The main trace has slot 0. */
#define GS_MAX_TRACES 16

/* What the program's threads read, what they change, and what the encoder changes are kept on
 * different cache lines. */
struct gs_trace {
    _Atomic uint64_t handle; /* of its recording; 0 while it is stopped */
    _Atomic(struct gs_overlay *) overlay;
    struct gs_window window;
    unsigned slot;
    bool is_inherited; /* through fork: its threads are gone, and its locks may be held */
    bool has_frame_zone;
    atomic_bool has_front_ends;
    atomic_bool has_gpu_api; /* one of them is not NVTX */
    struct gs_trace *next_inherited;
    char *wanted_path; /* with its folder resolved; NULL if it has no file */
    struct gs_options options;
    struct gs_process process;
    char program[256];
    struct gs_tracks tracks;
    struct gs_collector collector;

    /* Keeps the collector running while threads of the program have events to give. */
    struct gs_work_source program_source;
    atomic_uint polled_logs;
    atomic_bool is_program_source_listed;

    char before_recording[GS_CACHE_LINE];
    struct gs_mutex recording_lock;
    struct gs_recording recording;
    uint64_t drain_start_ns;
    int64_t open_spans;     /* zones and async spans that have begun and not ended */
    bool holds_zones;       /* whose begins are not among those */
    atomic_bool is_settled; /* the window is over, and the sources have nothing more from it */
    struct gs_openings openings;
    struct gs_trigger trigger;
    char after_recording[GS_CACHE_LINE];

    struct gs_inboxes inboxes;
    struct gs_thread_logs logs;
    _Atomic uint64_t losses[GS_LOSS_COUNT]; /* not yet in the recording's */
    atomic_bool has_lost_a_device;
    _Atomic uint64_t submit_count;
    char before_frames[GS_CACHE_LINE];
    struct gs_frames frames;
};

/* A stopped one. NULL if memory ran out. */
struct gs_trace *gs_trace_create(unsigned slot, const struct gs_options *options);
/* In a forked child. */
void gs_trace_disown(struct gs_trace *trace);

/* The caller keeps these three apart. Starting returns 0 or an errno. Stopping leaves the file open
 * for the GPU work that is still running; it returns false if the file could not be written. */
int gs_trace_start(struct gs_trace *trace, const struct gs_recording_plan *plan);
bool gs_trace_stop(struct gs_trace *trace);
void gs_trace_finish_at_exit(struct gs_trace *trace);

const struct gs_track *gs_trace_track(struct gs_trace *trace, const struct gs_track *description);
/* Through its track's inbox. False if it is lost, which has been counted. */
bool gs_trace_post(struct gs_trace *trace, const struct gs_event *event);
void gs_trace_record(struct gs_trace *trace, const char *name, const struct gs_arg *args,
                     size_t arg_count);
bool gs_trace_add_source(struct gs_trace *trace, struct gs_work_source *source);
/* A flush that also has the GPU work that has finished, and maybe writes the history. False if the
 * file could not be written. */
bool gs_trace_catch_up(struct gs_trace *trace, bool writes_history);

/* Only a program that uses gpuspan.h can read one, so others are spared the work. */
void gs_trace_add_overlay(struct gs_trace *trace);

void gs_trace_poll_log(struct gs_trace *trace, struct gs_thread_log *log);
void gs_trace_retire_log(struct gs_trace *trace, struct gs_thread_log *log);

static inline void gs_trace_count_loss(struct gs_trace *trace, enum gs_loss loss, uint64_t count)
{
    atomic_fetch_add_explicit(&trace->losses[loss], count, memory_order_relaxed);
}

static inline uint64_t gs_trace_frame(const struct gs_trace *trace)
{
    return atomic_load_explicit(&trace->frames.number, memory_order_relaxed);
}

#endif
