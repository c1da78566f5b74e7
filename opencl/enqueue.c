/* The hooks that give a queue work. This is the hot path. Each calls begin_enqueue, the driver and
 * is_recorded, and then describes the command for end_enqueue. It reads the program's arguments
 * only after the driver has accepted them. */
#include "opencl/command_buffer.h"
#include "opencl/program.h"
#include "opencl/queue.h"

struct enqueue {
    struct gs_trace *trace; /* NULL: not recorded */
    struct gs_cl_queue *queue;
    enum gs_loss loss;
    cl_event *program_event;
    struct gs_cl_command command;
};

static void leave_queue(const struct enqueue *enqueue)
{
    if (enqueue->queue)
        enqueue->queue->calls_under_way--;
}

/* Returns where the driver is to put the command's event. */
static cl_event *begin_enqueue(struct enqueue *enqueue, cl_command_queue handle, const char *call,
                               enum gs_category category, cl_bool is_blocking,
                               cl_event *program_event)
{
    struct gs_trace *trace = gs_session_trace();
    uint64_t frame = trace ? gs_writer->frame(trace) : 0;
    enqueue->trace = trace && gs_writer->window(trace, frame) == GS_WINDOW_OPEN ? trace : NULL;
    if (!enqueue->trace)
        return program_event;

    struct gs_cl_queue *queue = enqueue->queue = gs_cl_queue_of(handle);
    enqueue->loss = !queue || queue->event_count >= GS_CL_MAX_PENDING ? GS_LOSS_RESOURCES
                    : queue->is_profiled                              ? GS_LOSS_NONE
                                                                      : GS_LOSS_NO_PROFILING;
    enqueue->program_event = program_event;
    enqueue->command = (struct gs_cl_command){
        .launch = {.call = call, .zone = gs_writer->zone_path(), .frame = frame},
        .category = (uint8_t)category,
        .is_blocking = is_blocking,
    };
    if (queue)
        queue->calls_under_way++;
    enqueue->command.launch.called_ns = gs_now_ns();
    return enqueue->loss ? program_event : &enqueue->command.event;
}

static bool is_recorded(struct enqueue *enqueue, cl_int status)
{
    if (!enqueue->trace)
        return false;
    enqueue->command.returned_ns = gs_now_ns();
    /* The program gets the event exactly when the driver gave one: a blocking call may fail and
     * still do so. A refused call is no command. */
    if (enqueue->command.event && enqueue->program_event)
        *enqueue->program_event = enqueue->command.event;
    if (status == CL_SUCCESS ||
        (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && enqueue->command.event))
        return true;
    leave_queue(enqueue);
    return false;
}

static enum gs_loss pass_to_collector(struct enqueue *enqueue)
{
    cl_event event = enqueue->command.event;
    if (!event || (enqueue->program_event && gs_cl_next.clRetainEvent(event) != CL_SUCCESS))
        return GS_LOSS_UNAVAILABLE;
    if (gs_cl_queue_push(enqueue->queue, &enqueue->command))
        return GS_LOSS_NONE;
    gs_cl_next.clReleaseEvent(event);
    return GS_LOSS_RESOURCES;
}

static void end_enqueue(struct enqueue *enqueue)
{
    const struct gs_cl_command *command = &enqueue->command;
    enum gs_loss loss = enqueue->loss ? enqueue->loss : pass_to_collector(enqueue);
    if (loss)
        gs_cl_count_loss(enqueue->trace, loss, command);
    gs_write_launch_call(enqueue->trace, command->launch.call, command->is_blocking,
                         command->launch.called_ns, command->returned_ns,
                         loss ? 0 : gs_cl_flow_id(enqueue->queue->timeline.track, command->serial));
    leave_queue(enqueue);
    if (command->is_blocking)
        gs_cl_collect_if_exiting();
}

/* Returns whether this is the kernel's first call. `queue` may be NULL. */
static bool mark_launched(const struct gs_cl_queue *queue, const struct gs_named_shader *kernel,
                          const struct gs_cl_range *range)
{
    return queue && gs_cl_mark_launched(kernel, queue->timeline.device->compiler, range);
}

static void describe_range(struct gs_cl_command *command, const struct gs_cl_range *range)
{
    /* Since OpenCL 2.1, no global size is an empty launch. */
    for (uint8_t i = 0; range->global && i < range->dimensions && i < GS_CL_MAX_DIMENSIONS; i++) {
        command->global[i] = range->global[i];
        command->local[i] = range->local ? (uint32_t)range->local[i] : 0;
        command->dimensions++;
    }
}

static cl_int end_kernel(struct enqueue *enqueue, cl_int status, cl_command_queue handle,
                         cl_kernel kernel, const struct gs_cl_range *range)
{
    if (is_recorded(enqueue, status)) {
        struct gs_cl_command *command = &enqueue->command;
        command->launch.shader = kernel ? gs_cl_kernel_of(kernel) : NULL;
        command->is_first_call = mark_launched(enqueue->queue, command->launch.shader, range);
        describe_range(command, range);
        end_enqueue(enqueue);
    } else if (status == CL_SUCCESS && kernel && gs_session_trace()) {
        /* The first call inside the window may not be the process's first. */
        mark_launched(gs_cl_queue_find(handle), gs_cl_kernel_of(kernel), range);
    }
    return status;
}

cl_int CL_API_CALL gs_cl_hook_EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel,
                                                   cl_uint dimensions, const size_t *offset,
                                                   const size_t *global, const size_t *local,
                                                   GS_CL_WAIT_LIST)
{
    struct enqueue enqueue;
    event = begin_enqueue(&enqueue, queue, "clEnqueueNDRangeKernel", GS_CATEGORY_GPU_DISPATCH,
                          CL_FALSE, event);
    cl_int status = gs_cl_next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                      local, wait_count, wait_list, event);
    return end_kernel(&enqueue, status, queue, kernel,
                      &(struct gs_cl_range){dimensions, offset, global, local});
}

cl_int CL_API_CALL gs_cl_hook_EnqueueTask(cl_command_queue queue, cl_kernel kernel, GS_CL_WAIT_LIST)
{
    const size_t one = 1;
    struct enqueue enqueue;
    event =
        begin_enqueue(&enqueue, queue, "clEnqueueTask", GS_CATEGORY_GPU_DISPATCH, CL_FALSE, event);
    cl_int status = gs_cl_next.clEnqueueTask(queue, kernel, wait_count, wait_list, event);
    return end_kernel(&enqueue, status, queue, kernel, &(struct gs_cl_range){1, NULL, &one, &one});
}

cl_int CL_API_CALL gs_cl_hook_EnqueueNativeKernel(cl_command_queue queue,
                                                  void(CL_CALLBACK *function)(void *), void *args,
                                                  size_t args_size, cl_uint object_count,
                                                  const cl_mem *objects, const void **object_places,
                                                  GS_CL_WAIT_LIST)
{
    struct enqueue enqueue;
    event = begin_enqueue(&enqueue, queue, "clEnqueueNativeKernel", GS_CATEGORY_GPU_DISPATCH,
                          CL_FALSE, event);
    cl_int status =
        gs_cl_next.clEnqueueNativeKernel(queue, function, args, args_size, object_count, objects,
                                         object_places, wait_count, wait_list, event);
    return end_kernel(&enqueue, status, queue, NULL, &(struct gs_cl_range){0});
}

cl_int CL_API_CALL gs_cl_hook_EnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues,
                                                      void *handle, GS_CL_WAIT_LIST)
{
    const struct gs_cl_command_buffer *buffer = gs_cl_command_buffer_of(handle);
    cl_command_queue queue = queue_count && queues ? queues[0] : buffer ? buffer->queue : NULL;
    struct enqueue enqueue;
    event = begin_enqueue(&enqueue, queue, "clEnqueueCommandBufferKHR", GS_CATEGORY_GPU_SUBMIT,
                          CL_FALSE, event);
    cl_int status = GS_CL_EXTENSION(EnqueueCommandBufferKHR, .queue = queue)(
        queue_count, queues, handle, wait_count, wait_list, event);
    if (is_recorded(&enqueue, status)) {
        enqueue.command.launch.shader = buffer ? buffer->summary : NULL;
        enqueue.command.kernel_count = buffer ? buffer->kernel_count : 0;
        end_enqueue(&enqueue);
    }
    return status;
}

static void end_transfer(struct enqueue *enqueue, uint64_t bytes)
{
    enqueue->command.bytes = bytes;
    end_enqueue(enqueue);
}

static uint64_t volume(const size_t region[3])
{
    return (uint64_t)region[0] * region[1] * region[2];
}

static uint64_t image_bytes(cl_mem image, const size_t region[3])
{
    size_t element_size;
    if (gs_cl_next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element_size, &element_size,
                                  NULL) != CL_SUCCESS)
        return GS_NONE;
    return element_size * volume(region);
}

/* Defines a hook whose first parameter is its queue, and whose last ones are its wait list. */
#define DEFINE_TRANSFER(name, below, is_blocking, size, parameters, arguments)                    \
    cl_int CL_API_CALL gs_cl_hook_##name(cl_command_queue queue, GS_CL_UNWRAP parameters,         \
                                         GS_CL_WAIT_LIST)                                         \
    {                                                                                             \
        struct enqueue enqueue;                                                                   \
        event =                                                                                   \
            begin_enqueue(&enqueue, queue, "cl" #name, GS_CATEGORY_GPU_COPY, is_blocking, event); \
        cl_int status = (below)(queue, GS_CL_UNWRAP arguments, wait_count, wait_list, event);     \
        if (is_recorded(&enqueue, status))                                                        \
            end_transfer(&enqueue, size);                                                         \
        return status;                                                                            \
    }

#define UNDISPATCHED(name, ...) \
    DEFINE_TRANSFER(name, GS_CL_EXTENSION(name, .queue = queue), __VA_ARGS__)
GS_CL_UNDISPATCHED_TRANSFERS(UNDISPATCHED)

/* Only some loaders export each of these. */
#define DISPATCHED(name, ...) \
    DEFINE_TRANSFER(name, gs_cl_next.cl##name ?: GS_CL_EXTENSION(name, .queue = queue), __VA_ARGS__)
GS_CL_DISPATCHED_TRANSFERS(DISPATCHED)

#define TRANSFER(name, ...) DEFINE_TRANSFER(name, gs_cl_next.cl##name, __VA_ARGS__)

// clang-format off
#define HOST_BUFFER(name, host_type) \
    TRANSFER(name, blocks, size, \
             (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, host_type host), \
             (buffer, blocks, offset, size, host))
#define HOST_RECT(name, host_type) \
    TRANSFER(name, blocks, volume(region), \
             (cl_mem buffer, cl_bool blocks, const size_t *origin, const size_t *host_origin, \
              const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, \
              host_type host), \
             (buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host))
#define HOST_IMAGE(name, host_type) \
    TRANSFER(name, blocks, image_bytes(image, region), \
             (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, \
              size_t row, size_t slice, host_type host), \
             (image, blocks, origin, region, row, slice, host))

HOST_BUFFER(EnqueueReadBuffer, void *)
HOST_BUFFER(EnqueueWriteBuffer, const void *)
HOST_RECT(EnqueueReadBufferRect, void *)
HOST_RECT(EnqueueWriteBufferRect, const void *)
HOST_IMAGE(EnqueueReadImage, void *)
HOST_IMAGE(EnqueueWriteImage, const void *)
TRANSFER(EnqueueCopyBuffer, CL_FALSE, size,
         (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size),
         (from, to, from_offset, to_offset, size))
TRANSFER(EnqueueCopyBufferRect, CL_FALSE, volume(region),
         (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
          const size_t *region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice),
         (from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice))
TRANSFER(EnqueueFillBuffer, CL_FALSE, size,
         (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size),
         (buffer, pattern, pattern_size, offset, size))
TRANSFER(EnqueueCopyImage, CL_FALSE, image_bytes(from, region),
         (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
          const size_t *region),
         (from, to, from_origin, to_origin, region))
TRANSFER(EnqueueFillImage, CL_FALSE, image_bytes(image, region),
         (cl_mem image, const void *colour, const size_t *origin, const size_t *region),
         (image, colour, origin, region))
TRANSFER(EnqueueCopyImageToBuffer, CL_FALSE, image_bytes(image, region),
         (cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region, size_t offset),
         (image, buffer, origin, region, offset))
TRANSFER(EnqueueCopyBufferToImage, CL_FALSE, image_bytes(image, region),
         (cl_mem buffer, cl_mem image, size_t offset, const size_t *origin, const size_t *region),
         (buffer, image, offset, origin, region))
TRANSFER(EnqueueUnmapMemObject, CL_FALSE, GS_NONE, (cl_mem object, void *mapped), (object, mapped))
TRANSFER(EnqueueMigrateMemObjects, CL_FALSE, GS_NONE,
         (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags),
         (count, objects, flags))
TRANSFER(EnqueueSVMMemcpy, blocks, size,
         (cl_bool blocks, void *to, const void *from, size_t size), (blocks, to, from, size))
TRANSFER(EnqueueSVMMemFill, CL_FALSE, size,
         (void *to, const void *pattern, size_t pattern_size, size_t size),
         (to, pattern, pattern_size, size))
TRANSFER(EnqueueSVMMap, blocks, size,
         (cl_bool blocks, cl_map_flags flags, void *memory, size_t size),
         (blocks, flags, memory, size))
TRANSFER(EnqueueSVMUnmap, CL_FALSE, GS_NONE, (void *memory), (memory))
TRANSFER(EnqueueSVMMigrateMem, CL_FALSE, GS_NONE,
         (cl_uint count, const void **memory, const size_t *sizes, cl_mem_migration_flags flags),
         (count, memory, sizes, flags))
// clang-format on

/* A map returns a pointer, and its status where the program may not have asked for it. */
#define DEFINE_MAP(name, size, parameters, arguments)                                            \
    void *CL_API_CALL gs_cl_hook_##name(cl_command_queue queue, cl_mem object, cl_bool blocks,   \
                                        cl_map_flags flags, GS_CL_UNWRAP parameters,             \
                                        GS_CL_WAIT_LIST, cl_int *status_out)                     \
    {                                                                                            \
        struct enqueue enqueue;                                                                  \
        cl_int status = CL_SUCCESS;                                                              \
        event = begin_enqueue(&enqueue, queue, "cl" #name, GS_CATEGORY_GPU_COPY, blocks, event); \
        void *mapped = gs_cl_next.cl##name(queue, object, blocks, flags, GS_CL_UNWRAP arguments, \
                                           wait_count, wait_list, event, &status);               \
        if (status_out)                                                                          \
            *status_out = status;                                                                \
        if (is_recorded(&enqueue, status))                                                       \
            end_transfer(&enqueue, size);                                                        \
        return mapped;                                                                           \
    }

// clang-format off
DEFINE_MAP(EnqueueMapBuffer, size, (size_t offset, size_t size), (offset, size))
DEFINE_MAP(EnqueueMapImage, image_bytes(object, region),
           (const size_t *origin, const size_t *region, size_t *row, size_t *slice),
           (origin, region, row, slice))
// clang-format on
