/* Matches records with the notes of their launches: each becomes a span or a counted loss, and so
 * does each launch. For one thread at a time. Calls neither CUDA nor CUPTI. */
#ifndef GPUSPAN_CUDA_CUPTI_LEDGER_H
#define GPUSPAN_CUDA_CUPTI_LEDGER_H

#include "writer/front_end/front_end.h"

struct gs_cupti_balance {
    bool has_open_calls; /* inside the window */
    bool awaits_kernels; /* more than the dropped records explain */
};

/* Writes what has been delivered. */
struct gs_cupti_balance gs_cupti_ledger_update(struct gs_trace *trace);

/* The same, after a forced flush: what has no record by now never gets one, and counts as `loss`.
 * GS_LOSS_UNAVAILABLE says that all work has finished. */
void gs_cupti_ledger_settle(struct gs_trace *trace, enum gs_loss loss);

#endif
