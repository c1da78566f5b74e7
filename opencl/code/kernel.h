/* A kernel is described when it is made, since it outlives its program. */
#ifndef GPUSPAN_OPENCL_CODE_KERNEL_H
#define GPUSPAN_OPENCL_CODE_KERNEL_H

#include "model/named_shader.h"
#include "opencl/hooks.h"

/* Of a kernel that the driver has just accepted. NULL if there was no room. */
const struct gs_named_shader *gs_cl_kernel_of(cl_kernel handle);

#endif
