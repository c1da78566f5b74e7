/* Follows the buffers of cl_khr_command_buffer. A buffer has one event, so we list its kernels and
 * invent no durations for them. */
#ifndef GPUSPAN_OPENCL_COMMAND_BUFFER_H
#define GPUSPAN_OPENCL_COMMAND_BUFFER_H

#include "model/named_shader.h"
#include "opencl/dispatch.h"

/* It is never freed, and is reset when the driver gives its handle out again. */
struct gs_cl_command_buffer {
    cl_platform_id platform;
    cl_command_queue queue;
    struct gs_mutex lock;             /* for recording into it */
    struct gs_in_flight_work kernels; /* each kernel with its number of calls */
    uint64_t kernel_count;
    const struct gs_named_shader *summary; /* once it is finalised */
};

/* Returns NULL for a buffer that we don't know. Any thread may call it, and it takes no lock. */
struct gs_cl_command_buffer *gs_cl_command_buffer_of(const void *handle);

#endif
