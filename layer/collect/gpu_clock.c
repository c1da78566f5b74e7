#include "layer/collect/gpu_clock.h"

#include "base/os/system.h"

/* Keeping the overlap of two batches exact may put the second this far from its estimate. */
#define MAX_CARRIED_ERROR_NS (100 * GS_NS_PER_US)
/* Unwrapped device time starts here, so that it has room on both sides. */
#define DEVICE_EPOCH_NS (UINT64_C(1) << 62)

void gs_gpu_clock_init(struct gs_gpu_clock *clock, float period_ns, uint32_t valid_bits)
{
    const double one = 4294967296.0;
    uint64_t period = (uint64_t)((double)period_ns * one);
    *clock = (struct gs_gpu_clock){
        .mask = valid_bits >= 64 ? UINT64_MAX : (UINT64_C(1) << valid_bits) - 1,
        .period_whole_ns = (uint32_t)(period >> 32),
        .period_fraction = (uint32_t)period,
        .unwrapped.host_ns = DEVICE_EPOCH_NS,
        /* Work starts soon after its submit, but may end long before we see that. */
        .bounds.is_lopsided = true,
    };
}

static uint64_t nearest_host_ns(const struct gs_gpu_clock *clock, struct gs_anchor anchor,
                                uint64_t ticks)
{
    return gs_host_ns_within(clock, anchor, ticks, clock->mask / 2);
}

struct gs_anchor gs_gpu_clock_place(struct gs_gpu_clock *clock,
                                    const struct gs_calibration *calibration,
                                    const struct gs_batch_bounds *batch)
{
    struct gs_device_times work = {
        .device_start_ns = nearest_host_ns(clock, clock->unwrapped, batch->start_ticks),
        .duration_ns =
            gs_host_ns(clock, (struct gs_anchor){batch->start_ticks, 0}, batch->end_ticks),
        .estimate_ns = nearest_host_ns(clock, calibration->anchor, batch->start_ticks),
        .submitted_ns = batch->submitted_ns,
    };
    uint64_t error_ns =
        calibration->error_ns + gs_drift_ns(work.estimate_ns, calibration->anchor.host_ns);
    /* A calibration that contradicts what the host saw is not believed. */
    if (!calibration->anchor.host_ns || work.estimate_ns + GS_NS_PER_MS < batch->submitted_ns ||
        work.estimate_ns > batch->seen_ns + GS_NS_PER_MS) {
        uint64_t least = batch->submitted_ns - work.device_start_ns;
        uint64_t slack_ns =
            gs_saturating_sub(batch->seen_ns - batch->submitted_ns, work.duration_ns);
        gs_device_clock_sample(&clock->bounds, work.device_start_ns, least, least + slack_ns);
        work.estimate_ns = work.device_start_ns + clock->bounds.offset;
        error_ns = gs_device_clock_error_ns(&clock->bounds, work.device_start_ns);
    }

    bool overlaps = (int64_t)(work.device_start_ns - clock->queue.device_end_ns) < 0;
    work.max_shift_ns = overlaps ? MAX_CARRIED_ERROR_NS : UINT64_MAX;
    uint64_t start_ns = gs_queue_clock_place(&clock->queue, &work);
    clock->error_ns = error_ns + gs_distance_ns(start_ns, work.estimate_ns) +
                      gs_drift_ns(0, work.duration_ns) + clock->period_whole_ns + 1;
    clock->unwrapped =
        (struct gs_anchor){batch->end_ticks, work.device_start_ns + work.duration_ns};
    clock->last_end = (struct gs_anchor){batch->end_ticks, start_ns + work.duration_ns};
    return (struct gs_anchor){batch->start_ticks, start_ns};
}
