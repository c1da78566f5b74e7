/* Decides which of a flight recorder's events go into the file, for the writer and the launcher
 * alike. A range is a part of the run that was requested for the file, whose events are written
 * whenever they arrive. Nothing blocks, and nothing is thread-safe. */
#ifndef GPUSPAN_MODEL_HISTORY_SELECTION_H
#define GPUSPAN_MODEL_HISTORY_SELECTION_H

#include "base/array.h"
#include "model/event_args.h"
#include "model/format/lanes.h"

/* Ranges start at least two frames apart, and no event is more than 1,024 frames late. */
#define GS_MAX_RANGES 512

/* Where an event stands in the run. */
struct gs_moment {
    uint64_t frame; /* or GS_NONE */
    uint64_t start_ns;
    uint64_t end_ns;
    bool is_frame_span;
};

/* Both ends are included. The times decide only where the range or the event has no frames. */
struct gs_range {
    uint64_t has_frames; /* a bool, but laid out alike in 32-bit programs */
    uint64_t first_frame;
    uint64_t last_frame;
    uint64_t first_ns;
    uint64_t last_ns;
};

struct gs_ranges {
    uint64_t count;
    struct gs_range items[GS_MAX_RANGES];
};

static inline uint64_t gs_moment_frame(const struct gs_event *event)
{
    if (gs_event_has_work(event))
        return event->work.frame;
    /* On any other kind, an argument of that name is the program's own. */
    if (event->kind != GS_EVENT_SPAN && event->kind != GS_EVENT_BEGIN &&
        event->kind != GS_EVENT_ASYNC_BEGIN)
        return GS_NONE;
    return gs_arg_number(event, "frame");
}

static inline struct gs_moment gs_moment_of(const struct gs_event *event)
{
    uint64_t frame = gs_moment_frame(event);
    return (struct gs_moment){
        .frame = frame,
        .start_ns = event->start_ns,
        .end_ns = event->kind == GS_EVENT_SPAN ? event->end_ns : event->start_ns,
        .is_frame_span = gs_is_frame_span(event) && frame != GS_NONE,
    };
}

/* It must start no earlier than those before it. If there is no room, the oldest is forgotten. */
void gs_ranges_add(struct gs_ranges *ranges, struct gs_range range);
/* Gives the latest range its end in time, and returns true, if this frame is its last. */
bool gs_ranges_end_frame(struct gs_ranges *ranges, uint64_t frame, uint64_t end_ns);

static inline bool gs_ranges_contain(const struct gs_ranges *ranges, const struct gs_moment *moment)
{
    for (size_t i = (size_t)ranges->count; i-- > 0;) {
        const struct gs_range *range = &ranges->items[i];
        if (range->has_frames && moment->frame != GS_NONE) {
            if (moment->frame >= range->first_frame)
                return moment->frame <= range->last_frame;
        } else if (moment->start_ns > range->last_ns || moment->is_frame_span) {
            return false;
        } else if (moment->end_ns >= range->first_ns) {
            return true;
        }
    }
    return false;
}

/* Returns whether it is a begin, a step or an end. */
static inline bool gs_is_paired(const struct gs_event *event)
{
    return event->kind >= GS_EVENT_BEGIN && event->kind <= GS_EVENT_ASYNC_END;
}

/* The zones that are open on a track. */
struct gs_nesting {
    uint64_t depth;
    uint64_t written[GS_MAX_NESTING / 64 + 1]; /* a bit for each level */
};

static inline bool gs_nesting_has_written(const struct gs_nesting *zones)
{
    uint64_t any = 0;
    for (size_t i = 0; i < GS_COUNT_OF(zones->written); i++)
        any |= zones->written[i];
    return any != 0;
}

/* An end must go where its begin went, so each track remembers which of its begins were written.
 * All zeros is an empty one, and its owner frees the array. */
struct gs_pairing {
    struct gs_nesting zones;
    GS_ARRAY(uint64_t) written_async_ids;
};

enum gs_fate {
    GS_FATE_DISCARDED,
    GS_FATE_WRITTEN,
    GS_FATE_INVALID, /* wanted, but its end could not be told from others */
};

/* Takes the begins, steps and ends of a track in their order. */
enum gs_fate gs_pairing_decide(struct gs_pairing *pairing, const struct gs_event *event,
                               bool is_wanted);

static inline enum gs_fate gs_decide_fate(const struct gs_ranges *ranges,
                                          struct gs_pairing *pairing, const struct gs_event *event)
{
    struct gs_moment moment = gs_moment_of(event);
    bool is_wanted = gs_ranges_contain(ranges, &moment);
    if (gs_is_paired(event))
        return gs_pairing_decide(pairing, event, is_wanted);
    return is_wanted ? GS_FATE_WRITTEN : GS_FATE_DISCARDED;
}

#endif
