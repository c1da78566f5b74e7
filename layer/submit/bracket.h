/* The command buffers that we put around the program's. */
#ifndef GPUSPAN_LAYER_SUBMIT_BRACKET_H
#define GPUSPAN_LAYER_SUBMIT_BRACKET_H

#include "layer/submit/submission.h"

struct gs_queue;

/* What stands before a batch, after it, or inside it where a buffer comes a second time. */
struct gs_bracket {
    const struct gs_submitted_batch *batch;
    const struct gs_segment *ended; /* NULL before the batch */
    const struct gs_segment *next;  /* NULL after it */
};

/* Records it into the submission's command buffer number `index`, which is at most one past those
 * that it has. NULL if the driver or we ran out of memory. */
VkCommandBuffer gs_bracket_record(struct gs_queue *queue, struct gs_submission *submission,
                                  size_t index, const struct gs_bracket *bracket);

#endif
