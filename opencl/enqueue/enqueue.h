/* The hot path, around each enqueue:
 *
 *     struct gs_cl_enqueue enqueue;
 *     cl_event *event = gs_cl_enqueue_begin(&enqueue, ...);
 *     status = gs_cl_next.clEnqueueSomething(..., event);
 *     if (gs_cl_enqueue_is_recorded(&enqueue, status)) {
 *         ... describe enqueue.command ...
 *         gs_cl_enqueue_record(&enqueue);
 *     }
 *
 * The program's arguments are read only after the driver has accepted them. */
#ifndef GPUSPAN_OPENCL_ENQUEUE_ENQUEUE_H
#define GPUSPAN_OPENCL_ENQUEUE_ENQUEUE_H

#include "opencl/enqueue/queue.h"

#define GS_CL_WAIT_LIST cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define GS_CL_UNWRAP(...) __VA_ARGS__

struct gs_cl_enqueue {
    struct gs_trace *trace; /* NULL: not recorded */
    struct gs_cl_queue *queue;
    enum gs_loss loss;
    cl_event *program_event;
    struct gs_cl_command command;
};

/* Returns where the driver is to put the command's event. */
cl_event *gs_cl_enqueue_begin(struct gs_cl_enqueue *enqueue, cl_command_queue handle,
                              const char *call, enum gs_category category, cl_bool is_blocking,
                              cl_event *program_event);
bool gs_cl_enqueue_is_recorded(struct gs_cl_enqueue *enqueue, cl_int status);
void gs_cl_enqueue_record(struct gs_cl_enqueue *enqueue);

static inline uint64_t gs_cl_volume(const size_t region[3])
{
    return (uint64_t)region[0] * region[1] * region[2];
}

/* Defines a hook for a transfer whose first parameter is its queue, and last its wait list. */
#define GS_CL_DEFINE_TRANSFER(name, below, is_blocking, size, parameters, arguments)          \
    cl_int CL_API_CALL gs_cl_hook_##name(cl_command_queue queue, GS_CL_UNWRAP parameters,     \
                                         GS_CL_WAIT_LIST)                                     \
    {                                                                                         \
        struct gs_cl_enqueue enqueue;                                                         \
        event = gs_cl_enqueue_begin(&enqueue, queue, "cl" #name, GS_CATEGORY_GPU_COPY,        \
                                    is_blocking, event);                                      \
        cl_int status = (below)(queue, GS_CL_UNWRAP arguments, wait_count, wait_list, event); \
        if (gs_cl_enqueue_is_recorded(&enqueue, status)) {                                    \
            enqueue.command.bytes = (size);                                                   \
            gs_cl_enqueue_record(&enqueue);                                                   \
        }                                                                                     \
        return status;                                                                        \
    }

#endif
