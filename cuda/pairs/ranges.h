/* The named ranges of gpuspan_cuda_begin and gpuspan_cuda_end. Any thread may call these functions.
 * The first two take the stream's lock, and the others none. */
#ifndef GPUSPAN_CUDA_PAIRS_RANGES_H
#define GPUSPAN_CUDA_PAIRS_RANGES_H

#include "cuda/pairs/streams.h"

/* Nothing is recorded in a capture, but ranges still pair up. */
void gs_cuda_begin_range(struct gs_trace *trace, const struct gs_cuda_target *target,
                         const char *name);
void gs_cuda_end_range(struct gs_trace *trace, const struct gs_cuda_target *target);

/* Returns a stream's open ranges as an interned gs_work.labels, or NULL. In a _ptsz call, pass
 * CU_STREAM_PER_THREAD for stream 0. This is safe in a CUPTI callback. */
const char *gs_cuda_open_ranges(CUcontext context, CUstream stream);
/* Returns how many spans are lost if the program ends now. */
uint64_t gs_cuda_timed_open_ranges(void);

#endif
