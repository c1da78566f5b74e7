/* Puts the hosts of a joined trace on one timeline: that of the host which was booted first, so
 * that no time goes below zero. Processes that share a clock all move by the same amount. */
#ifndef GPUSPAN_CLI_CONVERT_CLOCKS_H
#define GPUSPAN_CLI_CONVERT_CLOCKS_H

#include "base/array.h"
#include "model/event.h"

#define GS_MAX_CLOCKS 16384
/* In a process record: what joining has added to the process's times. */
#define GS_ARG_SHIFT "shift_ns"

struct gs_clock {
    uint64_t host; /* hashes of the texts; 0 for none */
    uint64_t boot;
    int64_t zero_ns; /* the wall clock when this one read 0 */
};

/* All zeros is an empty one. */
struct gs_clocks {
    GS_ARRAY(struct gs_clock) list;
    int64_t earliest_zero_ns;
};

/* False for a process record that does not tell the wall clock. */
bool gs_clock_of(const struct gs_event *process_record, struct gs_clock *clock);

/* The known clock that `clock` is a reading of, else a new one. NULL if there is no room. */
const struct gs_clock *gs_clocks_find(struct gs_clocks *clocks, const struct gs_clock *clock);

/* What to add to the times of a known clock. It holds once all have been found. */
static inline uint64_t gs_clocks_shift(const struct gs_clocks *clocks, int64_t zero_ns)
{
    return (uint64_t)zero_ns - (uint64_t)clocks->earliest_zero_ns;
}

#endif
