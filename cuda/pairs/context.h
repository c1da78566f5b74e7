/* The program's contexts, each with its pool of events: an event and its stream share a context. */
#ifndef GPUSPAN_CUDA_PAIRS_CONTEXT_H
#define GPUSPAN_CUDA_PAIRS_CONTEXT_H

#include "cuda/pairs/anchors.h"
#include "cuda/pairs/pair.h"

/* In one context. Beyond this many unread pairs, work is counted and not timed. */
#define GS_CUDA_MAX_PAIRS (1 << 18)

struct gs_cuda_stream;

/* Never freed: once its context has ended, it serves the next. */
struct gs_cuda_context {
    struct gs_cuda_context *next;
    struct gs_trace *trace;
    _Atomic(CUcontext) handle; /* NULL while vacant */
    _Atomic uint64_t id;
    _Atomic(CUdevice) device;
    atomic_bool may_be_primary;               /* only a retain would tell for sure */
    _Atomic uint64_t life;                    /* changes with each context */
    _Atomic(struct gs_cuda_stream *) streams; /* only grows, at its front */
    atomic_size_t live_streams;

    struct gs_mutex pool_lock;
    struct gs_cuda_pair *pool; /* in batches, so that a launch need not walk a list */
    size_t pair_count;

    struct gs_mutex collect_lock;
    bool is_parked; /* a call that may end it is under way */
    struct gs_cuda_anchors anchors;
    struct gs_device_record record;
};

/* The list only grows, at its front. */
struct gs_cuda_context *gs_cuda_first_context(void);
/* Adds it if it is new. NULL if it can't be traced. */
struct gs_cuda_context *gs_cuda_context_of(struct gs_trace *trace, CUcontext handle, uint64_t id);

/* A short list from the pool. NULL if there are too many, or memory ran out. */
struct gs_cuda_pair *gs_cuda_context_take_pairs(struct gs_cuda_context *context);
void gs_cuda_context_return_pairs(struct gs_cuda_context *context, struct gs_cuda_pair *list);
/* Gives a pair events of the context's present life. They go with the context. */
bool gs_cuda_context_create_events(const struct gs_cuda_context *context,
                                   struct gs_cuda_pair *pair);

#endif
