/* Functions that the program gets by address. Calls to them pass no loader, so the address queries
 * give out hooks of ours. Types that only some headers have are spelled as plain pointers. */
#ifndef GPUSPAN_OPENCL_EXTENSIONS_H
#define GPUSPAN_OPENCL_EXTENSIONS_H

#include "opencl/enqueue/enqueue.h"
#include "opencl/extension_transfers.h"

/* Of cl_khr_command_buffer, only the functions that are the same in all its provisional versions.
 */
// clang-format off
#define GS_CL_EXTENSIONS(X) \
    X(cl_command_queue, CreateCommandQueueWithPropertiesKHR, \
      (cl_context context, cl_device_id device, const cl_queue_properties *properties, \
       cl_int *status_out)) \
    X(cl_program, CreateProgramWithILKHR, \
      (cl_context context, const void *il, size_t size, cl_int *status_out)) \
    X(void *, CreateCommandBufferKHR, \
      (cl_uint queue_count, const cl_command_queue *queues, const void *properties, \
       cl_int *status_out)) \
    X(cl_int, CommandNDRangeKernelKHR, \
      (void *handle, cl_command_queue queue, const void *properties, cl_kernel kernel, \
       cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local, \
       cl_uint wait_count, const void *wait_list, void *sync_point, void *mutable_command)) \
    X(void *, RemapCommandBufferKHR, \
      (void *original, cl_bool is_automatic, cl_uint queue_count, const cl_command_queue *queues, \
       cl_uint command_count, const void *commands, void *commands_out, cl_int *status_out)) \
    X(cl_int, FinalizeCommandBufferKHR, (void *handle)) \
    X(cl_int, EnqueueCommandBufferKHR, \
      (cl_uint queue_count, cl_command_queue *queues, void *handle, GS_CL_WAIT_LIST))
// clang-format on

#define GS_CL_DECLARE_EXTENSION(result, name, parameters) \
    result CL_API_CALL gs_cl_hook_##name parameters;
GS_CL_EXTENSIONS(GS_CL_DECLARE_EXTENSION)

#define GS_CL_DECLARE_TRANSFER(name, is_blocking, size, parameters, arguments) \
    GS_CL_DECLARE_EXTENSION(cl_int, name,                                      \
                            (cl_command_queue queue, GS_CL_UNWRAP parameters, GS_CL_WAIT_LIST))
GS_CL_UNDISPATCHED_TRANSFERS(GS_CL_DECLARE_TRANSFER)

enum gs_cl_extension {
#define GS_CL_EXTENSION_ENUMERATOR(result, name, parameters) GS_CL_EXTENSION_##name,
#define GS_CL_TRANSFER_ENUMERATOR(name, ...) GS_CL_EXTENSION_##name,
    // clang-format off
    GS_CL_EXTENSIONS(GS_CL_EXTENSION_ENUMERATOR)
    GS_CL_EXTENSION_TRANSFERS(GS_CL_TRANSFER_ENUMERATOR)
    GS_CL_EXTENSION_COUNT,
    // clang-format on
};

/* What tells one platform's function from another's. One of these, or none. */
struct gs_cl_owner {
    cl_platform_id platform;
    cl_command_queue queue;
    cl_context context;
};

typedef void (*gs_cl_function)(void);

cl_platform_id gs_cl_platform_of(struct gs_cl_owner owner);
/* The driver's function. Never NULL, since its hook was given out for one. */
gs_cl_function gs_cl_find_extension(enum gs_cl_extension extension, struct gs_cl_owner owner);

#define GS_CL_EXTENSION(name, ...)                                                \
    ((__typeof__(&gs_cl_hook_##name))gs_cl_find_extension(GS_CL_EXTENSION_##name, \
                                                          (struct gs_cl_owner){__VA_ARGS__}))

#endif
