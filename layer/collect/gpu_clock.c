#include "layer/collect/gpu_clock.h"

#include "base/os/system.h"
#include "writer/front_end/bounded_clock.h"

/* Keeping the overlap of two batches exact may put the second this far from its estimate. */
#define MAX_CARRIED_ERROR_NS (100 * GS_NS_PER_US)

void gs_gpu_clock_init(struct gs_gpu_clock *clock, float period_ns, uint32_t valid_bits)
{
    const double one = 4294967296.0;
    uint64_t period = (uint64_t)((double)period_ns * one);
    *clock = (struct gs_gpu_clock){
        .mask = valid_bits >= 64 ? UINT64_MAX : (UINT64_C(1) << valid_bits) - 1,
        .period_whole_ns = (uint32_t)(period >> 32),
        .period_fraction = (uint32_t)period,
    };
}

static uint64_t nearest_host_ns(const struct gs_gpu_clock *clock, struct gs_anchor anchor,
                                uint64_t ticks)
{
    return gs_host_ns_within(clock, anchor, ticks, clock->mask / 2);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* The earliest start that the bounds of all batches so far allow. */
static uint64_t estimate_start(struct gs_gpu_clock *clock, const struct gs_batch_bounds *batch,
                               uint64_t duration_ns)
{
    uint64_t window_ns = batch->seen_ns - batch->submitted_ns;
    uint64_t slack_ns = window_ns > duration_ns ? window_ns - duration_ns : 0;
    uint64_t latest_ns = batch->submitted_ns + slack_ns;

    uint64_t start_ns = batch->submitted_ns;
    uint64_t error_ns = slack_ns;
    uint64_t carried_ns = nearest_host_ns(clock, clock->estimate, batch->start_ticks);
    uint64_t clamped_ns = carried_ns < start_ns    ? start_ns
                          : carried_ns > latest_ns ? latest_ns
                                                   : carried_ns;
    uint64_t carried_error_ns =
        clock->estimate_error_ns +
        distance(clamped_ns, clock->estimate.host_ns) / GS_NS_PER_NS_OF_DRIFT;
    /* Further out than that is no drift: the counter has wrapped unseen, or been reset. */
    if (clock->estimate.host_ns && distance(carried_ns, clamped_ns) <= carried_error_ns) {
        start_ns = clamped_ns;
        error_ns = carried_error_ns < slack_ns ? carried_error_ns : slack_ns;
    }

    clock->estimate_error_ns = error_ns;
    clock->estimate = (struct gs_anchor){batch->start_ticks, start_ns};
    return start_ns;
}

/* A correction of the clock must neither make up an overlap with the batch before, nor change one:
 * self times depend on it. */
static uint64_t keep_overlap(const struct gs_gpu_clock *clock, uint64_t start_ticks,
                             uint64_t start_ns)
{
    uint64_t last_end_ns = clock->last_end.host_ns;
    if (!last_end_ns)
        return start_ns;
    uint64_t carried_ns = nearest_host_ns(clock, clock->last_end, start_ticks);
    if (carried_ns >= last_end_ns)
        return start_ns > last_end_ns ? start_ns : last_end_ns;
    return distance(carried_ns, start_ns) <= MAX_CARRIED_ERROR_NS ? carried_ns : start_ns;
}

struct gs_anchor gs_gpu_clock_place(struct gs_gpu_clock *clock,
                                    const struct gs_calibration *calibration,
                                    const struct gs_batch_bounds *batch)
{
    uint64_t duration_ns =
        gs_host_ns(clock, (struct gs_anchor){batch->start_ticks, 0}, batch->end_ticks);
    uint64_t estimate_ns = nearest_host_ns(clock, calibration->anchor, batch->start_ticks);
    uint64_t error_ns = calibration->error_ns +
                        distance(estimate_ns, calibration->anchor.host_ns) / GS_NS_PER_NS_OF_DRIFT;
    /* A calibration that contradicts what the host saw is not believed. */
    if (!calibration->anchor.host_ns || estimate_ns + GS_NS_PER_MS < batch->submitted_ns ||
        estimate_ns > batch->seen_ns + GS_NS_PER_MS) {
        estimate_ns = estimate_start(clock, batch, duration_ns);
        error_ns = clock->estimate_error_ns;
    }

    uint64_t start_ns = keep_overlap(clock, batch->start_ticks, estimate_ns);
    /* Viewers drop an arrow that points back in time. */
    if (start_ns <= batch->submitted_ns)
        start_ns = batch->submitted_ns + 1;
    clock->error_ns = error_ns + distance(start_ns, estimate_ns) +
                      duration_ns / GS_NS_PER_NS_OF_DRIFT + clock->period_whole_ns + 1;
    clock->last_end = (struct gs_anchor){batch->end_ticks, start_ns + duration_ns};
    return (struct gs_anchor){batch->start_ticks, start_ns};
}
