/* When finished pairs are read: on the writer's thread, at a hand-over, and before a context ends.
 */
#ifndef GPUSPAN_CUDA_PAIRS_COLLECT_H
#define GPUSPAN_CUDA_PAIRS_COLLECT_H

#include <cuda.h>

#include "cuda/link/call.h"
#include "cuda/session.h"

/* With each new context, one at a time. False if nothing can be collected, which has been said. */
bool gs_cuda_collect_start(struct gs_trace *trace);

/* After the program has waited for a device: what has finished is in the file on return. */
void gs_cuda_hand_over(struct gs_trace *trace);
/* A call has met it, and the program may well abort next. Reports the work that was pending. */
void gs_cuda_on_fatal_error(struct gs_trace *trace, CUresult error);
/* After any other wait. */
void gs_cuda_collect_if_exiting(void);

/* Around a reset, a release or a destruction. */
void gs_cuda_before_context_ends(struct gpuspan_cuda_call *call);
void gs_cuda_after_context_ends(struct gs_trace *trace, const struct gpuspan_cuda_call *call,
                                int status);

#endif
