/* Turns a queue's finished commands into spans, by the clock of its device.
 *
 * Only the holder of a queue's collect lock may use its timeline. The functions that write may
 * block on the output. Devices and timelines are never freed. */
#ifndef GPUSPAN_OPENCL_TIMELINE_H
#define GPUSPAN_OPENCL_TIMELINE_H

#include "model/device_clock.h"
#include "opencl/dispatch.h"
#include "opencl/identity.h"
#include "writer/front_end/launch.h"

/* One enqueued command, from the program's call until its event has finished. */
struct gs_cl_command {
    struct gs_launch_info launch; /* A command buffer's shader is a name that lists its kernels. */
    cl_event event;               /* We hold a reference. */
    uint64_t returned_ns;
    uint64_t serial; /* on its queue */
    uint32_t ordinal;
    uint8_t category; /* gpu.dispatch, gpu.copy, or gpu.submit for a command buffer */
    uint8_t dimensions;
    bool is_blocking;
    bool is_first_call;
    union {
        uint64_t global[GS_CL_MAX_DIMENSIONS];
        uint64_t bytes; /* or GS_NONE */
        uint64_t kernel_count;
    };
    uint32_t local[GS_CL_MAX_DIMENSIONS]; /* zeros where the driver chooses */
};

struct gs_cl_device {
    cl_device_id handle;
    struct gs_cl_compiler compiler;
    struct gs_mutex lock; /* for these two, which its queues share */
    struct gs_device_record record;
    struct gs_device_clock clock;
    struct gs_cl_device *next;
};

/* A command's times on the device's clock. */
struct gs_cl_times {
    cl_ulong queued; /* 0 if the driver doesn't say */
    cl_ulong start;
    cl_ulong end;
};

struct gs_cl_finished {
    struct gs_cl_command command;
    struct gs_cl_times times;
    uint64_t seen_ns; /* 0 until the next write */
};

struct gs_cl_timeline {
    struct gs_trace *trace;
    const struct gs_track *track;
    struct gs_cl_device *device;
    GS_ARRAY(struct gs_cl_finished) finished;
    bool is_unsorted;
    uint64_t noted_error_ns;
    struct gs_queue_clock clock;
};

static inline uint64_t gs_cl_flow_id(const struct gs_track *queue, uint64_t serial)
{
    return gs_submit_flow_id(queue, ((uint64_t)queue->index << 44) + serial);
}

/* Counts the dispatches and copies that go missing with a command. */
static inline void gs_cl_count_loss(struct gs_trace *trace, enum gs_loss loss,
                                    const struct gs_cl_command *command)
{
    gs_count_loss(trace, loss,
                  command->category == GS_CATEGORY_GPU_SUBMIT ? command->kernel_count : 1);
}

/* Finds a device in `list`, whose lock the caller holds, or else describes it to the trace and adds
 * it. Returns NULL if memory ran out. */
struct gs_cl_device *gs_cl_device_find(struct gs_cl_device **list, struct gs_trace *trace,
                                       cl_device_id handle);

void gs_cl_timeline_add(struct gs_cl_timeline *timeline, const struct gs_cl_command *command,
                        struct gs_cl_times times);
void gs_cl_timeline_write_failure(struct gs_cl_timeline *timeline,
                                  const struct gs_cl_command *command, cl_int status);
/* Writes what was added, in start order. `unfinished_since_ns` is when the oldest unfinished
 * command was enqueued, or UINT64_MAX. Spans that start later are held back a little, so that they
 * can follow it. */
void gs_cl_timeline_write(struct gs_cl_timeline *timeline, uint64_t unfinished_since_ns);

#endif
