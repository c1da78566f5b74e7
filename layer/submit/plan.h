/* Works out what a submit call runs, which queries that takes, and where their results go. */
#ifndef GPUSPAN_LAYER_SUBMIT_PLAN_H
#define GPUSPAN_LAYER_SUBMIT_PLAN_H

#include "layer/submit/queue.h"

/* Fills in the submission's batches, executions, segments, ranges and results. False if memory or
 * queries ran out. */
bool gs_plan_submission(struct gs_queue *queue, const struct gs_submit_call *call,
                        struct gs_call_numbers numbers, struct gs_submission *submission);

#endif
