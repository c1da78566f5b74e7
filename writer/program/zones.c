#include "writer/program/zones.h"

#include "base/hash.h"
#include "base/intern.h"
#include "base/log.h"
#include "model/format/lanes.h"
#include "writer/forward/forward.h"
#include "writer/program/names.h"

/* One more level is left for a call inside the innermost zone. */
#define MAX_OPEN_ZONES (GS_MAX_NESTING - 1)
/* Tokens differ between threads, so that a zone that is ended on the wrong one ends nothing. */
#define TOKEN_BITS_PER_THREAD 44
/* Some programs number their ranges, and so never repeat a path. */
#define MAX_PATHS 100000
#define MAX_PATH_BYTES (16 << 20)

struct open_zone {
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

struct gs_program_thread {
    GS_ARRAY(struct open_zone) zones;
    uint64_t last_token;
    struct gs_thread_log *logs[GS_MAX_TRACES];
    struct gs_thread_tracks tracks[GS_MAX_TRACES];
    char *name;
};

_Thread_local struct gs_program_thread *gs_this_thread;

/* A later destructor of the thread may still have a zone, or make a call. */
static _Thread_local bool has_ended;
static struct gs_thread_key thread_key;

static void leave_trace(struct gs_program_thread *thread, struct gs_trace *trace)
{
    if (thread->logs[trace->slot])
        gs_trace_retire_log(trace, thread->logs[trace->slot]);
    thread->logs[trace->slot] = NULL;
    gs_thread_tracks_return(&thread->tracks[trace->slot], &trace->tracks);
}

/* The thread's open zones stay for the child to end, but no recording has their handles. */
GS_IN_FORKED_CHILD(forget_traces)
{
    struct gs_program_thread *thread = gs_this_thread;
    for (size_t slot = 0; thread && slot < GS_MAX_TRACES; slot++) {
        thread->logs[slot] = NULL;
        thread->tracks[slot].track = NULL;
        GS_ARRAY_FINISH(&thread->tracks[slot].domains);
    }
}

/* Returns NULL if memory ran out. */
__attribute__((noinline)) static struct gs_program_thread *create_thread(void)
{
    static _Atomic uint64_t thread_count;
    GS_KEEP_ERRNO;
    struct gs_program_thread *thread = calloc(1, sizeof *thread);
    if (!thread || !gs_thread_key_set(&thread_key, thread)) {
        free(thread);
        return NULL;
    }
    thread->last_token = thread_count++ << TOKEN_BITS_PER_THREAD;
    return gs_this_thread = thread;
}

static inline struct gs_program_thread *get_thread(void)
{
    struct gs_program_thread *thread = gs_this_thread;
    return thread ? thread : create_thread();
}

static const struct gs_track *track_of(struct gs_program_thread *thread, struct gs_trace *trace)
{
    struct gs_thread_tracks *own = &thread->tracks[trace->slot];
    return own->track ? own->track
                      : gs_thread_tracks_claim(own, &trace->tracks, thread->name, has_ended);
}

const struct gs_track *gs_this_thread_track(struct gs_trace *trace)
{
    if (trace->is_inherited)
        return gs_process_track(&trace->tracks);
    struct gs_program_thread *thread = get_thread();
    return thread ? track_of(thread, trace) : gs_overflow_track(&trace->tracks, GS_TRACK_THREAD);
}

static void rename_track(struct gs_trace *trace, const struct gs_track *track, const char *name)
{
    gs_this_thread_write_nonblocking(trace, &(struct gs_event){.kind = GS_EVENT_TRACK_NAME,
                                                               .track = track,
                                                               .name = name,
                                                               .start_ns = gs_now_ns()});
}

__attribute__((noinline)) static struct gs_thread_log *
open_log(struct gs_program_thread *thread, struct gs_trace *trace, bool is_polled)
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

/* Returns the log for the trace's present recording, or NULL if there is none or memory ran out.
 * A front end's calls need no `is_polled`, since its sources keep the collector running. */
static inline struct gs_thread_log *log_for(struct gs_program_thread *thread,
                                            struct gs_trace *trace, bool is_polled)
{
    struct gs_thread_log *log = thread->logs[trace->slot];
    if (log && log->recording == atomic_load_explicit(&trace->handle, memory_order_relaxed) &&
        log->is_polled >= is_polled)
        return log;
    return open_log(thread, trace, is_polled);
}

void gs_this_thread_keep_collecting(struct gs_trace *trace)
{
    struct gs_program_thread *thread = get_thread();
    if (thread)
        log_for(thread, trace, true);
}

void gs_this_thread_write_nonblocking(struct gs_trace *trace, const struct gs_event *event)
{
    struct gs_program_thread *thread = gs_this_thread;
    struct gs_thread_log *log = thread && event->track == thread->tracks[trace->slot].track
                                    ? log_for(thread, trace, false)
                                    : NULL;
    if (!log) {
        gs_trace_write_nonblocking(trace, event);
        return;
    }
    enum gs_loss loss = gs_thread_log_write(log, event, gs_frames_at(trace, event->start_ns));
    if (loss)
        gs_trace_count_loss(trace, loss, 1);
}

/* A borrowed track keeps its name, so the thread gives it back, and its next event takes another.
 * Zones must end on the track on which they began. */
static void show_name(struct gs_program_thread *thread, struct gs_trace *trace)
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
    struct gs_program_thread *thread = name ? get_thread() : NULL;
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

void gs_name_thread_by_id(struct gs_trace *trace, uint32_t tid, const char *name)
{
    if (trace->is_inherited)
        return;
    GS_KEEP_ERRNO;
    bool is_this = tid == gs_thread_id();
    const struct gs_track *track =
        is_this ? gs_this_thread_track(trace) : gs_tracks_find_thread(&trace->tracks, tid, name);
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
    const char *interned = tools ? gs_intern_text(name) : NULL;
    if (interned)
        gs_forward_name_thread(tools, interned);
}

static inline bool has_room(const struct gs_program_thread *thread)
{
    return thread->zones.count < thread->zones.capacity && thread->zones.count < MAX_OPEN_ZONES;
}

__attribute__((noinline)) static bool make_room(struct gs_program_thread *thread,
                                                struct gs_trace *trace)
{
    GS_KEEP_ERRNO;
    bool is_too_deep = thread && thread->zones.count >= MAX_OPEN_ZONES;
    if (thread && !is_too_deep && GS_ARRAY_RESERVE(&thread->zones, 1))
        return true;
    if (trace && gs_trace_window(trace) == GS_WINDOW_OPEN)
        gs_trace_count_loss(trace, is_too_deep ? GS_LOSS_INVALID : GS_LOSS_NO_MEMORY, 1);
    return false;
}

/* `trace` may be NULL. A token has the trace's slot, for an end that finds no zone. */
static inline struct open_zone *push(struct gs_program_thread *thread, struct gs_trace *trace,
                                     const char *name)
{
    if (!(thread && has_room(thread)) && (!make_room(thread, trace) || !thread))
        return NULL;
    struct open_zone *zone = &thread->zones.items[thread->zones.count++];
    thread->last_token += GS_MAX_TRACES;
    *zone = (struct open_zone){
        .token = thread->last_token + (trace ? trace->slot : 0), .trace = trace, .name = name};
    return zone;
}

/* Returns NULL, and counts a loss, if memory ran out. */
static inline struct gs_thread_log *join_recording(struct gs_program_thread *thread,
                                                   struct open_zone *zone)
{
    struct gs_thread_log *log = log_for(thread, zone->trace, true);
    if (log) {
        zone->recording = log->recording;
        zone->track = log->track;
    } else if (zone->trace->handle) {
        gs_trace_count_loss(zone->trace, GS_LOSS_NO_MEMORY, 1);
    }
    return log;
}

/* A frame zone inside another one does not count as a frame. */
__attribute__((noinline)) static void enter_if_frame(struct gs_program_thread *thread,
                                                     struct open_zone *zone, uint64_t now_ns)
{
    if (!gs_frames_are_named(zone->trace, zone->name))
        return;
    GS_ARRAY_FOR_EACH (outer, &thread->zones)
        if (outer->is_frame && outer->recording == zone->recording)
            return;
    zone->is_frame = true;
    gs_frames_enter_zone(zone->trace, now_ns);
}

/* Returns false if the window is closed. */
static inline bool begin_now(struct gs_program_thread *thread, struct open_zone *zone,
                             uint64_t *now_ns, uint64_t *frame)
{
    const struct gs_trace *trace = zone->trace;
    *now_ns = gs_now_ns();
    if (trace->has_frame_zone)
        enter_if_frame(thread, zone, *now_ns);
    uint64_t number = gs_trace_frame(trace);
    *frame = gs_stored_frame(number);
    return gs_window_state_at(&trace->window, number, *now_ns) == GS_WINDOW_OPEN;
}

static void write_begin(struct open_zone *zone, struct gs_thread_log *log, struct gs_event *begin,
                        uint64_t frame)
{
    begin->kind = GS_EVENT_BEGIN;
    begin->track = zone->track;
    /* Threads can't share one nesting. */
    enum gs_loss loss = gs_track_is_overflow(zone->track) ? GS_LOSS_NO_MEMORY
                                                          : gs_thread_log_write(log, begin, frame);
    if (loss)
        gs_trace_count_loss(zone->trace, loss, 1);
    else
        zone->log = log;
}

__attribute__((noinline)) static void
write_program_begin(struct open_zone *zone, struct gs_thread_log *log, gpuspan_name name,
                    uint64_t now_ns, uint64_t frame, const gpuspan_arg *args, size_t count)
{
    struct gs_arg converted[GS_MAX_PROGRAM_ARGS];
    struct gs_event begin = {
        .start_ns = now_ns,
        .args = converted,
        .arg_count = gs_program_args(args, count, converted),
    };
    gs_event_take_name(&begin, name);
    write_begin(zone, log, &begin, frame);
}

__attribute__((noinline)) static gpuspan_zone begin_any(gpuspan_trace handle, gpuspan_name name,
                                                        const gpuspan_arg *args, size_t count)
{
    unsigned tools = gs_listeners() & GS_LISTENER_TOOLS;
    struct gs_trace *trace = gs_program_trace(handle);
    if (!trace && !tools)
        return 0;
    name = gs_or_unnamed(name);
    struct gs_program_thread *thread = get_thread();
    struct open_zone *zone = push(thread, trace, name->name);
    if (!zone)
        return 0;
    if (tools) {
        zone->tools = (uint8_t)tools;
        gs_forward_push(tools, name->name);
    }

    struct gs_thread_log *log = trace ? join_recording(thread, zone) : NULL;
    uint64_t now_ns;
    uint64_t frame;
    if (log && begin_now(thread, zone, &now_ns, &frame)) {
        if (count == 0 && gs_thread_log_begin(log, now_ns, frame, name))
            zone->log = log;
        else
            write_program_begin(zone, log, name, now_ns, frame, args, count);
    }
    return zone->token;
}

/* Reading the clock waits for all that came before it, so the usual case keeps its chains of loads
 * short, and starts them while the clock's own arithmetic is still under way. */
gpuspan_zone gpuspan_detail_begin(gpuspan_trace handle, gpuspan_name name, const gpuspan_arg *args,
                                  size_t count)
{
    if (count || !name ||
        __atomic_load_n(&gpuspan_detail_listeners, __ATOMIC_RELAXED) & GS_LISTENER_TOOLS)
        return begin_any(handle, name, args, count);
    uint64_t now_ns = gs_now_ns();
    unsigned slot = handle % GS_MAX_TRACES;
    struct gs_trace *trace = gs_traces_find(handle);
    struct gs_program_thread *thread = gs_this_thread;
    struct gs_thread_log *log = thread ? thread->logs[slot] : NULL;
    if (!trace || !log || log->recording != trace->handle || !log->is_polled ||
        !trace->has_overlay || trace->has_frame_zone || !gs_window_is_wide_open(&trace->window) ||
        !has_room(thread) || !gs_thread_log_begin(log, now_ns, gs_trace_frame(trace), name))
        return begin_any(handle, name, NULL, 0);
    thread->last_token += GS_MAX_TRACES;
    thread->zones.items[thread->zones.count++] = (struct open_zone){
        .token = thread->last_token + slot,
        .recording = log->recording,
        .trace = trace,
        .track = log->track,
        .log = log,
        .name = name->name,
    };
    return thread->last_token + slot;
}

uint64_t gs_this_thread_begin_zone(struct gs_trace *trace, const char *domain, const char *name,
                                   const struct gs_arg *args, size_t arg_count)
{
    if (!trace->handle)
        return 0;
    GS_KEEP_ERRNO;
    struct gs_program_thread *thread = get_thread();
    struct open_zone *zone = push(thread, trace, gs_unnamed.name);
    if (!zone)
        return 0;
    char *copy = name && *name ? strdup(name) : NULL;
    if (copy) {
        zone->name = copy;
        zone->owns_name = true;
    } else if (name && *name) {
        gs_warn_of_no_room();
    }

    struct gs_thread_log *log = join_recording(thread, zone);
    if (log && domain)
        zone->track = gs_thread_tracks_domain(&thread->tracks[trace->slot], &trace->tracks, domain);
    struct gs_event begin = {
        .category = GS_CATEGORY_CPU_ZONE, .name = zone->name, .args = args, .arg_count = arg_count};
    uint64_t frame;
    if (log && begin_now(thread, zone, &begin.start_ns, &frame))
        write_begin(zone, log, &begin, frame);
    return zone->token;
}

static inline bool is_in_recording(const struct open_zone *zone)
{
    return zone->recording &&
           zone->recording == atomic_load_explicit(&zone->trace->handle, memory_order_relaxed);
}

static void end_in_recording(struct open_zone *zone, uint64_t now_ns, const struct gs_arg *args,
                             size_t count)
{
    struct gs_thread_log *log = zone->log;
    if (!is_in_recording(zone))
        return;
    zone->recording = 0;
    if (log && (count || zone->track != log->track || !gs_thread_log_end(log, now_ns))) {
        const struct gs_event end = {.kind = GS_EVENT_END,
                                     .track = zone->track,
                                     .start_ns = now_ns,
                                     .args = args,
                                     .arg_count = count};
        enum gs_loss loss = gs_thread_log_write(log, &end, log->frame);
        if (loss)
            gs_trace_count_loss(zone->trace, loss, 1);
    }
    if (zone->is_frame)
        gs_frames_leave_zone(zone->trace, now_ns);
}

static void cut_short(struct open_zone *zone, uint64_t now_ns)
{
    end_in_recording(zone, now_ns, &GS_BOOL_ARG("unfinished", true), 1);
}

static void remove_zone(struct gs_program_thread *thread, struct open_zone *zone)
{
    if (zone->tools)
        gs_forward_pop(zone->tools);
    if (zone->owns_name)
        free((char *)zone->name);
    for (; zone + 1 < thread->zones.items + thread->zones.count; zone++) {
        zone[0] = zone[1];
        zone->path = NULL;
    }
    thread->zones.count--;
}

__attribute__((noinline)) static void end_any(uint64_t token, uint64_t now_ns,
                                              const gpuspan_arg *args, size_t count)
{
    GS_KEEP_ERRNO;
    struct gs_program_thread *thread = gs_this_thread;
    size_t after = thread ? thread->zones.count : 0;
    while (after > 0 && thread->zones.items[after - 1].token != token)
        after--;
    if (after == 0) {
        struct gs_trace *trace = gs_traces[token % GS_MAX_TRACES];
        if (trace && gs_trace_window(trace) == GS_WINDOW_OPEN)
            gs_trace_count_loss(trace, GS_LOSS_INVALID, 1);
        return;
    }

    /* Zones of other traces and domains need not nest with it. */
    struct open_zone *zone = &thread->zones.items[after - 1];
    for (struct open_zone *inner = thread->zones.items + thread->zones.count; --inner > zone;) {
        if (inner->track == zone->track) {
            cut_short(inner, now_ns);
            remove_zone(thread, inner);
        }
    }
    struct gs_arg converted[GS_MAX_PROGRAM_ARGS];
    end_in_recording(zone, now_ns, converted, gs_program_args(args, count, converted));
    remove_zone(thread, zone);
}

void gpuspan_detail_end(gpuspan_zone token, const gpuspan_arg *args, size_t count)
{
    uint64_t now_ns = gs_now_ns();
    struct gs_program_thread *thread = gs_this_thread;
    if (thread && thread->zones.count && count == 0) {
        const struct open_zone *zone = &thread->zones.items[thread->zones.count - 1];
        bool is_plain = !zone->tools && !zone->owns_name && !zone->is_frame;
        if (zone->token == token && is_plain && zone->log && is_in_recording(zone) &&
            gs_thread_log_end(zone->log, now_ns)) {
            thread->zones.count--;
            return;
        }
    }
    end_any(token, now_ns, args, count);
}

void gs_this_thread_end_zone(uint64_t zone)
{
    if (zone)
        end_any(zone, gs_now_ns(), NULL, 0);
}

void gs_cut_zones_short(struct gs_program_thread *thread, const struct gs_trace *trace)
{
    uint64_t now_ns = gs_now_ns();
    for (size_t after = thread ? thread->zones.count : 0; after > 0; after--)
        if (thread->zones.items[after - 1].trace == trace)
            cut_short(&thread->zones.items[after - 1], now_ns);
}

static void destroy_thread(void *argument)
{
    struct gs_program_thread *thread = argument;
    uint64_t now_ns = gs_now_ns();
    while (thread->zones.count) {
        struct open_zone *zone = &thread->zones.items[thread->zones.count - 1];
        cut_short(zone, now_ns);
        remove_zone(thread, zone);
    }
    for (size_t slot = 0; slot < GS_MAX_TRACES; slot++)
        if (thread->tracks[slot].track)
            leave_trace(thread, gs_traces[slot]);
    gs_this_thread = NULL;
    has_ended = true;
    GS_ARRAY_FINISH(&thread->zones);
    free(thread->name);
    free(thread);
}

__attribute__((constructor)) static void watch_threads(void)
{
    gs_thread_key_init(&thread_key, destroy_thread);
}

/* GPU work is named long after its zones have ended, so each distinct path of zones is interned.
 * It returns NULL if there is no room. */
static const char *find_path(const char *outer, const struct open_zone *zone)
{
    static atomic_size_t path_count;
    static atomic_size_t path_bytes;
    uint64_t name_key = zone->owns_name ? gs_hash_text(zone->name) : (uintptr_t)zone->name;
    uint64_t key = GS_KEY_OF((uintptr_t)outer, name_key);
    const char *path = gs_intern_cache_get(key);
    if (path)
        return path;
    if (path_count >= MAX_PATHS || path_bytes >= MAX_PATH_BYTES) {
        GS_ONCE(gs_trace_notice(zone->trace, true,
                                "too many distinct paths of zones; GPU work from a new one has "
                                "the path of the zones around it, if any"));
        return NULL;
    }
    path = gs_intern_path(outer, zone->name);
    path_count++;
    path_bytes += path ? strlen(path) : 0;
    gs_intern_cache_put(key, path);
    return path;
}

const char *gs_this_thread_zone_path(void)
{
    struct gs_program_thread *thread = gs_this_thread;
    const char *path = NULL;
    for (size_t i = 0; thread && i < thread->zones.count; i++) {
        struct open_zone *zone = &thread->zones.items[i];
        if (!is_in_recording(zone) || zone->trace->slot != 0)
            continue;
        if (!zone->path)
            zone->path = find_path(path, zone);
        if (!zone->path)
            break;
        path = zone->path;
    }
    return path;
}
