/* The calls that flush a queue or wait for it. */
#include "opencl/collect/collect.h"
#include "writer/front_end/front_end.h"

cl_int CL_API_CALL gs_cl_hook_Flush(cl_command_queue handle)
{
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (queue)
        gs_cl_queue_end_submit(queue);
    return gs_cl_next.clFlush(handle);
}

/* The hand-over: what the program has waited for is in the file on return. */
cl_int CL_API_CALL gs_cl_hook_Finish(cl_command_queue handle)
{
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    struct gs_trace *trace = gs_session_trace();
    uint64_t start_ns = gs_call_start_ns(trace);
    cl_int status = gs_cl_next.clFinish(handle);
    gs_write_wait_nonblocking(trace, "clFinish", start_ns);
    if (queue) {
        GS_KEEP_ERRNO;
        gs_cl_queue_end_submit(queue);
        gs_cl_collect_queue(queue);
        gs_writer->flush_blocking(queue->timeline.trace);
    }
    return status;
}

cl_int CL_API_CALL gs_cl_hook_WaitForEvents(cl_uint count, const cl_event *events)
{
    struct gs_trace *trace = gs_session_trace();
    uint64_t start_ns = gs_call_start_ns(trace);
    cl_int status = gs_cl_next.clWaitForEvents(count, events);
    gs_write_wait_nonblocking(trace, "clWaitForEvents", start_ns);
    gs_cl_collect_if_exiting();
    return status;
}
