/* What we keep for each of the program's threads: its logs, its open zones and its name. */
#ifndef GPUSPAN_WRITER_ZONES_THREAD_H
#define GPUSPAN_WRITER_ZONES_THREAD_H

#include "writer/live/thread_tracks.h"
#include "writer/live/trace.h"

struct gs_open_zone {
    uint64_t token;
    uint64_t recording; /* its handle; 0 if the zone is for other tools alone */
    struct gs_trace *trace;
    const struct gs_track *track;
    struct gs_thread_log *log; /* NULL if its begin was not written */
    const char *name;
    const char *path; /* NULL until it is asked for */
    uint8_t tools;
    bool owns_name;
    bool is_frame;
};

struct gs_thread {
    GS_ARRAY(struct gs_open_zone) zones;
    uint64_t last_token;
    struct gs_thread_log *logs[GS_MAX_TRACES];
    struct gs_thread_tracks tracks[GS_MAX_TRACES];
    char *name;
};

/* NULL until the thread first needs it. */
extern _Thread_local struct gs_thread *gs_this_thread;

/* NULL if memory ran out. */
struct gs_thread *gs_thread_create(void);

static inline struct gs_thread *gs_thread_get(void)
{
    struct gs_thread *thread = gs_this_thread;
    return thread ? thread : gs_thread_create();
}

struct gs_thread_log *gs_thread_open_log(struct gs_thread *thread, struct gs_trace *trace,
                                         bool is_polled);

/* For the trace's present recording. NULL if there is none, or memory ran out. A front end's calls
 * need no `is_polled`: its sources keep the collector running. */
static inline struct gs_thread_log *gs_thread_log_for(struct gs_thread *thread,
                                                      struct gs_trace *trace, bool is_polled)
{
    struct gs_thread_log *log = thread->logs[trace->slot];
    if (log && log->recording == atomic_load_explicit(&trace->handle, memory_order_relaxed) &&
        log->is_polled >= is_polled)
        return log;
    return gs_thread_open_log(thread, trace, is_polled);
}

/* Of the calling thread. */
const struct gs_track *gs_thread_track(struct gs_trace *trace);
/* Through the calling thread's log if it is for that thread's track, to keep their order. */
void gs_thread_post(struct gs_trace *trace, const struct gs_event *event);
/* Any thread of this process. */
void gs_thread_name_by_id(struct gs_trace *trace, uint32_t tid, const char *name);

#endif
