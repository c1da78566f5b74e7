#include "analysis/frames/events.h"

#include "analysis/event_facts.h"

enum {
    MAX_ZONE_DEPTH = 256 /* deeper zones count as the one around them */
};

/* A zone's time is its own: less the zones, waits, compiles and submits in it. So a slow zone is
 * named once, and not with all that is around it. */
struct open_zones {
    GS_ARRAY(struct gs_activity *) stack;
    uint64_t too_deep;
    uint64_t since_ns; /* the innermost has had the thread to itself */
    bool is_uncounted; /* the innermost's call */
    uint64_t frame;
};

static struct gs_interval span_of(const struct gs_event *event)
{
    return (struct gs_interval){event->start_ns, event->end_ns};
}

static struct open_zones *zones_of(struct gs_frame_events *events, const struct gs_track *track)
{
    if (!events->zones_by_track.buckets && !gs_map_init(&events->zones_by_track, 12))
        return NULL;
    struct open_zones *zones = gs_map_get(&events->zones_by_track, track->index);
    if (zones)
        return zones;
    zones = calloc(1, sizeof *zones);
    if (zones && gs_map_put(&events->zones_by_track, track->index, zones))
        return zones;
    free(zones);
    return NULL;
}

static struct gs_activity *innermost(const struct open_zones *zones)
{
    return zones->stack.count ? zones->stack.items[zones->stack.count - 1] : NULL;
}

static bool interrupt(struct gs_frame_events *events, struct open_zones *zones, uint64_t time_ns)
{
    struct gs_stint stint = {
        innermost(zones), {zones->since_ns, time_ns}, zones->frame, zones->is_uncounted};
    if (time_ns < zones->since_ns)
        stint.interval.end_ns = zones->since_ns;
    zones->since_ns = stint.interval.end_ns;
    zones->is_uncounted = false;
    return !stint.activity || gs_window_add_stint(events->window, stint);
}

static bool add_begin(struct gs_frame_events *events, const struct gs_event *event)
{
    struct open_zones *zones = zones_of(events, event->track);
    if (!zones)
        return false;
    if (zones->stack.count == MAX_ZONE_DEPTH) {
        zones->too_deep++;
        return true;
    }
    struct gs_activity *activity =
        gs_activity_of(events->window->activities, GS_ACTIVITY_ZONE, event, innermost(zones));
    if (!activity || !interrupt(events, zones, event->start_ns) ||
        !GS_ARRAY_RESERVE(&zones->stack, 1))
        return false;
    zones->stack.items[zones->stack.count++] = activity;
    zones->is_uncounted = true;
    zones->frame = gs_arg_number(event, "frame");
    return true;
}

static bool add_end(struct gs_frame_events *events, const struct gs_event *event)
{
    struct open_zones *zones = zones_of(events, event->track);
    if (!zones)
        return false;
    if (zones->too_deep > 0) {
        zones->too_deep--;
        return true;
    }
    bool succeeded = interrupt(events, zones, event->start_ns);
    zones->stack.count -= zones->stack.count > 0;
    return succeeded;
}

static bool add_call(struct gs_frame_events *events, const struct gs_event *event,
                     enum gs_activity_kind kind)
{
    struct open_zones *zones = zones_of(events, event->track);
    struct gs_activity *activity = gs_activity_of(events->window->activities, kind, event, NULL);
    if (!zones || !activity || !interrupt(events, zones, event->start_ns))
        return false;
    if (event->end_ns > zones->since_ns)
        zones->since_ns = event->end_ns;
    zones->frame = gs_arg_number(event, "frame");
    return gs_window_add_stint(events->window,
                               (struct gs_stint){activity, span_of(event), zones->frame, true});
}

/* On a track of the program's own, which says itself what frame a span is of. */
static bool add_own_span(struct gs_frame_events *events, const struct gs_event *event,
                         enum gs_activity_kind kind, uint64_t frame)
{
    if (frame == GS_NONE)
        return true;
    struct gs_activity *activity = gs_activity_of(events->window->activities, kind, event, NULL);
    struct gs_use use = {NULL, event->end_ns - event->start_ns, 1, event->end_ns};
    return activity && gs_window_add_use(events->window, frame, activity, use);
}

static struct gs_activity *activity_of_cost(struct gs_frame_events *events,
                                            const struct gs_cost *cost)
{
    struct gs_activities *activities = events->window->activities;
    if (cost->kind != GS_COST_REMAINDER)
        return gs_activity_of(activities, GS_ACTIVITY_SHADER, cost->span, NULL);
    char name[GS_COST_NAME_SIZE];
    struct gs_event remainder = *cost->span;
    remainder.name = gs_cost_name(cost, name);
    return gs_activity_of(activities, GS_ACTIVITY_SHADER, &remainder, NULL);
}

__attribute__((noinline)) static bool add_cost_in_detail(struct gs_frame_events *events,
                                                         const struct gs_cost *cost)
{
    struct gs_frame_window *window = events->window;
    const struct gs_event *span = cost->span;
    if (cost->compile_ns > 0) {
        struct gs_activity *first =
            gs_activity_of(window->activities, GS_ACTIVITY_FIRST_CALL, span, NULL);
        struct gs_use use = {NULL, cost->compile_ns, 1, span->end_ns};
        if (!first || !gs_window_add_use(window, span->work.frame, first, use))
            return false;
    }
    struct gs_activity *activity = activity_of_cost(events, cost);
    return activity && gs_window_add_cost(window, cost, activity);
}

static bool add_time(struct gs_frame_events *events, const struct gs_cost *cost)
{
    if (!cost->has_time)
        return true;
    if (cost->span->work.frame == GS_NONE) {
        events->frameless_gpu_ns += gs_cost_ns(cost);
        return true;
    }
    return events->has_detail && cost->kind != GS_COST_IN_PASS
               ? add_cost_in_detail(events, cost)
               : gs_window_add_cost(events->window, cost, NULL);
}

__attribute__((noinline)) static bool add_busy_and_time(struct gs_frame_events *events,
                                                        const struct gs_cost *cost)
{
    return gs_window_add_busy(events->window, span_of(cost->span)) && add_time(events, cost);
}

bool gs_frame_events_add_cost(struct gs_frame_events *events, const struct gs_cost *cost)
{
    return events->has_detail && cost->is_new ? add_busy_and_time(events, cost)
                                              : add_time(events, cost);
}

static bool add_detail(struct gs_frame_events *events, const struct gs_event *event)
{
    if (event->kind == GS_EVENT_BEGIN)
        return add_begin(events, event);
    if (event->kind == GS_EVENT_END)
        return add_end(events, event);
    if (event->kind != GS_EVENT_SPAN)
        return true;
    if (gs_event_has_work(event))
        return !gs_is_zone(event) ||
               add_own_span(events, event, GS_ACTIVITY_GPU_ZONE, event->work.frame);
    switch (event->category) {
    case GS_CATEGORY_CPU_COMPILE:
        return add_call(events, event, GS_ACTIVITY_COMPILE);
    case GS_CATEGORY_CPU_WAIT:
        return add_call(events, event, GS_ACTIVITY_WAIT);
    case GS_CATEGORY_CPU_SUBMIT:
        return add_call(events, event, GS_ACTIVITY_SUBMIT);
    default:
        return add_own_span(events, event, GS_ACTIVITY_ZONE, gs_arg_number(event, "frame"));
    }
}

bool gs_frame_events_add(struct gs_frame_events *events, const struct gs_event *event)
{
    if (event->kind == GS_EVENT_SPAN && event->category == GS_CATEGORY_FRAME) {
        uint64_t number = gs_arg_number(event, "frame");
        return number == GS_NONE || gs_window_add_frame(events->window, number, span_of(event));
    }
    return !events->has_detail || add_detail(events, event);
}

static void destroy_zones(void *zones)
{
    free(((struct open_zones *)zones)->stack.items);
    free(zones);
}

void gs_frame_events_finish(struct gs_frame_events *events)
{
    gs_map_finish(&events->zones_by_track, destroy_zones);
}
