/* Puts command buffers of ours into copies of the program's batches: before each a prologue that
 * resets its queries, and after it an epilogue that copies their results. Whole batches are
 * wrapped, never single buffers, since nothing may stand inside a suspended render pass. */
#ifndef GPUSPAN_LAYER_SUBMIT_SPLICE_H
#define GPUSPAN_LAYER_SUBMIT_SPLICE_H

#include "layer/submit/submission.h"
#include "layer/submit/submit_call.h"

struct gs_queue;

/* Where the copies stand until the call returns. All zeros is an empty one. */
struct gs_splice_room {
    struct gs_bytes batches;
    struct gs_bytes buffers;
    struct gs_bytes chains;
};

/* Where a call stands in the program's run. */
struct gs_call_numbers {
    uint64_t frame;  /* of its first batch */
    uint64_t submit; /* of its first batch with buffers */
    const char *zone;
    bool has_first_calls;  /* may have */
    bool heeds_boundaries; /* false where the program's marks or a zone end frames */
};

/* Fills `submission` and its command buffers, and leaves the batches to submit in place of the
 * program's in the queue's splice room. Otherwise returns why the call can't be timed. */
enum gs_loss gs_splice(struct gs_queue *queue, const struct gs_submit_call *call,
                       struct gs_call_numbers numbers, struct gs_submission *submission);

void gs_splice_room_finish(struct gs_splice_room *room);

#endif
