#include "writer/zones/thread.h"

#include "base/intern.h"
#include "writer/forward/forward.h"
#include "writer/live/listeners.h"
#include "writer/live/traces.h"
#include "writer/zones/zones.h"

/* Tokens differ between threads, so that a zone that is ended on the wrong one ends nothing. */
#define TOKEN_BITS_PER_THREAD 44

_Thread_local struct gs_thread *gs_this_thread;

/* A later destructor of the thread may still have a zone, or make a call. */
static _Thread_local bool has_ended;

static struct gs_thread_key key;

static void leave_trace(struct gs_thread *thread, struct gs_trace *trace)
{
    if (thread->logs[trace->slot])
        gs_trace_retire_log(trace, thread->logs[trace->slot]);
    thread->logs[trace->slot] = NULL;
    gs_thread_tracks_return(&thread->tracks[trace->slot], &trace->tracks);
}

static void destroy_at_its_exit(void *argument)
{
    struct gs_thread *thread = argument;
    gs_zones_end_all(thread);
    for (size_t slot = 0; slot < GS_MAX_TRACES; slot++)
        if (thread->tracks[slot].track)
            leave_trace(thread, gs_traces[slot]);
    gs_this_thread = NULL;
    has_ended = true;
    GS_ARRAY_FINISH(&thread->zones);
    free(thread->name);
    free(thread);
}

/* Its open zones stay, to be ended, but no recording has their handles. */
GS_IN_FORKED_CHILD(forget_traces)
{
    struct gs_thread *thread = gs_this_thread;
    for (size_t slot = 0; thread && slot < GS_MAX_TRACES; slot++) {
        thread->logs[slot] = NULL;
        thread->tracks[slot].track = NULL;
        GS_ARRAY_FINISH(&thread->tracks[slot].domains);
    }
}

__attribute__((constructor)) static void watch_threads(void)
{
    gs_thread_key_init(&key, destroy_at_its_exit);
}

struct gs_thread *gs_thread_create(void)
{
    static _Atomic uint64_t thread_count;
    GS_KEEP_ERRNO;
    struct gs_thread *thread = calloc(1, sizeof *thread);
    if (!thread || !gs_thread_key_set(&key, thread)) {
        free(thread);
        return NULL;
    }
    thread->last_token = thread_count++ << TOKEN_BITS_PER_THREAD;
    return gs_this_thread = thread;
}

static const struct gs_track *track_of(struct gs_thread *thread, struct gs_trace *trace)
{
    struct gs_thread_tracks *own = &thread->tracks[trace->slot];
    return own->track ? own->track
                      : gs_thread_tracks_claim(own, &trace->tracks, thread->name, has_ended);
}

const struct gs_track *gs_thread_track(struct gs_trace *trace)
{
    if (trace->is_inherited)
        return gs_process_track(&trace->tracks);
    struct gs_thread *thread = gs_thread_get();
    return thread ? track_of(thread, trace) : gs_overflow_track(&trace->tracks, GS_TRACK_THREAD);
}

static void rename_track(struct gs_trace *trace, const struct gs_track *track, const char *name)
{
    gs_thread_post(trace, &(struct gs_event){.kind = GS_EVENT_TRACK_NAME,
                                             .track = track,
                                             .name = name,
                                             .start_ns = gs_now_ns()});
}

struct gs_thread_log *gs_thread_open_log(struct gs_thread *thread, struct gs_trace *trace,
                                         bool is_polled)
{
    GS_KEEP_ERRNO;
    uint64_t recording = trace->handle;
    struct gs_thread_log **log = &thread->logs[trace->slot];
    if (!recording || gs_track_is_overflow(track_of(thread, trace)))
        return NULL;
    if (!*log || (*log)->recording != recording) {
        if (*log)
            gs_trace_retire_log(trace, *log);
        *log = gs_thread_log_create(&trace->logs, track_of(thread, trace), recording);
        if (*log && thread->name && !gs_track_is_shared((*log)->track))
            rename_track(trace, (*log)->track, thread->name);
    }
    if (*log && is_polled && !(*log)->is_polled)
        gs_trace_poll_log(trace, *log);
    return *log;
}

void gs_thread_post(struct gs_trace *trace, const struct gs_event *event)
{
    struct gs_thread *thread = gs_this_thread;
    struct gs_thread_log *log = thread && event->track == thread->tracks[trace->slot].track
                                    ? gs_thread_log_for(thread, trace, false)
                                    : NULL;
    if (!log) {
        gs_trace_post(trace, event);
        return;
    }
    enum gs_loss loss = gs_thread_log_write(log, event, gs_frames_at(trace, event->start_ns));
    if (loss)
        gs_trace_count_loss(trace, loss, 1);
}

/* A borrowed track keeps its name, so the thread gives it back, and its next event takes another.
 * Zones must end on the track on which they began. */
static void show_name(struct gs_thread *thread, struct gs_trace *trace)
{
    const struct gs_track *track = thread->tracks[trace->slot].track;
    const struct gs_thread_log *log = thread->logs[trace->slot];
    bool is_shared = gs_track_is_shared(track);
    if (is_shared && thread->zones.count == 0)
        leave_trace(thread, trace);
    else if (!is_shared && log && log->recording == trace->handle)
        rename_track(trace, track, thread->name);
}

static bool name_this_thread(const char *name)
{
    struct gs_thread *thread = name ? gs_thread_get() : NULL;
    char *copy = thread ? strdup(name) : NULL;
    if (!copy)
        return false;
    free(thread->name);
    thread->name = copy;
    for (size_t slot = 0; slot < GS_MAX_TRACES; slot++)
        if (thread->tracks[slot].track)
            show_name(thread, gs_traces[slot]);
    return true;
}

void gs_thread_name_by_id(struct gs_trace *trace, uint32_t tid, const char *name)
{
    if (trace->is_inherited)
        return;
    GS_KEEP_ERRNO;
    bool is_this = tid == gs_thread_id();
    const struct gs_track *track =
        is_this ? gs_thread_track(trace) : gs_tracks_find_thread(&trace->tracks, tid, name);
    if (!track || gs_track_is_overflow(track))
        return;
    if (gs_track_is_shared(track))
        name_this_thread(name);
    else
        rename_track(trace, track, name);
}

void gpuspan_name_thread(const char *name)
{
    GS_KEEP_ERRNO;
    if (!name_this_thread(name))
        return;
    unsigned tools = gs_listeners() & GS_LISTENER_TOOLS;
    const char *lasting = tools ? gs_intern_text(name) : NULL;
    if (lasting)
        gs_forward_name_thread(tools, lasting);
}
