/* Means over the frames that `--every N` has recorded. Each stands for N frames of the run, but
 * frame 0 holds the program's start-up, which happens only once. Any thread may call these. */
#ifndef GPUSPAN_ANALYSIS_TREE_SAMPLING_H
#define GPUSPAN_ANALYSIS_TREE_SAMPLING_H

#include "model/event_args.h"

/* Gives the N of a process's record, or 0 for any other event and if all frames were recorded. */
static inline uint64_t gs_sampling_interval(const struct gs_event *event)
{
    uint64_t every = gs_is_record(event, GS_RECORD_PROCESS) ? gs_arg_number(event, "every") : 0;
    return every > 1 && every != GS_NONE ? every : 0;
}

/* Adjusts a sum over `frames` frames, of which frame 0 has `startup`, so that dividing it by
 * `frames` estimates the mean of a full trace. `every` is below 2 if there is nothing to adjust. */
static inline double gs_weighted_sum(uint64_t sum, uint64_t startup, uint64_t frames,
                                     uint64_t every)
{
    if (every < 2 || frames < 2)
        return (double)sum;
    double later_mean = (double)(sum - startup) / (double)(frames - 1);
    return later_mean * (double)frames + ((double)startup - later_mean) / (double)every;
}

#endif
