/* Self time: the part of a span that no span before it on its queue has covered. The self times of
 * a queue therefore add up to the time that it was busy, in whatever order its spans arrive.
 *
 * Thread-safety: Unsafe. Nothing here blocks. */
#ifndef GPUSPAN_MODEL_SELF_TIME_H
#define GPUSPAN_MODEL_SELF_TIME_H

#include <stdint.h>

#include "base/array.h"
#include "model/event.h"

/* When a queue has this many stretches, the older half of them is merged. */
#define GS_MAX_BUSY_STRETCHES 1024

/* A stretch is busy throughout, unless it was merged from several. */
struct gs_busy_stretch {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t busy_ns;
};

/* When a queue was busy. All zeros is an idle queue. Its owner calls gs_busy_time_finish. */
struct gs_busy_time {
    GS_ARRAY(struct gs_busy_stretch) stretches; /* They are in order, and don't overlap. */
    /* The spans that were added last cover all of this time, which a merged stretch can't tell. */
    uint64_t run_start_ns;
    uint64_t run_end_ns;
    uint64_t until_ns; /* This is the greatest end so far. */
};

/* Adds a span and returns its self time. That is exact for spans in start order, and for a late one
 * unless it starts or ends inside a merged stretch, or memory has run out. */
uint64_t gs_busy_time_add(struct gs_busy_time *busy, uint64_t start_ns, uint64_t end_ns);

/* Gives the same answer sooner, for a queue whose spans all come in start order. */
static inline uint64_t gs_busy_time_add_in_order(struct gs_busy_time *busy, uint64_t start_ns,
                                                 uint64_t end_ns)
{
    uint64_t self_ns = gs_self_ns(start_ns, end_ns, busy->until_ns);
    if (self_ns)
        busy->until_ns = end_ns;
    return self_ns;
}

static inline void gs_busy_time_finish(struct gs_busy_time *busy)
{
    GS_ARRAY_FINISH(&busy->stretches);
}

#endif
