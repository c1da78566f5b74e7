/* The calls that launch a kernel. */
#include "opencl/code/kernel.h"
#include "opencl/enqueue/enqueue.h"
#include "writer/front_end/front_end.h"

static void describe_range(struct gs_cl_command *command, const struct gs_cl_range *range)
{
    /* Since OpenCL 2.1, no global size is an empty launch. */
    for (uint8_t i = 0; range->global && i < range->dimensions && i < GS_CL_MAX_DIMENSIONS; i++) {
        command->global[i] = range->global[i];
        command->local[i] = range->local ? (uint32_t)range->local[i] : 0;
        command->dimensions++;
    }
}

static cl_int end_launch(struct gs_cl_enqueue *enqueue, cl_int status, cl_command_queue handle,
                         cl_kernel kernel, const struct gs_cl_range *range)
{
    if (gs_cl_enqueue_is_recorded(enqueue, status)) {
        struct gs_cl_command *command = &enqueue->command;
        command->shader = kernel ? gs_cl_kernel_of(kernel) : NULL;
        command->is_first_call = gs_cl_queue_note_launch(enqueue->queue, command->shader, range);
        describe_range(command, range);
        gs_cl_enqueue_record(enqueue);
    } else if (status == CL_SUCCESS && kernel && gs_session_trace()) {
        /* The first call inside the window may not be the process's first. */
        gs_cl_queue_note_launch(gs_cl_queue_find(handle), gs_cl_kernel_of(kernel), range);
    }
    return status;
}

cl_int CL_API_CALL gs_cl_hook_EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                                                   cl_uint dimensions, const size_t *offset,
                                                   const size_t *global, const size_t *local,
                                                   GS_CL_WAIT_LIST)
{
    struct gs_cl_enqueue enqueue;
    event = gs_cl_enqueue_begin(&enqueue, queue, "clEnqueueNDRangeKernel", GS_CATEGORY_GPU_DISPATCH,
                                CL_FALSE, event);
    cl_int status = gs_cl_next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                      local, wait_count, wait_list, event);
    return end_launch(&enqueue, status, queue, kernel,
                      &(struct gs_cl_range){dimensions, offset, global, local});
}

cl_int CL_API_CALL gs_cl_hook_EnqueueTask(cl_command_queue queue, cl_kernel kernel, GS_CL_WAIT_LIST)
{
    const size_t one = 1;
    struct gs_cl_enqueue enqueue;
    event = gs_cl_enqueue_begin(&enqueue, queue, "clEnqueueTask", GS_CATEGORY_GPU_DISPATCH,
                                CL_FALSE, event);
    cl_int status = gs_cl_next.clEnqueueTask(queue, kernel, wait_count, wait_list, event);
    return end_launch(&enqueue, status, queue, kernel, &(struct gs_cl_range){1, NULL, &one, &one});
}

cl_int CL_API_CALL gs_cl_hook_EnqueueNativeKernel(cl_command_queue queue,
                                                  void(CL_CALLBACK *function)(void *), void *args,
                                                  size_t args_size, cl_uint object_count,
                                                  const cl_mem *objects, const void **object_places,
                                                  GS_CL_WAIT_LIST)
{
    struct gs_cl_enqueue enqueue;
    event = gs_cl_enqueue_begin(&enqueue, queue, "clEnqueueNativeKernel", GS_CATEGORY_GPU_DISPATCH,
                                CL_FALSE, event);
    cl_int status =
        gs_cl_next.clEnqueueNativeKernel(queue, function, args, args_size, object_count, objects,
                                         object_places, wait_count, wait_list, event);
    return end_launch(&enqueue, status, queue, NULL, &(struct gs_cl_range){0});
}
