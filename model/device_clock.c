#include "model/device_clock.h"

#include "base/order.h"

void gs_device_clock_sample(struct gs_device_clock *clock, uint64_t at_ns, uint64_t least,
                            uint64_t most)
{
    int64_t drift_ns = (int64_t)gs_drift_ns(clock->sample_ns, at_ns) + 1;
    int64_t known_low = -clock->below_ns - drift_ns;
    int64_t known_high = clock->above_ns + drift_ns;
    int64_t low = (int64_t)(least - clock->offset);
    int64_t high = (int64_t)(most - clock->offset);
    /* A sample that contradicts the rest starts anew: the clock has jumped, as in a suspend. */
    if (!clock->sample_ns || low > known_high || high < known_low) {
        clock->offset = clock->is_lopsided ? least : least + (most - least) / 2;
        low = (int64_t)(least - clock->offset);
        high = (int64_t)(most - clock->offset);
    } else {
        low = low > known_low ? low : known_low;
        high = high < known_high ? high : known_high;
    }

    /* The offset moves only when it must, so that the gaps between spans stay the device's own. */
    int64_t step = low > 0 ? low : high < 0 ? high : 0;
    if (step && !clock->is_lopsided)
        step = low + (high - low) / 2;
    *clock = (struct gs_device_clock){at_ns, clock->offset + (uint64_t)step, step - low,
                                      high - step, clock->is_lopsided};
}

uint64_t gs_device_clock_error_ns(const struct gs_device_clock *clock, uint64_t at_ns)
{
    int64_t doubt_ns = clock->below_ns > clock->above_ns ? clock->below_ns : clock->above_ns;
    return (uint64_t)doubt_ns + gs_drift_ns(clock->sample_ns, at_ns) + 1;
}

uint64_t gs_queue_clock_place(struct gs_queue_clock *queue, const struct gs_device_times *work)
{
    /* Self times depend on overlaps, so a new offset must neither make one up nor change one. It
     * takes effect in the gaps between work. */
    int64_t gap_ns = (int64_t)(work->device_start_ns - queue->device_end_ns);
    uint64_t start_ns = gap_ns < 0 ? queue->host_end_ns + (uint64_t)gap_ns
                                   : gs_max(work->estimate_ns, queue->host_end_ns);
    bool starts_anew =
        !queue->host_end_ns || gs_distance_ns(start_ns, work->estimate_ns) > work->max_shift_ns;
    if (starts_anew)
        start_ns = work->estimate_ns;
    /* Nothing runs before it is submitted, and viewers drop an arrow that points back in time. */
    if (start_ns <= work->submitted_ns)
        start_ns = work->submitted_ns + 1;

    if (starts_anew || gap_ns + (int64_t)work->duration_ns > 0)
        queue->device_end_ns = work->device_start_ns + work->duration_ns;
    queue->host_end_ns = start_ns + (queue->device_end_ns - work->device_start_ns);
    return start_ns;
}
