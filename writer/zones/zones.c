#include "writer/zones/zones.h"

#include "base/intern.h"
#include "model/format/lanes.h"
#include "writer/forward/forward.h"
#include "writer/live/listeners.h"
#include "writer/zones/program.h"

/* One more level is left for a call inside the innermost. */
#define MAX_OPEN_ZONES (GS_MAX_NESTING - 1)

static inline bool has_room(const struct gs_thread *thread)
{
    return thread->zones.count < thread->zones.capacity && thread->zones.count < MAX_OPEN_ZONES;
}

__attribute__((noinline)) static bool make_room(struct gs_thread *thread, struct gs_trace *trace)
{
    GS_KEEP_ERRNO;
    bool is_too_deep = thread && thread->zones.count >= MAX_OPEN_ZONES;
    if (thread && !is_too_deep && GS_ARRAY_RESERVE(&thread->zones, 1))
        return true;
    if (trace && gs_window_state(&trace->window, gs_trace_frame(trace)) == GS_WINDOW_OPEN)
        gs_trace_count_loss(trace, is_too_deep ? GS_LOSS_INVALID : GS_LOSS_NO_MEMORY, 1);
    return false;
}

/* `trace` may be NULL. A token has the trace's slot, for an end that finds no zone. */
static inline struct gs_open_zone *push(struct gs_thread *thread, struct gs_trace *trace,
                                        const char *name)
{
    if (!(thread && has_room(thread)) && (!make_room(thread, trace) || !thread))
        return NULL;
    struct gs_open_zone *zone = &thread->zones.items[thread->zones.count++];
    thread->last_token += GS_MAX_TRACES;
    *zone = (struct gs_open_zone){
        .token = thread->last_token + (trace ? trace->slot : 0), .trace = trace, .name = name};
    return zone;
}

/* NULL, and counted, if memory ran out. */
static inline struct gs_thread_log *join_recording(struct gs_thread *thread,
                                                   struct gs_open_zone *zone)
{
    struct gs_thread_log *log = gs_thread_log_for(thread, zone->trace, true);
    if (log) {
        zone->recording = log->recording;
        zone->track = log->track;
    } else if (zone->trace->handle) {
        gs_trace_count_loss(zone->trace, GS_LOSS_NO_MEMORY, 1);
    }
    return log;
}

/* A frame zone inside another is no frame. */
__attribute__((noinline)) static void enter_if_frame(struct gs_thread *thread,
                                                     struct gs_open_zone *zone, uint64_t now_ns)
{
    if (!gs_frames_are_named(zone->trace, zone->name))
        return;
    GS_ARRAY_FOR_EACH (outer, &thread->zones)
        if (outer->is_frame && outer->recording == zone->recording)
            return;
    zone->is_frame = true;
    gs_frames_enter_zone(zone->trace, now_ns);
}

/* False if the window is shut. */
static inline bool begin_now(struct gs_thread *thread, struct gs_open_zone *zone, uint64_t *now_ns,
                             uint64_t *frame)
{
    const struct gs_trace *trace = zone->trace;
    *now_ns = gs_now_ns();
    if (trace->has_frame_zone)
        enter_if_frame(thread, zone, *now_ns);
    uint64_t number = gs_trace_frame(trace);
    *frame = gs_stored_frame(number);
    return gs_window_state_at(&trace->window, number, *now_ns) == GS_WINDOW_OPEN;
}

static void write_begin(struct gs_open_zone *zone, struct gs_thread_log *log,
                        struct gs_event *begin, uint64_t frame)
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
write_program_begin(struct gs_open_zone *zone, struct gs_thread_log *log, gpuspan_name name,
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
    if (!name)
        name = &gs_unnamed;
    struct gs_thread *thread = gs_thread_get();
    struct gs_open_zone *zone = push(thread, trace, name->name);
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
    struct gs_thread *thread = gs_this_thread;
    struct gs_thread_log *log = thread ? thread->logs[slot] : NULL;
    if (!trace || !log || log->recording != trace->handle || !log->is_polled || !trace->overlay ||
        trace->has_frame_zone || !gs_window_is_wide_open(&trace->window) || !has_room(thread) ||
        !gs_thread_log_begin(log, now_ns, gs_trace_frame(trace), name))
        return begin_any(handle, name, NULL, 0);
    thread->last_token += GS_MAX_TRACES;
    thread->zones.items[thread->zones.count++] = (struct gs_open_zone){
        .token = thread->last_token + slot,
        .recording = log->recording,
        .trace = trace,
        .track = log->track,
        .log = log,
        .name = name->name,
    };
    return thread->last_token + slot;
}

uint64_t gs_zones_begin_copied(struct gs_trace *trace, const char *domain, const char *name,
                               const struct gs_arg *args, size_t arg_count)
{
    if (!trace->handle)
        return 0;
    GS_KEEP_ERRNO;
    struct gs_thread *thread = gs_thread_get();
    struct gs_open_zone *zone = push(thread, trace, gs_unnamed.name);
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

/* In its trace. */
static void end_in_recording(struct gs_open_zone *zone, uint64_t now_ns, const struct gs_arg *args,
                             size_t count)
{
    struct gs_thread_log *log = zone->log;
    if (!gs_zone_is_in_recording(zone))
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

static void cut_short(struct gs_open_zone *zone, uint64_t now_ns)
{
    end_in_recording(zone, now_ns, &GS_BOOL_ARG("unfinished", true), 1);
}

static void remove_zone(struct gs_thread *thread, struct gs_open_zone *zone)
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
    struct gs_thread *thread = gs_this_thread;
    size_t after = thread ? thread->zones.count : 0;
    while (after > 0 && thread->zones.items[after - 1].token != token)
        after--;
    if (after == 0) {
        struct gs_trace *trace = gs_traces[token % GS_MAX_TRACES];
        if (trace && gs_window_state(&trace->window, gs_trace_frame(trace)) == GS_WINDOW_OPEN)
            gs_trace_count_loss(trace, GS_LOSS_INVALID, 1);
        return;
    }

    /* Zones of other traces and domains need not nest with it. */
    struct gs_open_zone *zone = &thread->zones.items[after - 1];
    for (struct gs_open_zone *inner = thread->zones.items + thread->zones.count; --inner > zone;) {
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
    struct gs_thread *thread = gs_this_thread;
    if (thread && thread->zones.count && count == 0) {
        const struct gs_open_zone *zone = &thread->zones.items[thread->zones.count - 1];
        bool is_plain = !zone->tools && !zone->owns_name && !zone->is_frame;
        if (zone->token == token && is_plain && zone->log && gs_zone_is_in_recording(zone) &&
            gs_thread_log_end(zone->log, now_ns)) {
            thread->zones.count--;
            return;
        }
    }
    end_any(token, now_ns, args, count);
}

void gs_zones_end_copied(uint64_t zone)
{
    if (zone)
        end_any(zone, gs_now_ns(), NULL, 0);
}

void gs_zones_end_all(struct gs_thread *thread)
{
    uint64_t now_ns = gs_now_ns();
    while (thread->zones.count) {
        struct gs_open_zone *zone = &thread->zones.items[thread->zones.count - 1];
        cut_short(zone, now_ns);
        remove_zone(thread, zone);
    }
}

void gs_zones_cut_short(struct gs_thread *thread, const struct gs_trace *trace)
{
    uint64_t now_ns = gs_now_ns();
    for (size_t after = thread ? thread->zones.count : 0; after > 0; after--)
        if (thread->zones.items[after - 1].trace == trace)
            cut_short(&thread->zones.items[after - 1], now_ns);
}
