/* CUPTI's activity records: the buffers that we lend it, and what we keep of their contents. */
#ifndef GPUSPAN_CUDA_CUPTI_RECORDS_H
#define GPUSPAN_CUDA_CUPTI_RECORDS_H

#include <cupti_result.h>

#include "base/array.h"
#include "cuda/cupti/notes.h"
#include "cuda/describe.h"
#include "cuda/session.h"

struct gs_cupti_record {
    enum gs_cupti_work work; /* a kernel or a copy */
    uint32_t correlation;
    uint32_t device;
    uint32_t context_id;
    uint32_t stream_id;
    uint32_t graph_id; /* 0 for none */
    uint64_t start_ns;
    uint64_t end_ns; /* 0 if it has no usable times */
    uint64_t delivered_ns;
    const char *name; /* lasting; a kernel's is as CUPTI gave it, or NULL */
    uint64_t bytes;   /* a copy's size, or a kernel's static shared memory */
    struct gs_cuda_shape shape;
};

struct gs_cupti_records {
    GS_ARRAY(struct gs_cupti_record) list;
};

CUptiResult gs_cupti_records_start(void);
/* Work that is already launched still gets its record, and so do all kernels before 13.0 Update 1.
 */
void gs_cupti_records_stop(void);
/* Takes back our buffers, and reads no more records. CUPTI would put the first records of the next
 * tool into a buffer that it still had. */
void gs_cupti_records_give_up(void);

/* Has CUPTI deliver each buffer in which all work has finished, or with `is_forced` every buffer.
 * Not from a callback. */
void gs_cupti_records_flush(bool is_forced);
/* Whether CUPTI has a buffer. After a flush, that means that work is running. */
bool gs_cupti_records_are_pending(void);

/* Appends what has been delivered. Returns how many records CUPTI or we had no room for. */
uint64_t gs_cupti_records_take(struct gs_cupti_records *records);

#endif
