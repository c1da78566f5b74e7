/* The time that chosen u_trace events take in each frame, as gpu-trace-perf sums it from a driver's
 * file or from our export of a trace. It never blocks, and is not thread-safe. */
#ifndef GPUSPAN_ANALYSIS_FRAMES_EVENT_RATES_H
#define GPUSPAN_ANALYSIS_FRAMES_EVENT_RATES_H

#include "analysis/event_facts.h"

struct gs_event_frame {
    uint64_t number; /* GS_NONE for all the work that is in no frame */
    uint64_t calls;
    uint64_t time_ns;
};

struct gs_event_process {
    char *name;
    uint32_t pid;
    /* These have any GPU work, chosen or not. Once closed, they are in order, and there is one. */
    GS_STORE(struct gs_event_frame) frames;
};

/* All zeros is an empty one. */
struct gs_event_rates {
    GS_STORE(struct gs_event_process) processes;
    gs_container_times containers;
};

/* How a span on a queue counts. */
struct gs_event_role {
    bool is_in_frames; /* else it only hides the start of a later span */
    bool is_chosen;
    bool counts_whole; /* its duration, not its self time */
};

/* Processes are told apart by address. Returns false if memory ran out. */
bool gs_event_rates_add(struct gs_event_rates *rates, const struct gs_event *span,
                        struct gs_event_role role);
void gs_event_rates_close(struct gs_event_rates *rates);
void gs_event_rates_finish(struct gs_event_rates *rates);

/* Of an even number of frames, it gives the later of the middle two. */
static inline const struct gs_event_frame *gs_middle_frame(const struct gs_event_process *process)
{
    return process->frames.items[process->frames.count / 2];
}

/* Needs a frame with some time. */
static inline double gs_event_fps(const struct gs_event_frame *frame)
{
    return 1e9 / (double)frame->time_ns;
}

#endif
