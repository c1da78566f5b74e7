/* One process's latest frames, held open while their work arrives, then passed on in order.
 * GPU work counts for the frame that submitted it. CPU time and the GPU's busy time count for the
 * frame during which they passed. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_WINDOW_H
#define GPUSPAN_ANALYSIS_FRAMES_WINDOW_H

#include "analysis/frames/activities.h"
#include "analysis/frames/busy_intervals.h"
#include "analysis/tree/costs.h"

/* At either of these, the older half of the frames is closed. */
#define GS_WINDOW_MAX_FRAMES 32768
#define GS_WINDOW_MAX_USES 500000
/* A writer with a backlog writes the threads' events and the frame spans in turns. While one of the
 * two is behind, the window may be this many times as large. */
#define GS_WINDOW_SKEW_FACTOR 8

struct gs_frame {
    uint64_t number;
    uint64_t start_ns;
    uint64_t time_ns;
    uint64_t gpu_busy_ns; /* some queue was running work, of whichever frame; at most time_ns */
    uint64_t gpu_submitted_ns; /* the self time of what this frame submitted, whenever it ran */
    uint64_t gpu_calls;
    uint64_t wait_ns; /* this and the next are summed over threads */
    uint64_t compile_ns;
};

struct gs_open_frame {
    struct gs_frame frame;
    bool has_span; /* else the trace has work of this frame, but not its start and end */
    bool has_busy_time;
    struct gs_interval work; /* from the start of the GPU work that it submitted to the end */
    gs_uses uses;
};

/* A stretch that a thread spent on one activity. */
struct gs_stint {
    struct gs_activity *activity;
    struct gs_interval interval;
    uint64_t frame; /* the latest that the thread knew of, or GS_NONE */
    bool starts_call;
};

/* It may take the frame's uses, leaving them empty. False if memory ran out. */
typedef bool gs_frame_callback(void *context, struct gs_open_frame *frame);

/* Set the first three members, and the rest to zero. */
struct gs_frame_window {
    struct gs_activities *activities;
    gs_frame_callback *on_close;
    void *context;

    /* Only some frames are timed, so what ran during one is unknown. The time that its own work
     * kept the GPU busy stands in for that. */
    bool is_sampled;
    uint64_t late_spans; /* came for a frame that was closed, and are left out */
    struct gs_busy_intervals busy;
    GS_ARRAY(struct gs_open_frame) frames; /* by number */
    uint64_t first_open;
    uint64_t closed_until_ns;
    size_t use_count;
    uint64_t spans_end;               /* past the newest frame to have a span */
    uint64_t stints_end;              /* past the newest to have a stint; 0 if none has */
    GS_ARRAY(struct gs_stint) stints; /* not yet in any frame */
};

/* Each returns false if memory ran out. */
bool gs_window_add_frame(struct gs_frame_window *window, uint64_t number, struct gs_interval span);
/* A span that names its frame. */
bool gs_window_add_use(struct gs_frame_window *window, uint64_t number,
                       struct gs_activity *activity, struct gs_use use);
/* Adds to the sums of its frame's GPU work, and unless `activity` is NULL to that one's. */
bool gs_window_add_cost(struct gs_frame_window *window, const struct gs_cost *cost,
                        struct gs_activity *activity);
bool gs_window_add_busy(struct gs_frame_window *window, struct gs_interval interval);
bool gs_window_add_stint(struct gs_frame_window *window, struct gs_stint stint);
bool gs_window_close_all(struct gs_frame_window *window);

void gs_window_finish(struct gs_frame_window *window);

#endif
