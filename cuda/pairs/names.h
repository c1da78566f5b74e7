/* What the kernels and graphs of a linked program are called. */
#ifndef GPUSPAN_CUDA_PAIRS_NAMES_H
#define GPUSPAN_CUDA_PAIRS_NAMES_H

#include "cuda/link/call.h"
#include "cuda/pairs/driver.h"
#include "model/named_shader.h"

/* After a launch that succeeded. NULL if its name can't be had. */
const struct gs_named_shader *gs_cuda_learn_kernel(CUcontext context,
                                                   const struct gpuspan_cuda_call *call);

/* "graph 0", and so on in the order of their first launches. The text lasts. */
const char *gs_cuda_graph_name(const void *graph);
/* Its handle may be the next graph's. */
void gs_cuda_forget_graph(const void *graph);

#endif
