/* Self times for a queue whose spans don't always come in start order: on an out-of-order queue, a
 * long command finishes after short ones that started later, which can't wait for it. Each span
 * gets the part of it that no span before it covered, so the sum is always the queue's busy time.
 */
#ifndef GPUSPAN_OPENCL_COLLECT_BUSY_TIME_H
#define GPUSPAN_OPENCL_COLLECT_BUSY_TIME_H

#include <stdint.h>

#include "base/array.h"

#define GS_MAX_BUSY_STRETCHES 1024

/* Old stretches are merged, and then no longer busy throughout. */
struct gs_busy_stretch {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t busy_ns;
};

/* All zeros is an idle queue. */
struct gs_busy_time {
    GS_ARRAY(struct gs_busy_stretch) stretches; /* in order, and apart */
};

/* Returns the span's self time. */
uint64_t gs_busy_time_add(struct gs_busy_time *busy, uint64_t start_ns, uint64_t end_ns);

#endif
