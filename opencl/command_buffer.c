#include "opencl/command_buffer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "opencl/program.h"
#include "opencl/queue.h"

GS_STATIC_MAP(buffers, 8);

struct gs_cl_command_buffer *gs_cl_command_buffer_of(const void *handle)
{
    return gs_map_get(&buffers, (uintptr_t)handle);
}

/* Returns NULL if memory ran out. */
static struct gs_cl_command_buffer *add_buffer(void *handle, cl_command_queue queue)
{
    GS_KEEP_ERRNO;
    struct gs_cl_command_buffer *buffer = gs_cl_command_buffer_of(handle);
    if (buffer)
        GS_ARRAY_FINISH(&buffer->kernels.list);
    else
        buffer = malloc(sizeof *buffer);
    if (buffer) {
        *buffer = (struct gs_cl_command_buffer){
            .platform = gs_cl_platform_of((struct gs_cl_owner){.queue = queue}), .queue = queue};
        gs_mutex_init(&buffer->lock);
    }
    if (gs_cl_put(&buffers, (uintptr_t)handle, buffer))
        return buffer;
    free(buffer);
    GS_WARN_ONCE("out of memory; the kernels of a command buffer are not counted");
    return NULL;
}

void *CL_API_CALL gs_cl_hook_CreateCommandBufferKHR(cl_uint queue_count,
                                                    const cl_command_queue *queues,
                                                    const void *properties, cl_int *status_out)
{
    cl_command_queue queue = queue_count && queues ? queues[0] : NULL;
    void *handle = GS_CL_EXTENSION(CreateCommandBufferKHR, .queue = queue)(queue_count, queues,
                                                                           properties, status_out);
    if (handle)
        add_buffer(handle, queue);
    return handle;
}

/* The copy has the commands of the original, and is finalised if that is. */
void *CL_API_CALL gs_cl_hook_RemapCommandBufferKHR(void *original, cl_bool is_automatic,
                                                   cl_uint queue_count,
                                                   const cl_command_queue *queues,
                                                   cl_uint command_count, const void *commands,
                                                   void *commands_out, cl_int *status_out)
{
    cl_command_queue queue = queue_count && queues ? queues[0] : NULL;
    void *handle = GS_CL_EXTENSION(RemapCommandBufferKHR, .queue = queue)(
        original, is_automatic, queue_count, queues, command_count, commands, commands_out,
        status_out);
    struct gs_cl_command_buffer *from = gs_cl_command_buffer_of(original);
    struct gs_cl_command_buffer *to = handle ? add_buffer(handle, queue) : NULL;
    if (!from || !to)
        return handle;

    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&from->lock);
    to->kernel_count = from->kernel_count;
    to->summary = from->summary;
    GS_ARRAY_FOR_EACH (listed, &from->kernels.list)
        (void)GS_ARRAY_APPEND(&to->kernels.list, *listed);
    return handle;
}

cl_int CL_API_CALL gs_cl_hook_CommandNDRangeKernelKHR(void *handle, cl_command_queue queue,
                                                      const void *properties, cl_kernel kernel,
                                                      cl_uint dimensions, const size_t *offset,
                                                      const size_t *global, const size_t *local,
                                                      cl_uint wait_count, const void *wait_list,
                                                      void *sync_point, void *mutable_command)
{
    struct gs_cl_command_buffer *buffer = gs_cl_command_buffer_of(handle);
    cl_int status =
        GS_CL_EXTENSION(CommandNDRangeKernelKHR, .platform = buffer ? buffer->platform : NULL)(
            handle, queue, properties, kernel, dimensions, offset, global, local, wait_count,
            wait_list, sync_point, mutable_command);
    if (status != CL_SUCCESS || !buffer)
        return status;
    const struct gs_named_shader *named = gs_cl_kernel_of(kernel);
    const struct gs_cl_queue *target = gs_cl_queue_find(queue ? queue : buffer->queue);
    /* The kernel's first call will be in the buffer, where it has no span. */
    if (target)
        gs_cl_mark_launched(named, target->timeline.device->compiler,
                            &(struct gs_cl_range){dimensions, offset, global, local});
    GS_LOCK_GUARD(&buffer->lock);
    buffer->kernel_count++;
    if (named && named->name)
        gs_in_flight_add(&buffer->kernels, named->name, &named->shader);
    return status;
}

/* Makes a name such as "blur x2, sum". */
static const struct gs_named_shader *summarise(const struct gs_cl_command_buffer *buffer)
{
    struct gs_bytes text = {0};
    GS_ARRAY_FOR_EACH (listed, &buffer->kernels.list) {
        char calls[32] = "";
        if (listed->calls > 1)
            (void)snprintf(calls, sizeof calls, " x%" PRIu64, listed->calls);
        gs_bytes_append_text(&text, text.count ? ", " : "");
        gs_bytes_append_text(&text, listed->name);
        gs_bytes_append_text(&text, calls);
    }
    gs_bytes_append(&text, "", 1);
    const char *name = text.failed ? NULL : gs_intern_text((const char *)text.items);
    gs_bytes_finish(&text);
    return gs_intern_kernel(name, NULL, 0, 0);
}

cl_int CL_API_CALL gs_cl_hook_FinalizeCommandBufferKHR(void *handle)
{
    struct gs_cl_command_buffer *buffer = gs_cl_command_buffer_of(handle);
    cl_int status = GS_CL_EXTENSION(FinalizeCommandBufferKHR,
                                    .platform = buffer ? buffer->platform : NULL)(handle);
    if (status == CL_SUCCESS && buffer) {
        buffer->summary = summarise(buffer);
        GS_ARRAY_FINISH(&buffer->kernels.list);
    }
    return status;
}
