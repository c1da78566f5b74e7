#include "writer/live/intake/held_zones.h"

#include "model/event_copy.h"

/* More than a thread can have open. */
#define MAX_HELD 256

static void hold(struct gs_trace *trace, struct gs_thread_log *log, struct gs_event *begin)
{
    if (!GS_ARRAY_RESERVE(&log->held, MAX_HELD - log->held.count)) {
        gs_trace_count_loss(trace, GS_LOSS_NO_MEMORY, 1);
        return;
    }
    struct gs_held_zone *zone = &log->held.items[log->held.count++];
    *zone = (struct gs_held_zone){.track = begin->track, .begin = gs_event_copy_create(begin)};
    if (!zone->begin) {
        /* It is still there for its end to find. */
        zone->is_lost = true;
        gs_trace_count_loss(trace, GS_LOSS_NO_MEMORY, 1);
    }
}

/* Those on `track`, or on any if that is NULL, that began by latest_ns. */
static void release(struct gs_trace *trace, struct gs_thread_log *log, const struct gs_track *track,
                    uint64_t latest_ns)
{
    GS_ARRAY_FOR_EACH (zone, &log->held) {
        if (!zone->begin || (track && zone->track != track) ||
            zone->begin->event.start_ns > latest_ns)
            continue;
        gs_trace_take(trace, &zone->begin->event);
        free(zone->begin);
        zone->begin = NULL;
    }
}

static void end_zone(struct gs_trace *trace, struct gs_thread_log *log, struct gs_event *end)
{
    size_t after = log->held.count;
    while (after > 0 && log->held.items[after - 1].track != end->track)
        after--;
    if (after == 0)
        return;
    struct gs_held_zone *zone = &log->held.items[after - 1];
    const struct gs_event *begin = zone->begin ? &zone->begin->event : NULL;
    if (begin && end->start_ns - begin->start_ns < trace->options.min_duration_ns) {
        gs_trace_count_loss(trace, GS_LOSS_MIN_DURATION, 1);
    } else if (!zone->is_lost) {
        release(trace, log, end->track, UINT64_MAX);
        gs_trace_take(trace, end);
    }
    free(zone->begin);
    memmove(zone, zone + 1, (log->held.count-- - after) * sizeof *zone);
}

void gs_held_zones_take(struct gs_trace *trace, struct gs_thread_log *log, struct gs_event *event)
{
    bool holds = trace->options.min_duration_ns != 0;
    if (holds && event->kind == GS_EVENT_BEGIN) {
        hold(trace, log, event);
    } else if (holds && event->kind == GS_EVENT_END) {
        end_zone(trace, log, event);
    } else {
        if (holds && event->kind == GS_EVENT_SPAN &&
            event->end_ns - event->start_ns >= trace->options.min_duration_ns)
            release(trace, log, event->track, UINT64_MAX);
        gs_trace_take(trace, event);
    }
}

/* Their ends will not come. */
static void count_the_rest(struct gs_trace *trace, struct gs_thread_log *log)
{
    GS_ARRAY_FOR_EACH (zone, &log->held) {
        if (!zone->begin)
            continue;
        gs_trace_count_loss(trace, GS_LOSS_MIN_DURATION, 1);
        free(zone->begin);
        zone->begin = NULL;
        zone->is_lost = true;
    }
}

void gs_held_zones_release(struct gs_trace *trace, struct gs_thread_log *log)
{
    if (trace->drain_start_ns >= trace->options.min_duration_ns)
        release(trace, log, NULL, trace->drain_start_ns - trace->options.min_duration_ns);
    if (trace->recording.is_over)
        count_the_rest(trace, log);
}
