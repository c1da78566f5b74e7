/* What the kernels and graphs of a linked program are called. Any thread may call these functions,
 * and what they return is never freed. */
#ifndef GPUSPAN_CUDA_PAIRS_NAMES_H
#define GPUSPAN_CUDA_PAIRS_NAMES_H

#include "cuda/common/driver.h"
#include "cuda/link/call.h"
#include "model/named_shader.h"

/* Call it after a launch that succeeded. It may block on the dynamic loader, and may return NULL.
 */
const struct gs_named_shader *gs_cuda_learn_kernel(CUcontext context,
                                                   const struct gpuspan_cuda_call *call);
/* Returns "graph 0", and so on in the order of the graphs' first launches. */
const char *gs_cuda_graph_name(const void *graph);
/* Call it when a graph is destroyed, since the next one may get its handle. */
void gs_cuda_forget_graph(const void *graph);

#endif
