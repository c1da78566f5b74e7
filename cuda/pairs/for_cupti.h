/* What the event pairs' side offers to CUPTI's callbacks. None of it calls CUDA. */
#ifndef GPUSPAN_CUDA_PAIRS_FOR_CUPTI_H
#define GPUSPAN_CUDA_PAIRS_FOR_CUPTI_H

#include <cuda.h>
#include <stdbool.h>

/* This thread's calls of the driver are ours, and not the program's. */
extern _Thread_local bool gs_cuda_is_reading_events;

/* The ranges that are open on a stream, as gs_work.labels; the text lasts. NULL for none. In a
 * _ptsz call, pass CU_STREAM_PER_THREAD for stream 0. Takes no lock. */
const char *gs_cuda_open_ranges(CUcontext context, CUstream stream);

/* The context is about to be destroyed, perhaps by code that is not linked with us. */
void gs_cuda_context_is_ending(CUcontext handle);

#endif
