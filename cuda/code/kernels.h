/* Which kernel a handle stands for: its name and hashes. Nothing here calls CUDA, so all may be
 * called from a CUPTI callback, and from any thread. */
#ifndef GPUSPAN_CUDA_CODE_KERNELS_H
#define GPUSPAN_CUDA_CODE_KERNELS_H

#include <cuda.h>

#include "model/named_shader.h"

/* Loads the demangler, which can't safely be done in a callback. May be called again. */
void gs_cuda_kernels_start(void);
/* Loads and unloads are no longer seen, so a kernel that is new from now on is hashed by name. */
void gs_cuda_kernels_lose_sight_of_code(void);

/* For each launch: takes no lock. NULL if gs_cuda_identify_kernel must be asked. */
const struct gs_named_shader *gs_cuda_recall_kernel(CUcontext context, const void *handle);

/* After the launch, which may be what loads the code. `handle` is a CUfunction, a CUkernel or a
 * host stub, or NULL for a kernel that is known by name alone. NULL if there is no room. */
const struct gs_named_shader *gs_cuda_identify_kernel(CUcontext context, const void *handle,
                                                      const char *mangled_name);

/* Code is being unloaded, and handles may be given out again: nothing is recalled any more. */
void gs_cuda_forget_handles(void);

#endif
