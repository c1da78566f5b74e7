/* The driver's calls that we watch through CUPTI. */
#ifndef GPUSPAN_CUDA_CUPTI_CALL_LIST_H
#define GPUSPAN_CUDA_CUPTI_CALL_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum gs_cupti_call_kind {
    GS_CUPTI_CALL_UNWATCHED,
    /* These give the GPU work. */
    GS_CUPTI_CALL_LAUNCH, /* the function is its first parameter */
    GS_CUPTI_CALL_LAUNCH_EX,
    GS_CUPTI_CALL_GRAPH, /* or anything else that runs several kernels */
    GS_CUPTI_CALL_COPY,
    GS_CUPTI_CALL_BLOCKING_COPY,
    GS_CUPTI_CALL_UNRECORDED, /* none of our kinds of record shows its work, so it is counted */
    /* These don't. */
    GS_CUPTI_CALL_WAIT,
    GS_CUPTI_CALL_DEVICE_WAIT,
    GS_CUPTI_CALL_QUERY, /* may be the first to meet a fatal error */
    GS_CUPTI_CALL_CONTEXT_END,
    GS_CUPTI_CALL_LOAD,
    GS_CUPTI_CALL_PROFILER_START,
    GS_CUPTI_CALL_PROFILER_STOP,
};

struct gs_cupti_call {
    const char *name;
    enum gs_cupti_call_kind kind;
    bool is_per_thread;
    uint16_t stream_at; /* in its parameters; 0 if it has none */
};

/* The table is indexed by callback id. */
extern const struct gs_cupti_call gs_cupti_calls[];
extern const size_t gs_cupti_call_count;

static inline bool gs_cupti_gives_work(enum gs_cupti_call_kind kind)
{
    return kind >= GS_CUPTI_CALL_LAUNCH && kind <= GS_CUPTI_CALL_UNRECORDED;
}

#endif
