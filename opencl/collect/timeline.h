/* Turns a queue's finished commands into events. Calls no driver; the caller holds its collect
 * lock. */
#ifndef GPUSPAN_OPENCL_COLLECT_TIMELINE_H
#define GPUSPAN_OPENCL_COLLECT_TIMELINE_H

#include "base/array.h"
#include "opencl/collect/device.h"
#include "opencl/enqueue/command.h"

/* On the device's clock. */
struct gs_cl_times {
    cl_ulong queued; /* 0 if the driver doesn't say */
    cl_ulong start;
    cl_ulong end;
};

struct gs_cl_finished {
    struct gs_cl_command command;
    struct gs_cl_times times;
    uint64_t seen_ns;
};

struct gs_cl_timeline {
    struct gs_trace *trace;
    const struct gs_track *track;
    struct gs_cl_device *device;
    GS_ARRAY(struct gs_cl_finished) finished;
    bool is_out_of_order;
    struct gs_queue_clock clock;
};

static inline uint64_t gs_cl_flow_id(const struct gs_track *queue, uint64_t serial)
{
    return gs_submit_flow_id(queue, ((uint64_t)queue->index << 44) + serial);
}

void gs_cl_timeline_add(struct gs_cl_timeline *timeline, const struct gs_cl_command *command,
                        struct gs_cl_times times, uint64_t seen_ns);
void gs_cl_timeline_add_failure(struct gs_cl_timeline *timeline,
                                const struct gs_cl_command *command, cl_int status,
                                uint64_t seen_ns);

/* Writes what was added, in start order. Spans that start after `unfinished_since_ns`, when a
 * command that is still unfinished was enqueued, may have to follow it, and wait a little. */
void gs_cl_timeline_write(struct gs_cl_timeline *timeline, uint64_t unfinished_since_ns);

#endif
