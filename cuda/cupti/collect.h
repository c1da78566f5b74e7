/* When CUPTI's records are fetched: by polling, in a hand-over, after a fault, and at exit. */
#ifndef GPUSPAN_CUDA_CUPTI_COLLECT_H
#define GPUSPAN_CUDA_CUPTI_COLLECT_H

#include <cuda.h>
#include <stdatomic.h>

#include "writer/front_end/front_end.h"

/* Turns activity records on. Returns NULL, or why it could not. */
const char *gs_cupti_collect_start(struct gs_trace *trace);

/* Another tool wants the records. Writes those of finished work, counts the rest, and flushes no
 * more. False if none were being collected. */
bool gs_cupti_collect_stand_down(void);
/* From then on. Launches that are still seen get no record. */
extern atomic_bool gs_cupti_is_taken;

/* The rest is for callbacks, and leaves the calling of CUPTI to another thread. */

/* Waits, for a bounded time, until the finished work that CUPTI will give is in the file. */
void gs_cupti_hand_over(void);
/* A call has failed. If the error is sticky, reports the work that was pending. */
void gs_cupti_on_error(CUcontext context, CUresult result);
/* The context is ending, and its handle may be given out again. */
void gs_cupti_forget_fault(CUcontext context);
/* CUPTI is finalising itself. `message` may be NULL. */
void gs_cupti_on_fatal_error(const char *message);

#endif
