/* When any queue was busy: the union of intervals that come in any order, in bounded memory.
 * Not thread-safe: even a query may sort them. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_BUSY_INTERVALS_H
#define GPUSPAN_ANALYSIS_FRAMES_BUSY_INTERVALS_H

#include "base/array.h"
#include "base/order.h"

#define GS_BUSY_MAX_INTERVALS ((size_t)1 << 18)

struct gs_interval {
    uint64_t start_ns;
    uint64_t end_ns;
};

/* All zeros is an empty one. Its owner frees `intervals`. */
struct gs_busy_intervals {
    GS_ARRAY(struct gs_interval) intervals;
    bool is_unsorted;
    uint64_t floor_ns; /* what lies before it is forgotten or folded */
    struct gs_interval folded;
    uint64_t folded_busy_ns;
    bool is_approximate; /* work came for a time below the floor, or a measure split the fold */
};

/* False if memory ran out. */
bool gs_busy_intervals_add(struct gs_busy_intervals *busy, struct gs_interval interval);
uint64_t gs_busy_intervals_within(struct gs_busy_intervals *busy, struct gs_interval interval);
void gs_busy_intervals_forget(struct gs_busy_intervals *busy, uint64_t before_ns);

/* Gives the time that divides the intervals into halves. There must be one. */
uint64_t gs_busy_intervals_middle(struct gs_busy_intervals *busy);
/* Keeps only the sum of what lies before a time, which is exact for a frame that holds it all. */
void gs_busy_intervals_fold(struct gs_busy_intervals *busy, uint64_t before_ns);

static inline uint64_t gs_overlap_ns(struct gs_interval a, struct gs_interval b)
{
    return gs_saturating_sub(gs_min(a.end_ns, b.end_ns), gs_max(a.start_ns, b.start_ns));
}

#endif
