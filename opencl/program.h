/* Follows the program's cl_program and cl_kernel objects from their code to their launches. */
#ifndef GPUSPAN_OPENCL_PROGRAM_H
#define GPUSPAN_OPENCL_PROGRAM_H

#include "opencl/dispatch.h"
#include "opencl/identity.h"

/* Identifies a kernel that the driver has just accepted. Any thread may call it, and it takes no
 * lock for a known kernel. The result is interned, or NULL if there was no room. */
const struct gs_named_shader *gs_cl_kernel_of(cl_kernel handle);

#endif
