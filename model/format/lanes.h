/* Viewers mispair slices that overlap on one track, or that are written out of order. So a track is
 * stored as lanes, and this decides which lane each event goes to. It is not thread-safe. */
#ifndef GPUSPAN_MODEL_FORMAT_LANES_H
#define GPUSPAN_MODEL_FORMAT_LANES_H

#include "base/array.h"
#include "model/losses.h"

#define GS_MAX_LANES 256
/* Perfetto's own limit. */
#define GS_MAX_NESTING 255

/* A queue shows its passes, submits and labels apart from its actions. */
enum gs_lane_row {
    GS_ROW_MAIN,
    GS_ROW_PASSES,
    GS_ROW_SUBMITS,
    GS_ROW_LABELS,
    GS_ROW_COUNT,
};

enum gs_lane_use {
    GS_LANE_FREE,
    GS_LANE_NESTING, /* holds the track's open begins */
    GS_LANE_ASYNC,   /* holds an open async span */
    GS_LANE_RETIRED, /* holds a begin whose end was lost */
};

struct gs_lane {
    uint64_t last_ns;  /* of the last begin or end on it */
    uint64_t shown_ns; /* last_ns plus that event's late_ns */
    uint64_t shown_begin_ns;
    uint64_t async_id;
    enum gs_lane_use use;
    uint32_t serial;         /* The encoder sets this when it first declares the lane. */
    uint32_t declared_chunk; /* The encoder sets this each time. */
};

/* All zeros is a track with no events yet. */
struct gs_lanes {
    GS_ARRAY(struct gs_lane) rows[GS_ROW_COUNT];
    bool allows_for_rounding; /* see gs_format_ops.is_read_as_doubles */
    uint64_t depth;           /* open begins, written or not */
    unsigned open_slices;     /* those that were written */
    bool is_written[GS_MAX_NESTING];
};

struct gs_placement {
    struct gs_lane *lane;
    enum gs_lane_row row;
    uint64_t time_ns; /* the event's, but an end is never before its begin */
    uint64_t late_ns; /* how much later than that viewers must see it */
    bool is_overflow; /* a span that found no lane, and must be written as an instant */
};

/* Finds the event's lane. Whatever this returns, the caller then commits the event or skips it. */
enum gs_loss gs_lanes_place(struct gs_lanes *lanes, const struct gs_event *event,
                            struct gs_placement *placement);
void gs_lanes_commit(struct gs_lanes *lanes, const struct gs_event *event,
                     const struct gs_placement *placement);
void gs_lanes_skip(struct gs_lanes *lanes, const struct gs_event *event);

/* Returns NULL if all of the row's lanes are busy at that time. */
static inline struct gs_lane *gs_lanes_first_free(struct gs_lanes *lanes, enum gs_lane_row row,
                                                  uint64_t time_ns)
{
    GS_ARRAY_FOR_EACH (lane, &lanes->rows[row])
        if (lane->last_ns <= time_ns && lane->use == GS_LANE_FREE)
            return lane;
    return NULL;
}

void gs_lanes_finish(struct gs_lanes *lanes);

#endif
