/* Which events the flight recorder still wants. The horizon is how far back its history reaches,
 * and only ever moves forward. A range is a part of the run that was requested for the file, whose
 * events are written whenever they arrive. Nothing here is thread-safe, and nothing blocks. */
#ifndef GPUSPAN_WRITER_HISTORY_HORIZON_H
#define GPUSPAN_WRITER_HISTORY_HORIZON_H

#include "model/options.h"
#include "writer/history/packing.h"

/* Ranges start at least two frames apart, and no event is more than 1,024 frames late. */
#define GS_MAX_RANGES 512

/* Where an event stands in the run. */
struct gs_moment {
    uint64_t frame; /* or GS_NONE */
    uint64_t start_ns;
    uint64_t end_ns;
    bool is_frame_span;
};

struct gs_moment gs_moment_of(const struct gs_event *event);

/* Both ends are included. The times decide only where the range or the event has no frames. */
struct gs_history_range {
    bool has_frames;
    uint64_t first_frame;
    uint64_t last_frame;
    uint64_t first_ns;
    uint64_t last_ns;
};

/* A zeroed one is empty. */
struct gs_history_ranges {
    size_t count;
    struct gs_history_range items[GS_MAX_RANGES];
};

/* It must start no earlier than those before it. If there is no room, the oldest is forgotten. */
void gs_history_ranges_add(struct gs_history_ranges *ranges, struct gs_history_range range);
/* Gives the latest range its end in time, if this frame is its last. */
void gs_history_ranges_end_frame(struct gs_history_ranges *ranges, uint64_t frame, uint64_t end_ns);
bool gs_history_ranges_contain(const struct gs_history_ranges *ranges,
                               const struct gs_moment *moment);

struct gs_ended_frame {
    uint64_t frame;
    uint64_t end_ns;
};

/* Start with one that is zeroed but for `length`, and free its `ended` afterwards. */
struct gs_horizon {
    struct gs_history_length length;
    uint64_t first_whole_frame;
    uint64_t first_ns;
    uint64_t frame_under_way; /* 0 until a frame has ended */
    uint64_t newest_frame;    /* a thread's events may arrive before the frames that they follow */
    uint64_t earliest_ns;
    uint64_t latest_ns;
    /* This leaves out ends, since that of a zone around main would age out all before it. */
    uint64_t latest_activity_ns;
    GS_ARRAY(struct gs_ended_frame) ended; /* those from `oldest` on are kept */
    size_t oldest;
};

/* Call it for each event. */
void gs_horizon_see(struct gs_horizon *horizon, const struct gs_event *event,
                    const struct gs_moment *moment);
/* Extends the frames and times that a block covers, after an event was put there. */
void gs_horizon_mark(const struct gs_horizon *horizon, struct gs_block *block,
                     const struct gs_moment *moment);

/* Moves up to what `length` allows. */
void gs_horizon_advance(struct gs_horizon *horizon);
/* Moves past all that is in the block, and past the frames that are no longer whole without it. */
void gs_horizon_pass(struct gs_horizon *horizon, const struct gs_block *block);
/* Moves up to the frame under way; with no frames, it moves past all that it has seen. */
void gs_horizon_clear(struct gs_horizon *horizon);

bool gs_horizon_has_passed(const struct gs_horizon *horizon, const struct gs_block *block);
/* Returns the range from the horizon to the frame under way, and to the latest event. */
struct gs_history_range gs_horizon_range(const struct gs_horizon *horizon);

static inline bool gs_horizon_has_frames(const struct gs_horizon *horizon)
{
    return horizon->frame_under_way > 0;
}

/* The most bytes that its frames need: half of `ended` may be stale, and it grows by doubling. */
static inline size_t gs_horizon_size(const struct gs_horizon *horizon)
{
    return 4 * (horizon->ended.count - horizon->oldest) * sizeof *horizon->ended.items;
}

#endif
