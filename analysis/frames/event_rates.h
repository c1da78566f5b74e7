/* The time that chosen u_trace events take in each frame, as gpu-trace-perf sums it from a driver's
 * file or from our export of a trace. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_EVENT_RATES_H
#define GPUSPAN_ANALYSIS_FRAMES_EVENT_RATES_H

#include "base/array.h"
#include "base/map.h"
#include "model/event.h"

struct gs_event_frame {
    uint64_t number; /* GS_NONE for all the work that is in no frame */
    uint64_t calls;
    uint64_t time_ns;
};

struct gs_event_process {
    char *name;
    uint32_t pid;
    /* Those with any GPU work, chosen or not. Once closed, in order, and never empty. */
    GS_ARRAY(struct gs_event_frame) frames;
    size_t merged_count;
};

struct gs_event_rates {
    GS_ARRAY(struct gs_event_process *) processes;
    struct gs_map by_process;
    struct gs_map ends_by_track;
};

/* How a span on a queue counts. */
struct gs_event_role {
    bool is_in_frames; /* else it only hides the start of a later span */
    bool is_chosen;
    bool counts_whole; /* its duration, not its self time */
};

/* These two return false if memory ran out; it must still be finished. */
bool gs_event_rates_init(struct gs_event_rates *rates);
/* Processes are told apart by address. */
bool gs_event_rates_add(struct gs_event_rates *rates, const struct gs_event *span,
                        struct gs_event_role role);
void gs_event_rates_close(struct gs_event_rates *rates);
void gs_event_rates_finish(struct gs_event_rates *rates);

/* Of an even count, the later of the two. */
static inline const struct gs_event_frame *gs_middle_frame(const struct gs_event_process *process)
{
    return &process->frames.items[process->frames.count / 2];
}

/* Needs a frame with some time. */
static inline double gs_event_fps(const struct gs_event_frame *frame)
{
    return 1e9 / (double)frame->time_ns;
}

#endif
