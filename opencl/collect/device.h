#ifndef GPUSPAN_OPENCL_COLLECT_DEVICE_H
#define GPUSPAN_OPENCL_COLLECT_DEVICE_H

#include "base/os/thread.h"
#include "model/device_clock.h"
#include "opencl/code/first_call.h"
#include "opencl/hooks.h"
#include "writer/front_end/front_end.h"

/* Never freed. */
struct gs_cl_device {
    cl_device_id handle;
    struct gs_cl_compiler compiler;
    struct gs_mutex lock; /* for these two, which its queues share */
    struct gs_device_record record;
    struct gs_device_clock clock;
    struct gs_cl_device *next;
};

/* Finds it in `list`, or describes it to the trace and adds it. NULL if memory ran out. */
struct gs_cl_device *gs_cl_device_find(struct gs_cl_device **list, struct gs_trace *trace,
                                       cl_device_id handle);

#endif
