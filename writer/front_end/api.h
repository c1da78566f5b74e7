/* How a front end reaches the process's one writer. A program may bring its own libgpuspan.so of
 * another version, so all goes through one versioned entry point.
 * Every function may be called from any thread, and keeps errno. */
#ifndef GPUSPAN_WRITER_FRONT_END_API_H
#define GPUSPAN_WRITER_FRONT_END_API_H

#include "model/event.h"
#include "model/losses.h"
#include "model/options.h"

/* Raise it with any change to a type that this header uses. */
#define GS_WRITER_API_VERSION 2

/* As a span's self_ns: the span is ranked, and the writer works out its self time. */
#define GS_RANKED (GS_NONE - 1)

/* How many spans to gather for one `write`: few enough to stay in the cache and on a small stack,
 * and enough to share the writer's lock. */
#define GS_WRITE_GROUP_SIZE 16

struct gs_trace;

/* Something whose finished work the writer's thread collects: a device, say. */
struct gs_source {
    /* About every 10 ms. Must not wait for the GPU. False removes the source. */
    bool (*poll)(struct gs_source *source);
    /* At exit: collect what finishes before the deadline. May be NULL, as may the next. */
    void (*drain)(struct gs_source *source, uint64_t deadline_ns);
    /* Last of all: count what is still pending, without calling the driver. */
    void (*abandon)(struct gs_source *source);
    /* After a poll, once the window is over: whether all from inside it is written or counted.
     * NULL stands for never. */
    bool (*is_settled)(struct gs_source *source);
    struct gs_source *next; /* the writer's */
};

/* What ends a frame. Once one has been seen, those before it in this list no longer do. */
enum gs_frame_mark {
    GS_FRAME_MARK_PRESENT,
    GS_FRAME_MARK_BOUNDARY,
    GS_FRAME_MARK_PROGRAM,
    GS_FRAME_MARK_ZONE, /* --frame-zone, which rules from the start */
};

/* Set in a frame number under --frame-zone while no such zone is open. The writer stores the work
 * of such a number with no frame. */
#define GS_BETWEEN_FRAMES (UINT64_C(1) << 62)

static inline uint64_t gs_stored_frame(uint64_t frame)
{
    return frame & GS_BETWEEN_FRAMES ? GS_NONE : frame;
}

/* What the options and the program say of this moment. */
enum gs_window_state {
    GS_WINDOW_OPEN,
    GS_WINDOW_SHUT,
    GS_WINDOW_OVER, /* shut for good */
};

struct gs_writer_api {
    /* The process's main trace, created on first use and never freed. NULL if `api` is not to be
     * traced or there is no file, which has been said. In a forked child, a trace from the parent
     * ignores every call, and this gives a new one. */
    struct gs_trace *(*open)(enum gs_api api);
    const struct gs_options *(*options)(const struct gs_trace *trace);

    /* Equal descriptions give the same track; `index` and `process` are filled in. Never NULL:
     * past 4,096 tracks of a kind, or without memory, events share an overflow track. */
    const struct gs_track *(*track)(struct gs_trace *trace, const struct gs_track *description);
    /* The calling thread's. Once that has ended, the track may be another's. */
    const struct gs_track *(*thread_track)(struct gs_trace *trace);

    /* Encodes events now. This may wait for the output, up to 2 s, so it is for sources and for
     * hand-overs only. Give each queue's GS_RANKED spans in start order; their self_ns is set. */
    void (*write_blocking)(struct gs_trace *trace, struct gs_event *events, size_t count);
    /* Copies an event for the writer's thread, which runs while there is a source. Never waits. */
    void (*write_nonblocking)(struct gs_trace *trace, const struct gs_event *event);
    /* Posts a record about this moment. */
    void (*write_record_nonblocking)(struct gs_trace *trace, const char *name,
                                     const struct gs_arg *args, size_t arg_count);
    void (*count_loss)(struct gs_trace *trace, enum gs_loss loss, uint64_t count);
    /* The hand-over: all that was written, posted or counted is in the file on return, unless the
     * output has stalled. */
    void (*flush_blocking)(struct gs_trace *trace);

    /* False if it can't be polled, which has been said. The first source flushes. */
    bool (*add_source)(struct gs_trace *trace, struct gs_source *source);
    /* Waits for a callback that is running, so it can't be called from one. Then flushes: a trace
     * with no source has its end record. A source that is not there is ignored. */
    void (*remove_source)(struct gs_trace *trace, struct gs_source *source);
    /* Asks for a poll sooner than the next regular one. May make a system call. */
    void (*wake)(struct gs_trace *trace);

    /* The first of `count` new submit numbers. */
    uint64_t (*number_submits)(struct gs_trace *trace, uint64_t count);
    uint64_t (*frame)(const struct gs_trace *trace);
    void (*end_frame)(struct gs_trace *trace, enum gs_frame_mark mark);
    /* Whether end_frame would heed such a mark now. */
    bool (*ends_frames)(const struct gs_trace *trace, enum gs_frame_mark mark);
    /* Front ends ask this when work is submitted, and neither write nor count what is outside. */
    enum gs_window_state (*window)(const struct gs_trace *trace, uint64_t frame);
    /* The same for a time to come, if no trigger or call of the program changes it before. */
    enum gs_window_state (*window_at)(const struct gs_trace *trace, uint64_t frame,
                                      uint64_t time_ns);
    /* For cudaProfilerStart and cudaProfilerStop. Does nothing without --profiler-range. */
    void (*set_profiler_range)(struct gs_trace *trace, bool is_inside);
    /* Has a flight recorder write what it holds at the next flush or poll. */
    void (*note_device_loss)(struct gs_trace *trace);
    /* Whether the program has opened the main trace itself, or a front end has. Opens nothing. */
    bool (*is_open)(void);

    /* The calling thread's open zones, as gs_work.zone has them. The text lasts. NULL for none. */
    const char *(*zone_path)(void);
    /* Begins a zone of the calling thread, which may be a frame. With a `domain`, which must last,
     * it nests only with the zones of that domain, on a track of their own. The rest is copied. */
    uint64_t (*begin_zone)(struct gs_trace *trace, const char *domain, const char *name,
                           const struct gs_arg *args, size_t arg_count);
    /* Takes what begin_zone gave this thread, even if that was 0. */
    void (*end_zone)(uint64_t zone);
    /* Posts an instant, a counter or a part of an async span at this moment, if the window allows.
     * An async span may be a frame, so its end repeats its name. */
    void (*write_marker_nonblocking)(struct gs_trace *trace, struct gs_event *event);
    /* Any thread of this process, by its id. */
    void (*name_thread)(struct gs_trace *trace, uint32_t tid, const char *name);
};

/* NULL if this library does not speak `version`. */
__attribute__((visibility("default"))) const struct gs_writer_api *
gpuspan_writer_api(uint32_t version);

/* The id of the arrow from a submit to its work, unique across processes. */
static inline uint64_t gs_submit_flow_id(const struct gs_track *track, uint64_t submit)
{
    return track->process->id + submit + 1;
}

#endif
