/* One thread's events for one trace, in order, on their way to the collector.
 * Only that thread writes to its log, which never blocks, and a plain zone takes three words and no
 * lock. One reader at a time drains all of a trace's logs, and frees those that are retired. */
#ifndef GPUSPAN_WRITER_INTAKE_THREAD_LOG_H
#define GPUSPAN_WRITER_INTAKE_THREAD_LOG_H

#include "base/array.h"
#include "base/os/thread.h"
#include "model/event.h"
#include "model/losses.h"

/* This is the limit for all of a trace's logs together. */
#define GS_LOGS_MAX_BYTES (64 << 20)

/* What gpuspan_name points to. Its texts are static. */
struct gpuspan_interned {
    const char *name;
    const char *category_name; /* NULL for the default */
};

static inline void gs_event_take_name(struct gs_event *event, const struct gpuspan_interned *name)
{
    event->name = name->name;
    event->category = name->category_name ? GS_CATEGORY_OTHER : GS_CATEGORY_CPU_ZONE;
    event->category_name = name->category_name;
}

/* Gives the event `frame` as its first argument, with `args` as the room for the new list. */
void gs_event_prepend_frame(struct gs_event *event, uint64_t frame,
                            struct gs_arg args[GS_EVENT_MAX_ARGS]);

/* An entry's first word has a tag in its low bits, and a number in the rest. */
enum gs_log_tag {
    GS_LOG_BEGIN, /* the time; then the name */
    GS_LOG_END,   /* the time */
    GS_LOG_FRAME, /* then the frame of what follows */
    GS_LOG_COPY,  /* then an event copy */
    GS_LOG_JUMP,  /* then the next block */
};
#define GS_LOG_TAG_BITS 3

union gs_log_word {
    uint64_t number;
    const void *pointer;
};

struct gs_log_block;

/* Under --min-duration, the reader holds a zone's begin until it is known to be long enough. */
struct gs_held_zone {
    const struct gs_track *track;
    struct gs_event_copy *begin; /* NULL once it is passed on */
    bool is_lost;
};

struct gs_thread_log {
    /* These belong to the thread. */
    _Atomic(union gs_log_word *) at; /* all before it may be read */
    union gs_log_word *end;
    uint64_t frame;
    uint64_t recording; /* the handle of the recording that it is for */
    const struct gs_track *track;
    struct gs_thread_logs *all;
    bool is_polled; /* it keeps the collector running */
    bool has_lost_an_end;

    char between[GS_CACHE_LINE];
    struct gs_mutex spares_lock;
    struct gs_log_block *spares;
    atomic_size_t unread_blocks;
    atomic_bool is_retired; /* the thread sets it as its last use of the log */

    /* These belong to the reader. */
    struct gs_log_block *block;
    union gs_log_word *read_at;
    uint64_t read_frame;
    GS_ARRAY(struct gs_held_zone) held;
    struct gs_thread_log *next;
};

struct gs_thread_logs {
    void (*wake_reader)(struct gs_thread_logs *all);
    atomic_size_t total_bytes;
    _Atomic(struct gs_thread_log *) added;
    struct gs_thread_log *first; /* the reader's */
    unsigned drain_count;
};

/* Returns NULL if memory ran out. */
struct gs_thread_log *gs_thread_log_create(struct gs_thread_logs *all, const struct gs_track *track,
                                           uint64_t recording);

/* Copies any event. One that is not an end or a renaming gets `frame` as its first argument. An end
 * may go past the limit, so that no zone that has begun loses it. */
enum gs_loss gs_thread_log_write(struct gs_thread_log *log, const struct gs_event *event,
                                 uint64_t frame);

/* These are fast paths for the log's own track. If one returns false, use gs_thread_log_write. */
static inline bool gs_thread_log_begin(struct gs_thread_log *log, uint64_t time_ns, uint64_t frame,
                                       const struct gpuspan_interned *name)
{
    union gs_log_word *at = atomic_load_explicit(&log->at, memory_order_relaxed);
    if (log->end - at < 2 || frame != log->frame)
        return false;
    /* The reader's core had the block last. */
    __builtin_prefetch(at + 32, 1);
    at[0].number = time_ns << GS_LOG_TAG_BITS | GS_LOG_BEGIN;
    at[1].pointer = name;
    atomic_store_explicit(&log->at, at + 2, memory_order_release);
    return true;
}

static inline bool gs_thread_log_end(struct gs_thread_log *log, uint64_t time_ns)
{
    union gs_log_word *at = atomic_load_explicit(&log->at, memory_order_relaxed);
    if (at == log->end)
        return false;
    at->number = time_ns << GS_LOG_TAG_BITS | GS_LOG_END;
    atomic_store_explicit(&log->at, at + 1, memory_order_release);
    return true;
}

struct gs_log_reader {
    uint64_t recording; /* the logs of other recordings are skipped */
    void (*take)(void *context, struct gs_thread_log *log, struct gs_event *event);
    void (*after_log)(void *context, struct gs_thread_log *log);
    void *context;
};

void gs_thread_logs_drain(struct gs_thread_logs *all, const struct gs_log_reader *reader);

#endif
