/* How far back the history reaches. It only ever moves forward. */
#ifndef GPUSPAN_WRITER_HISTORY_HORIZON_H
#define GPUSPAN_WRITER_HISTORY_HORIZON_H

#include "model/options.h"
#include "writer/history/packing.h"
#include "writer/history/stretches.h"

struct gs_ended_frame {
    uint64_t frame;
    uint64_t end_ns;
};

/* Zero but for `length`, it has seen nothing. */
struct gs_horizon {
    struct gs_history_length length;
    uint64_t first_whole_frame;
    uint64_t first_ns;
    uint64_t frame_under_way; /* 0 until a frame has ended */
    uint64_t newest_frame;    /* a thread's events may arrive before the frames that they follow */
    uint64_t earliest_ns;
    uint64_t latest_ns;
    /* The same without ends: that of a zone around main would age out all that came before it. */
    uint64_t latest_news_ns;
    GS_ARRAY(struct gs_ended_frame) ended; /* those from `oldest` on are kept */
    size_t oldest;
};

void gs_horizon_finish(struct gs_horizon *horizon);

/* Takes note of each event. */
void gs_horizon_see(struct gs_horizon *horizon, const struct gs_event *event,
                    const struct gs_moment *moment);
/* Takes note, in the block, of an event that was put there. */
void gs_horizon_mark(const struct gs_horizon *horizon, struct gs_block *block,
                     const struct gs_moment *moment);

/* Moves up to what `length` allows. */
void gs_horizon_advance(struct gs_horizon *horizon);
/* Moves past all that is in the block, and past the frames that are no longer whole without it. */
void gs_horizon_pass(struct gs_horizon *horizon, const struct gs_block *block);
/* Moves up to the frame under way; with no frames, past all that it has seen. */
void gs_horizon_clear(struct gs_horizon *horizon);

bool gs_horizon_has_passed(const struct gs_horizon *horizon, const struct gs_block *block);
/* From the horizon to the frame under way, and to the latest event. */
struct gs_stretch gs_horizon_stretch(const struct gs_horizon *horizon);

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
