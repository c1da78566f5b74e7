/* One process's slowest frames, and what was different in each. It borrows the window's activities,
 * never blocks, and is not thread-safe. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_SLOW_FRAMES_H
#define GPUSPAN_ANALYSIS_FRAMES_SLOW_FRAMES_H

#include "analysis/frames/window.h"

#define GS_MAX_SLOW_FRAMES 100
/* What is typical is the median over all frames, or over a fixed-seed sample of this many. */
#define GS_SAMPLED_FRAMES 500
/* How far back a frame looks for GPU work that was still running when it began. */
#define GS_FRAMES_IN_FLIGHT 8

struct gs_difference {
    /* Once explained, it is the difference's own copy. That of a sum has only a kind. */
    const struct gs_activity *activity;
    uint64_t frame; /* the slow one, or the earlier one that submitted the work */
    uint64_t time_ns;
    uint64_t calls;
    uint64_t last_end_ns;
    uint64_t typical_ns; /* less than time_ns */
    uint64_t typical_calls;
    uint64_t summed; /* how many activities, each too small to be listed; else 0 */
};

struct gs_slow_frame {
    struct gs_frame frame;
    GS_ARRAY(struct gs_difference) differences; /* largest first */
};

typedef GS_ARRAY(struct gs_slow_frame) gs_slow_frame_list;

/* Set `wanted`, at most GS_MAX_SLOW_FRAMES, and the rest to zero. */
struct gs_slow_frames {
    size_t wanted;
    gs_slow_frame_list candidates; /* slowest first, with all their activities as differences */
    struct gs_open_frame recent[GS_FRAMES_IN_FLIGHT];
    uint64_t added;
    GS_ARRAY(gs_uses) sample;
    uint64_t counted;
};

/* Takes every frame in order, and takes over its uses. A frame that is not counted can still have
 * held up a later one. Returns false if memory ran out. */
bool gs_slow_frames_add(struct gs_slow_frames *slow, struct gs_open_frame *open, bool is_counted);

/* Appends the frames that took longer than the median. The caller finishes the list, even if this
 * returns false for lack of memory. */
bool gs_slow_frames_explain(struct gs_slow_frames *slow, uint64_t median_ns,
                            gs_slow_frame_list *list);

void gs_slow_frames_finish(struct gs_slow_frames *slow);
void gs_slow_frame_list_finish(gs_slow_frame_list *list);

#endif
