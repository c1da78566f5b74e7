/* Frame times in order, in bounded memory. A long run is thinned by merging neighbours into points,
 * each of which keeps its slowest frame, so that no hitch is averaged away. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_SERIES_H
#define GPUSPAN_ANALYSIS_FRAMES_SERIES_H

#include "analysis/frames/window.h"

#define GS_SERIES_MAX_POINTS 2048

struct gs_frame_point {
    uint64_t first; /* this, the next and `slowest` are frame numbers */
    uint64_t last;
    uint64_t frames;
    uint64_t time_ns; /* this and the next are sums */
    uint64_t gpu_busy_ns;
    uint64_t slowest;
    uint64_t slowest_ns;
    bool has_gap; /* frames are missing just before it, or within it */
};

/* All zeros is an empty one. Its owner frees `points`. */
struct gs_frame_series {
    GS_ARRAY(struct gs_frame_point) points;
    unsigned merges; /* each point but the last has 1 << merges frames */
};

/* One frame in `every` was timed. False if memory ran out. */
bool gs_frame_series_add(struct gs_frame_series *series, const struct gs_frame *frame,
                         uint64_t every);

#endif
