/* cl_khr_command_buffer. A buffer has one event, so we list its kernels and invent no durations. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "opencl/code/kernel.h"
#include "opencl/extensions.h"
#include "opencl/handles.h"
#include "writer/front_end/front_end.h"

/* More than their names could fit in a text. */
#define MAX_LISTED_KERNELS 1024

struct listed_kernel {
    const struct gs_named_shader *kernel;
    uint64_t calls;
};

/* Stays until its handle is given out again. */
struct command_buffer {
    cl_platform_id platform;
    cl_command_queue queue;
    struct gs_mutex lock;
    GS_ARRAY(struct listed_kernel) kernels;
    uint64_t kernel_count;
    const struct gs_named_shader *summary; /* once it is finalised */
};

GS_STATIC_MAP(buffers, 8);

static struct command_buffer *buffer_of(const void *handle)
{
    return gs_map_get(&buffers, (uintptr_t)handle);
}

/* NULL if memory ran out. */
static struct command_buffer *add_buffer(void *handle, cl_command_queue queue)
{
    GS_KEEP_ERRNO;
    struct command_buffer *buffer = buffer_of(handle);
    if (buffer)
        GS_ARRAY_FINISH(&buffer->kernels);
    else
        buffer = malloc(sizeof *buffer);
    if (buffer) {
        *buffer = (struct command_buffer){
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
    struct command_buffer *from = buffer_of(original);
    struct command_buffer *to = handle ? add_buffer(handle, queue) : NULL;
    if (!from || !to)
        return handle;

    GS_KEEP_ERRNO;
    gs_mutex_lock(&from->lock);
    to->kernel_count = from->kernel_count;
    to->summary = from->summary;
    if (GS_ARRAY_RESERVE(&to->kernels, from->kernels.count)) {
        GS_ARRAY_FOR_EACH (listed, &from->kernels)
            to->kernels.items[to->kernels.count++] = *listed;
    }
    gs_mutex_unlock(&from->lock);
    return handle;
}

static void list_kernel(struct command_buffer *buffer, const struct gs_named_shader *kernel)
{
    buffer->kernel_count++;
    GS_ARRAY_FOR_EACH (listed, &buffer->kernels) {
        if (listed->kernel == kernel) {
            listed->calls++;
            return;
        }
    }
    struct listed_kernel *added =
        kernel && kernel->name && buffer->kernels.count < MAX_LISTED_KERNELS
            ? GS_ARRAY_PUSH(&buffer->kernels)
            : NULL;
    if (added)
        *added = (struct listed_kernel){kernel, 1};
}

cl_int CL_API_CALL gs_cl_hook_CommandNDRangeKernelKHR(void *handle, cl_command_queue queue,
                                                      const void *properties, cl_kernel kernel,
                                                      cl_uint dimensions, const size_t *offset,
                                                      const size_t *global, const size_t *local,
                                                      cl_uint wait_count, const void *wait_list,
                                                      void *sync_point, void *mutable_command)
{
    struct command_buffer *buffer = buffer_of(handle);
    cl_int status =
        GS_CL_EXTENSION(CommandNDRangeKernelKHR, .platform = buffer ? buffer->platform : NULL)(
            handle, queue, properties, kernel, dimensions, offset, global, local, wait_count,
            wait_list, sync_point, mutable_command);
    if (status == CL_SUCCESS && buffer) {
        const struct gs_named_shader *named = gs_cl_kernel_of(kernel);
        /* Its first call will be in the buffer, where it has no span. */
        gs_cl_queue_note_launch(gs_cl_queue_find(queue ? queue : buffer->queue), named,
                                &(struct gs_cl_range){dimensions, offset, global, local});
        gs_mutex_lock(&buffer->lock);
        list_kernel(buffer, named);
        gs_mutex_unlock(&buffer->lock);
    }
    return status;
}

/* "blur x2, sum" */
static const struct gs_named_shader *summarise(const struct command_buffer *buffer)
{
    struct gs_bytes text = {0};
    GS_ARRAY_FOR_EACH (listed, &buffer->kernels) {
        char calls[32] = "";
        if (listed->calls > 1)
            (void)snprintf(calls, sizeof calls, " x%" PRIu64, listed->calls);
        gs_bytes_append_text(&text, text.count ? ", " : "");
        gs_bytes_append_text(&text, listed->kernel->name);
        gs_bytes_append_text(&text, calls);
    }
    gs_bytes_append(&text, "", 1);
    const char *name = text.failed ? NULL : gs_intern_text((const char *)text.items);
    gs_bytes_finish(&text);
    return gs_intern_kernel(name, NULL, 0, 0);
}

cl_int CL_API_CALL gs_cl_hook_FinalizeCommandBufferKHR(void *handle)
{
    struct command_buffer *buffer = buffer_of(handle);
    cl_int status = GS_CL_EXTENSION(FinalizeCommandBufferKHR,
                                    .platform = buffer ? buffer->platform : NULL)(handle);
    if (status == CL_SUCCESS && buffer) {
        buffer->summary = summarise(buffer);
        GS_ARRAY_FINISH(&buffer->kernels);
    }
    return status;
}

cl_int CL_API_CALL gs_cl_hook_EnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues,
                                                      void *handle, GS_CL_WAIT_LIST)
{
    const struct command_buffer *buffer = buffer_of(handle);
    cl_command_queue queue = queue_count && queues ? queues[0] : buffer ? buffer->queue : NULL;
    struct gs_cl_enqueue enqueue;
    event = gs_cl_enqueue_begin(&enqueue, queue, "clEnqueueCommandBufferKHR",
                                GS_CATEGORY_GPU_SUBMIT, CL_FALSE, event);
    cl_int status = GS_CL_EXTENSION(EnqueueCommandBufferKHR, .queue = queue)(
        queue_count, queues, handle, wait_count, wait_list, event);
    if (gs_cl_enqueue_is_recorded(&enqueue, status)) {
        enqueue.command.shader = buffer ? buffer->summary : NULL;
        enqueue.command.kernel_count = buffer ? buffer->kernel_count : 0;
        gs_cl_enqueue_record(&enqueue);
    }
    return status;
}
