#include "opencl/code/kernel.h"

#include <stdlib.h>

#include "opencl/code/program.h"
#include "opencl/handles.h"
#include "writer/front_end/front_end.h"

GS_STATIC_MAP(kernels, 12);

static const struct gs_named_shader *describe(cl_kernel handle)
{
    GS_KEEP_ERRNO;
    cl_program program = NULL;
    size_t size = 0;
    gs_cl_next.clGetKernelInfo(handle, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    gs_cl_next.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *name = calloc(size + 1, 1);
    const struct gs_named_shader *kernel = NULL;
    if (name &&
        gs_cl_next.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL) == CL_SUCCESS)
        kernel = gs_cl_kernel_identity(gs_cl_program_of(program), name);
    free(name);
    gs_cl_put(&kernels, (uintptr_t)handle, kernel);
    return kernel;
}

const struct gs_named_shader *gs_cl_kernel_of(cl_kernel handle)
{
    const struct gs_named_shader *kernel = gs_map_get(&kernels, (uintptr_t)handle);
    return kernel ? kernel : describe(handle);
}

static cl_kernel note_new(cl_kernel handle)
{
    if (handle && gs_session_trace())
        describe(handle);
    return handle;
}

cl_kernel CL_API_CALL gs_cl_hook_CreateKernel(cl_program program, const char *name,
                                              cl_int *status_out)
{
    return note_new(gs_cl_next.clCreateKernel(program, name, status_out));
}

cl_kernel CL_API_CALL gs_cl_hook_CloneKernel(cl_kernel original, cl_int *status_out)
{
    return note_new(gs_cl_next.clCloneKernel(original, status_out));
}

cl_int CL_API_CALL gs_cl_hook_CreateKernelsInProgram(cl_program program, cl_uint room,
                                                     cl_kernel *created, cl_uint *count_out)
{
    cl_uint count = 0;
    if (created && !count_out)
        count_out = &count;
    cl_int status = gs_cl_next.clCreateKernelsInProgram(program, room, created, count_out);
    for (cl_uint i = 0; status == CL_SUCCESS && created && i < *count_out && i < room; i++)
        note_new(created[i]);
    return status;
}
