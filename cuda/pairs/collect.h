/* Reads finished pairs into the trace: on the writer's thread, when the program has waited, and
 * before a context ends. Any thread may call these functions. They may block on the output, and for
 * up to 3 s on each context. */
#ifndef GPUSPAN_CUDA_PAIRS_COLLECT_H
#define GPUSPAN_CUDA_PAIRS_COLLECT_H

#include "cuda/pairs/streams.h"

/* Call it before timing or counting work. Returns false, already logged, if nothing can poll. */
bool gs_cuda_collect_start(struct gs_trace *trace);
/* It is set once that has succeeded, which spares each launch the call. */
extern atomic_bool gs_cuda_is_collected;

/* Call it when the program has waited for a device. All finished work is in the file on return. */
void gs_cuda_flush_pairs(struct gs_trace *trace);
/* Call it after any other wait, or a query that found its work finished. Under the launcher it
 * flushes. Otherwise it collects only for exit handlers, which may run when nothing polls. */
void gs_cuda_collect_after_wait(void);
/* Writes which work was pending when a call met a sticky error, as the program may abort next. */
void gs_cuda_on_fatal_error(struct gs_trace *trace, CUresult error);

/* Call these around a reset, a release or a destruction. */
void gs_cuda_before_context_ends(struct gpuspan_cuda_call *call);
void gs_cuda_after_context_ends(struct gs_trace *trace, const struct gpuspan_cuda_call *call,
                                int status);
/* A CUPTI callback calls this when any code, linked with us or not, destroys a context. */
void gs_cuda_context_is_ending(CUcontext handle);

#endif
