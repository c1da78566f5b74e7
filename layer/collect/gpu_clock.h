/* Turns a queue's timestamps, which are ticks that wrap, into times on the host's clock.
 * Thread-safety: Unsafe. Nothing here blocks, allocates or calls a driver. */
#ifndef GPUSPAN_LAYER_COLLECT_GPU_CLOCK_H
#define GPUSPAN_LAYER_COLLECT_GPU_CLOCK_H

#include "base/order.h"
#include "model/device_clock.h"

/* One moment on both clocks. */
struct gs_anchor {
    uint64_t ticks;
    uint64_t host_ns; /* 0: none yet */
};

struct gs_calibration {
    struct gs_anchor anchor;
    uint64_t error_ns;
};

struct gs_gpu_clock {
    uint64_t mask; /* of the valid bits */
    /* The period in 32.32 fixed point, which holds any plausible float exactly. */
    uint32_t period_whole_ns;
    uint32_t period_fraction;

    struct gs_anchor unwrapped;    /* the last batch's end, in device nanoseconds that never wrap */
    struct gs_anchor last_end;     /* the same on the host's clock */
    struct gs_device_clock bounds; /* from earlier batches, where nothing calibrates */
    struct gs_queue_clock queue;
    uint64_t error_ns; /* the most that the last batch can be from its true place */
};

/* A finished batch: it can't have started before it was submitted, or ended after we saw it. */
struct gs_batch_bounds {
    uint64_t start_ticks;
    uint64_t end_ticks;
    uint64_t submitted_ns;
    uint64_t seen_ns;
};

void gs_gpu_clock_init(struct gs_gpu_clock *clock, float period_ns, uint32_t valid_bits);

/* Returns the anchor for all timestamps of a queue's next batch, so that its durations are the
 * device's own. `calibration` may have no anchor. */
struct gs_anchor gs_gpu_clock_place(struct gs_gpu_clock *clock,
                                    const struct gs_calibration *calibration,
                                    const struct gs_batch_bounds *batch);

static inline uint64_t gs_ticks_to_ns(const struct gs_gpu_clock *clock, uint64_t ticks)
{
    const uint64_t half = UINT64_C(1) << 31;
    if (clock->period_fraction == 0)
        return ticks * clock->period_whole_ns;
    return ticks * clock->period_whole_ns + (ticks >> 32) * clock->period_fraction +
           (((ticks & UINT32_MAX) * clock->period_fraction + half) >> 32);
}

/* A timestamp at most `behind_ticks` before the anchor is earlier than it; any other is later. */
static inline uint64_t gs_host_ns_within(const struct gs_gpu_clock *clock, struct gs_anchor anchor,
                                         uint64_t ticks, uint64_t behind_ticks)
{
    uint64_t behind = (anchor.ticks - ticks) & clock->mask;
    if (behind > behind_ticks)
        return anchor.host_ns + gs_ticks_to_ns(clock, (ticks - anchor.ticks) & clock->mask);
    return gs_saturating_sub(anchor.host_ns, gs_ticks_to_ns(clock, behind));
}

/* Converts a timestamp of the batch that `anchor` starts, which may take most of a wrap. */
static inline uint64_t gs_host_ns(const struct gs_gpu_clock *clock, struct gs_anchor anchor,
                                  uint64_t ticks)
{
    return gs_host_ns_within(clock, anchor, ticks, clock->mask / 16);
}

#endif
