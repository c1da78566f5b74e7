/* Links the function that OpenCL 3.1 added. For the simulated driver, since no real one has it. */
#include <CL/cl.h>
#include <stdio.h>

#include "tests/opencl/shim/reach.h"

#ifndef CL_VERSION_3_1
cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel,
                                         cl_uint dimensions, const size_t *offset,
                                         const size_t *global, size_t *local);
#endif

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    const size_t offset[] = {8, 0};
    const size_t global[] = {50, 1};
    size_t local[2] = {0};
    cl_int status = clGetKernelSuggestedLocalWorkSize(queue, NULL, 2, offset, global, local);
    printf("status %d, local size %zu\n", status, local[0]);
    for (int i = 0; i < REACH_FILL_COUNT; i++)
        status |= clEnqueueReadBuffer(queue, NULL, CL_TRUE, 0, sizeof local, local, 0, NULL, NULL);
    status |= clFinish(queue);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status != CL_SUCCESS;
}
