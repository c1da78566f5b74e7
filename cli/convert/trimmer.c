#include "cli/convert/trimmer.h"

#include "model/event_copy.h"
#include "model/format/lanes.h"

/* Past this, a begin is passed on at once, and its zone is kept wherever it ends. */
#define MAX_HELD_BYTES ((size_t)32 << 20)
#define MAP_BITS 12

struct opening {
    struct gs_event_copy *held; /* else it has been passed on or left out */
    bool is_kept;
    uint64_t async_id;
};

typedef GS_ARRAY(struct opening) openings;

struct track {
    const struct gs_track *track;
    struct track *next_of_member;
    openings zones; /* outermost first */
    uint64_t too_deep;
    openings async_spans;
    bool has_earlier_value; /* of a counter, from before the window */
    double earlier_value;
};

struct gs_trimmer {
    const struct gs_windows *windows;
    gs_event_taker *take;
    void *context;
    struct gs_map tracks;
    struct gs_map first_of_member;
    size_t held_bytes;
};

struct gs_trimmer *gs_trimmer_create(const struct gs_windows *windows, gs_event_taker *take,
                                     void *context)
{
    struct gs_trimmer *trimmer = malloc(sizeof *trimmer);
    if (!trimmer)
        return NULL;
    *trimmer = (struct gs_trimmer){.windows = windows, .take = take, .context = context};
    if (gs_map_init(&trimmer->tracks, MAP_BITS) && gs_map_init(&trimmer->first_of_member, MAP_BITS))
        return trimmer;
    gs_trimmer_destroy(trimmer);
    return NULL;
}

static void finish_openings(openings *list)
{
    GS_ARRAY_FOR_EACH (opening, list)
        free(opening->held);
    GS_ARRAY_FINISH(list);
}

static void destroy_track(void *value)
{
    struct track *track = value;
    finish_openings(&track->zones);
    finish_openings(&track->async_spans);
    free(track);
}

void gs_trimmer_destroy(struct gs_trimmer *trimmer)
{
    if (!trimmer)
        return;
    gs_map_finish(&trimmer->tracks, destroy_track);
    gs_map_finish(&trimmer->first_of_member, NULL);
    free(trimmer);
}

static struct track *find_track(struct gs_trimmer *trimmer, const struct gs_event *event)
{
    struct track *track = gs_map_get(&trimmer->tracks, event->track->index);
    if (track)
        return track;
    track = calloc(1, sizeof *track);
    if (!track || !gs_map_put(&trimmer->tracks, event->track->index, track)) {
        free(track);
        return NULL;
    }
    uint32_t member = gs_member_of(event)->number;
    track->track = event->track;
    track->next_of_member = gs_map_get(&trimmer->first_of_member, member);
    return gs_map_put(&trimmer->first_of_member, member, track) ? track : NULL;
}

static void settle(struct gs_trimmer *trimmer, struct opening *opening, bool is_kept)
{
    if (!opening->held)
        return;
    opening->is_kept = is_kept;
    if (is_kept)
        trimmer->take(trimmer->context, &opening->held->event);
    trimmer->held_bytes -= opening->held->size;
    free(opening->held);
    opening->held = NULL;
}

static void keep_all(struct gs_trimmer *trimmer, openings *list)
{
    GS_ARRAY_FOR_EACH (opening, list)
        settle(trimmer, opening, true);
}

static bool begin(struct gs_trimmer *trimmer, openings *list, const struct gs_event *event,
                  const struct gs_stretch_kept *window)
{
    struct opening *opening = GS_ARRAY_PUSH(list);
    if (!opening)
        return false;
    *opening = (struct opening){.async_id = event->async_id};
    if (event->start_ns > window->last_ns)
        return true;
    if (event->start_ns < window->first_ns && trimmer->held_bytes < MAX_HELD_BYTES) {
        opening->held = gs_event_copy_create(event);
        trimmer->held_bytes += opening->held ? opening->held->size : 0;
        return opening->held != NULL;
    }
    if (event->kind == GS_EVENT_BEGIN)
        keep_all(trimmer, list);
    opening->is_kept = true;
    trimmer->take(trimmer->context, event);
    return true;
}

static void end(struct gs_trimmer *trimmer, openings *list, struct opening *opening,
                const struct gs_event *event, const struct gs_stretch_kept *window)
{
    bool reaches_window = event->start_ns > window->first_ns;
    if (reaches_window && opening->held && event->kind == GS_EVENT_END)
        keep_all(trimmer, list);
    settle(trimmer, opening, reaches_window);
    if (opening->is_kept)
        trimmer->take(trimmer->context, event);
    *opening = list->items[--list->count];
}

/* What no format can hold counts as dropped, as it would without trimming. */
static bool refuse(const struct gs_event *event, const struct gs_stretch_kept *window)
{
    if (event->start_ns >= window->first_ns && event->start_ns <= window->last_ns)
        gs_member_of(event)->new_losses[GS_LOSS_INVALID]++;
    return true;
}

static bool add_zone_event(struct gs_trimmer *trimmer, struct track *track,
                           const struct gs_event *event, const struct gs_stretch_kept *window)
{
    openings *zones = &track->zones;
    if (event->kind == GS_EVENT_BEGIN && zones->count < GS_MAX_NESTING)
        return begin(trimmer, zones, event, window);
    if (event->kind == GS_EVENT_BEGIN || track->too_deep > 0) {
        track->too_deep += event->kind == GS_EVENT_BEGIN ? 1 : UINT64_MAX;
        return refuse(event, window);
    }
    if (zones->count == 0)
        return refuse(event, window);
    end(trimmer, zones, &zones->items[zones->count - 1], event, window);
    return true;
}

static bool add_async_event(struct gs_trimmer *trimmer, struct track *track,
                            const struct gs_event *event, const struct gs_stretch_kept *window)
{
    openings *spans = &track->async_spans;
    struct opening *opening = NULL;
    GS_ARRAY_FOR_EACH (candidate, spans)
        if (candidate->async_id == event->async_id)
            opening = candidate;
    if (event->kind == GS_EVENT_ASYNC_BEGIN)
        return !opening && spans->count < GS_MAX_LANES ? begin(trimmer, spans, event, window)
                                                       : refuse(event, window);
    if (!opening)
        return refuse(event, window);
    if (event->kind == GS_EVENT_ASYNC_END) {
        end(trimmer, spans, opening, event, window);
    } else if (event->start_ns >= window->first_ns && event->start_ns <= window->last_ns) {
        settle(trimmer, opening, true);
        if (opening->is_kept)
            trimmer->take(trimmer->context, event);
    }
    return true;
}

/* A counter keeps its value, so the window starts with the last one before it. */
static void pass_earlier_value(struct gs_trimmer *trimmer, struct track *track,
                               const struct gs_stretch_kept *window)
{
    if (track->has_earlier_value)
        trimmer->take(trimmer->context, &(struct gs_event){.kind = GS_EVENT_COUNTER,
                                                           .track = track->track,
                                                           .start_ns = window->first_ns,
                                                           .value = track->earlier_value,
                                                           .work = GS_NO_WORK});
    track->has_earlier_value = false;
}

static void add_counter(struct gs_trimmer *trimmer, struct track *track,
                        const struct gs_event *event, const struct gs_stretch_kept *window)
{
    if (event->start_ns > window->last_ns)
        return;
    if (event->start_ns < window->first_ns) {
        track->has_earlier_value = true;
        track->earlier_value = event->value;
        return;
    }
    track->has_earlier_value &= event->start_ns > window->first_ns;
    pass_earlier_value(trimmer, track, window);
    trimmer->take(trimmer->context, event);
}

bool gs_trimmer_add(struct gs_trimmer *trimmer, const struct gs_event *event)
{
    struct track *track = find_track(trimmer, event);
    if (!track)
        return false;
    struct gs_stretch_kept window = gs_window_of(trimmer->windows, gs_member_of(event));
    switch (event->kind) {
    case GS_EVENT_BEGIN:
    case GS_EVENT_END:
        return add_zone_event(trimmer, track, event, &window);
    case GS_EVENT_ASYNC_BEGIN:
    case GS_EVENT_ASYNC_STEP:
    case GS_EVENT_ASYNC_END:
        return add_async_event(trimmer, track, event, &window);
    case GS_EVENT_COUNTER:
        add_counter(trimmer, track, event, &window);
        return true;
    case GS_EVENT_SPAN:
    case GS_EVENT_INSTANT:
        if (!gs_windows_keep(trimmer->windows, event))
            return true;
        keep_all(trimmer, &track->zones);
        break;
    default:
        break;
    }
    trimmer->take(trimmer->context, event);
    return true;
}

void gs_trimmer_end_member(struct gs_trimmer *trimmer, const struct gs_member *member)
{
    struct gs_stretch_kept window = gs_window_of(trimmer->windows, member);
    if (member->last_ns < window.first_ns)
        return;
    struct track *track = gs_map_get(&trimmer->first_of_member, member->number);
    for (; track; track = track->next_of_member) {
        keep_all(trimmer, &track->zones);
        keep_all(trimmer, &track->async_spans);
        pass_earlier_value(trimmer, track, &window);
    }
}
