/* Decides when CUPTI's records are fetched: by polling, when the program has waited, after a fault,
 * and at exit. Any thread may call these functions, and each of their waits is bounded. */
#ifndef GPUSPAN_CUDA_CUPTI_COLLECT_H
#define GPUSPAN_CUDA_CUPTI_COLLECT_H

#include "cuda/common/session.h"

/* Turns activity records on. Returns NULL, or a static text that says why it could not. */
const char *gs_cupti_collect_start(struct gs_trace *trace);
/* Makes way for another tool that wants the records: writes those of finished work, counts the
 * rest, and flushes no more. Returns false if none were being collected. */
bool gs_cupti_collect_stand_down(void);
/* It is set from then on. The launches that we still see get no record. */
extern atomic_bool gs_cupti_is_taken;

/* The rest are for callbacks, and leave the calling of CUPTI to another thread. */

/* Blocks until the finished work that CUPTI will give is in the file. */
void gs_cupti_flush_trace(void);
/* Call it when a call has failed. If the error is sticky, it writes which work was pending. */
void gs_cupti_on_error(CUcontext context, CUresult result);
/* Call it when a context ends, since its handle may be given out again. */
void gs_cupti_forget_fault(CUcontext context);
/* Call it when CUPTI finalises itself. `message` may be NULL. */
void gs_cupti_on_fatal_error(const char *message);

#endif
