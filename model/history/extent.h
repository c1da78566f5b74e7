/* How far a flight recorder's history reaches, and the records that say so when it is written.
 * Any thread may call these functions, and none blocks. */
#ifndef GPUSPAN_MODEL_HISTORY_EXTENT_H
#define GPUSPAN_MODEL_HISTORY_EXTENT_H

#include "model/history/selection.h"

#define GS_HISTORY_MAX_BYTES (128 << 20)
/* This limit applies while it counts frames and the program has had none. */
#define GS_HISTORY_FRAMELESS_BYTES (32 << 20)

enum gs_history_cause {
    GS_HISTORY_END, /* the program exits, or stops the trace: nothing is held back from then on */
    GS_HISTORY_DEVICE_LOSS,
    GS_HISTORY_CALL,
    GS_HISTORY_TRIGGER,
    GS_HISTORY_HITCH,
};

struct gs_history_extent {
    uint64_t first_frame; /* these two are the horizon */
    uint64_t first_ns;
    uint64_t earliest_ns;       /* of all events so far */
    uint64_t latest_ns;         /* it may lie in the future */
    uint64_t first_ended_frame; /* or GS_NONE if it holds none */
    uint64_t frame_under_way;   /* 0 until a frame has ended */
    /* These are bools, but a crashing program may leave any value in them. */
    uint8_t is_shortened;
    uint8_t counts_frames;
    uint8_t awaits_hitches;
    uint8_t padding[5];
};

/* Returns the range from the horizon on, with no end. */
static inline struct gs_range gs_history_open_range(const struct gs_history_extent *extent)
{
    return (struct gs_range){extent->frame_under_way > 0, extent->first_frame, UINT64_MAX,
                             extent->first_ns, UINT64_MAX};
}

/* gpuspan.history has `let_go` first, to be filled in once the write is done. */
#define GS_HISTORY_LET_GO_ARG 0

/* Fills in the arguments of gpuspan.history, which docs/trace-format.md lists, and returns their
 * number. `slow_frame` is NULL unless the cause is a hitch. */
size_t gs_history_args(const struct gs_history_extent *extent, enum gs_history_cause cause,
                       const struct gs_moment *slow_frame, uint64_t now_ns,
                       struct gs_arg args[GS_EVENT_MAX_ARGS]);

/* Each returns a static notice if the user gets something other than was asked for, or NULL. */
const char *gs_history_shortfall(const struct gs_history_extent *extent, bool is_end);
const char *gs_history_untimed_hitches(const struct gs_history_extent *extent);

#endif
