/* One process's events, as what a window of frames takes. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_EVENTS_H
#define GPUSPAN_ANALYSIS_FRAMES_EVENTS_H

#include "analysis/frames/window.h"

/* Set `window` and `has_detail`, and the rest to zero. */
struct gs_frame_events {
    struct gs_frame_window *window;
    bool has_detail;           /* else only the frames and their sums of GPU work */
    uint64_t frameless_gpu_ns; /* the self time of work that names no frame */
    struct gs_map zones_by_track;
};

/* These two return false if memory ran out. */
bool gs_frame_events_add(struct gs_frame_events *events, const struct gs_event *event);
bool gs_frame_events_add_cost(struct gs_frame_events *events, const struct gs_cost *cost);
void gs_frame_events_finish(struct gs_frame_events *events);

#endif
