/* Places a queue's work on the host's clock, for every API. A gs_device_clock estimates the offset
 * between the two clocks. A gs_queue_clock applies the estimates, and keeps the work's durations,
 * order and overlaps as the device measured them.
 *
 * Thread-safety: Unsafe. Nothing here blocks, allocates or calls a driver. */
#ifndef GPUSPAN_MODEL_DEVICE_CLOCK_H
#define GPUSPAN_MODEL_DEVICE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* An offset is host time less device time, modulo 2^64. All zeros is a clock with no sample. */
struct gs_device_clock {
    uint64_t sample_ns; /* when the last sample was taken */
    uint64_t offset;
    /* The true offset was within these of `offset` then. */
    int64_t below_ns;
    int64_t above_ns;
    /* Set this if only the samples' lower bounds are tight, so that their middle means nothing. */
    bool is_lopsided;
};

/* All zeros is a queue with no work yet. */
struct gs_queue_clock {
    uint64_t device_end_ns; /* the greatest end so far */
    uint64_t host_end_ns;   /* the same moment, at the offset in use */
};

/* A piece of finished work. */
struct gs_device_times {
    uint64_t device_start_ns;
    uint64_t duration_ns;
    uint64_t estimate_ns;  /* its start on the host's clock, by the best offset that is known */
    uint64_t submitted_ns; /* 0 if that is unknown */
    /* If keeping its order would move it further than this from the estimate, the estimate wins. */
    uint64_t max_shift_ns;
};

static inline uint64_t gs_distance_ns(uint64_t a_ns, uint64_t b_ns)
{
    return a_ns > b_ns ? a_ns - b_ns : b_ns - a_ns;
}

/* Stated clock errors allow for a device's clock that drifts from the host's by 125 ppm. */
static inline uint64_t gs_drift_ns(uint64_t from_ns, uint64_t to_ns)
{
    return gs_distance_ns(from_ns, to_ns) / 8000;
}

/* Adds the fact that the offset lay between `least` and `most` around `at_ns`, which may be on
 * either clock as long as it is always the same one. Many wide samples make one narrow estimate. */
void gs_device_clock_sample(struct gs_device_clock *clock, uint64_t at_ns, uint64_t least,
                            uint64_t most);
/* Returns the most by which the clock's offset can be wrong at `at_ns`. */
uint64_t gs_device_clock_error_ns(const struct gs_device_clock *clock, uint64_t at_ns);

/* Returns the start of the queue's next work on the host's clock. */
uint64_t gs_queue_clock_place(struct gs_queue_clock *queue, const struct gs_device_times *work);

#endif
