/* We turn profiling on for each queue, and answer the program as if we had not. */
#include <string.h>

#include "opencl/queue.h"

#define MAX_PROPERTIES 64

/* What the program asked for. It is interned up to the end of its list. */
struct request {
    uint64_t has_list; /* it used a call that takes one, if only NULL */
    uint64_t count;
    cl_queue_properties list[MAX_PROPERTIES];
};

/* Each forced queue has an entry, which outlives the queue's release as its events do. */
GS_STATIC_MAP(requests, 8);

static const struct request *request_of(cl_command_queue queue)
{
    return gs_map_get(&requests, (uintptr_t)queue);
}

/* Keeps a forced queue only if we can hide that. Else the caller makes it as the program asked. */
static cl_command_queue accept_forced(cl_command_queue queue, const struct request *request,
                                      cl_int *status_out)
{
    if (!queue)
        return NULL;
    size_t size = offsetof(struct request, list) + request->count * sizeof *request->list;
    if (!gs_cl_put(&requests, (uintptr_t)queue, gs_intern(request, size))) {
        gs_warn_of_resources();
        gs_cl_next.clReleaseCommandQueue(queue);
        return NULL;
    }
    if (status_out)
        *status_out = CL_SUCCESS;
    gs_cl_queue_adopt(queue);
    return queue;
}

static cl_command_queue accept_unchanged(cl_command_queue queue)
{
    if (queue) {
        gs_cl_put(&requests, (uintptr_t)queue, NULL);
        gs_cl_queue_adopt(queue);
    }
    return queue;
}

static bool needs_forcing(cl_command_queue_properties flags)
{
    return !(flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) && gs_session_trace();
}

cl_command_queue CL_API_CALL gs_cl_hook_CreateCommandQueue(cl_context context, cl_device_id device,
                                                           cl_command_queue_properties flags,
                                                           cl_int *status_out)
{
    cl_command_queue queue = NULL;
    if (needs_forcing(flags))
        queue = accept_forced(gs_cl_next.clCreateCommandQueue(
                                  context, device, flags | CL_QUEUE_PROFILING_ENABLE, NULL),
                              &(struct request){0}, status_out);
    return queue ? queue
                 : accept_unchanged(
                       gs_cl_next.clCreateCommandQueue(context, device, flags, status_out));
}

/* Returns false if the list needs no forcing, or is too long. */
static bool force_list(const cl_queue_properties *properties, struct request *request,
                       cl_queue_properties forced[MAX_PROPERTIES + 2])
{
    size_t count = 0;
    size_t flags_at = 0;
    for (; properties && properties[count]; count += 2) {
        if (count + 2 >= MAX_PROPERTIES)
            return false;
        forced[count] = properties[count];
        forced[count + 1] = properties[count + 1];
        if (properties[count] == CL_QUEUE_PROPERTIES)
            flags_at = count + 1;
    }
    *request = (struct request){.has_list = true, .count = properties ? count + 1 : 0};
    memcpy(request->list, forced, count * sizeof *forced);

    if (!flags_at) {
        forced[count++] = CL_QUEUE_PROPERTIES;
        flags_at = count++;
        forced[flags_at] = 0;
    }
    forced[count] = 0;
    if (!needs_forcing(forced[flags_at]))
        return false;
    forced[flags_at] |= CL_QUEUE_PROFILING_ENABLE;
    return true;
}

static cl_command_queue create_with(__typeof__(clCreateCommandQueueWithProperties) *create,
                                    cl_context context, cl_device_id device,
                                    const cl_queue_properties *properties, cl_int *status_out)
{
    struct request request;
    cl_queue_properties forced[MAX_PROPERTIES + 2];
    cl_command_queue queue = NULL;
    if (force_list(properties, &request, forced))
        queue = accept_forced(create(context, device, forced, NULL), &request, status_out);
    return queue ? queue : accept_unchanged(create(context, device, properties, status_out));
}

cl_command_queue CL_API_CALL gs_cl_hook_CreateCommandQueueWithProperties(
    cl_context context, cl_device_id device, const cl_queue_properties *properties,
    cl_int *status_out)
{
    return create_with(gs_cl_next.clCreateCommandQueueWithProperties, context, device, properties,
                       status_out);
}

cl_command_queue CL_API_CALL gs_cl_hook_CreateCommandQueueWithPropertiesKHR(
    cl_context context, cl_device_id device, const cl_queue_properties *properties,
    cl_int *status_out)
{
    return create_with(GS_CL_EXTENSION(CreateCommandQueueWithPropertiesKHR, .context = context),
                       context, device, properties, status_out);
}

/* Only OpenCL 1.0 has this. Once the program turns profiling on itself, we stop hiding it. */
cl_int CL_API_CALL gs_cl_hook_SetCommandQueueProperty(cl_command_queue handle,
                                                      cl_command_queue_properties flags,
                                                      cl_bool enable,
                                                      cl_command_queue_properties *old_flags)
{
    const cl_command_queue_properties ours = request_of(handle) ? CL_QUEUE_PROFILING_ENABLE : 0;
    cl_int status = gs_cl_next.clSetCommandQueueProperty(handle, enable ? flags : flags & ~ours,
                                                         enable, old_flags);
    if (status != CL_SUCCESS)
        return status;
    if (old_flags)
        *old_flags &= ~ours;
    if (enable && (flags & ours))
        gs_cl_put(&requests, (uintptr_t)handle, NULL);
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (queue)
        gs_cl_queue_refresh(queue, handle);
    return status;
}

cl_int CL_API_CALL gs_cl_hook_GetCommandQueueInfo(cl_command_queue queue,
                                                  cl_command_queue_info query, size_t size,
                                                  void *value, size_t *size_out)
{
    const struct request *request = request_of(queue);
    if (request && request->has_list && query == CL_QUEUE_PROPERTIES_ARRAY) {
        /* Before OpenCL 3.0, there is no such query. */
        size_t forced_size;
        cl_int status = gs_cl_next.clGetCommandQueueInfo(queue, query, 0, NULL, &forced_size);
        if (status != CL_SUCCESS)
            return status;
        return gs_cl_answer(request->list, forced_size ? request->count * sizeof *request->list : 0,
                            size, value, size_out);
    }

    cl_int status = gs_cl_next.clGetCommandQueueInfo(queue, query, size, value, size_out);
    if (request && status == CL_SUCCESS && query == CL_QUEUE_PROPERTIES && value) {
        cl_command_queue_properties flags;
        memcpy(&flags, value, sizeof flags);
        flags &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
        memcpy(value, &flags, sizeof flags);
    }
    return status;
}

cl_int CL_API_CALL gs_cl_hook_GetEventProfilingInfo(cl_event event, cl_profiling_info query,
                                                    size_t size, void *value, size_t *size_out)
{
    cl_command_queue queue = NULL;
    if (gs_cl_next.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                                  NULL) == CL_SUCCESS &&
        request_of(queue))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return gs_cl_next.clGetEventProfilingInfo(event, query, size, value, size_out);
}
