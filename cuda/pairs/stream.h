/* The program's streams, and their pairs on the way to the collector. */
#ifndef GPUSPAN_CUDA_PAIRS_STREAM_H
#define GPUSPAN_CUDA_PAIRS_STREAM_H

#include "cuda/pairs/context.h"
#include "cuda/pairs/place.h"

/* Never freed: once vacant, it serves another stream of its context. */
struct gs_cuda_stream {
    struct gs_cuda_stream *next;
    struct gs_cuda_context *context;
    _Atomic uint64_t key;  /* 0 while vacant */
    _Atomic uint64_t life; /* changes when it is vacated */
    _Atomic(const struct gs_track *) track;
    _Atomic(struct gs_cuda_pair *) posted; /* newest first */

    /* Held from a pair's start to its end, or a pair would take in another thread's work. */
    struct gs_mutex lock;
    atomic_bool is_stuck;   /* the lock's holder is waiting in the driver */
    _Atomic uintptr_t user; /* the last thread that asked for the lock */
    atomic_bool is_shared;  /* more than one thread has asked for it */
    struct gs_cuda_pair *spare;
    unsigned open_ranges;
    uint64_t flow; /* the last one */
    uint64_t submit;
    uint64_t submit_era;
    uint32_t ordinal;

    /* Under the context's collect lock. */
    struct gs_cuda_pair *pending; /* oldest first */
    struct gs_cuda_pair *last_pending;
    struct gs_queue_clock clock;
    uint64_t drain_flow; /* exit waits for the work up to it */
};

static inline uint64_t gs_cuda_stream_key(const struct gs_cuda_place *place)
{
    return ((place->context_id + 1) << 40) + place->stream_id;
}

/* Finds or adds the stream, and locks it. NULL if its work can't be timed now. */
struct gs_cuda_stream *gs_cuda_stream_lock_at(struct gs_trace *trace,
                                              const struct gs_cuda_place *place);
/* False if its holder is stuck in the driver. */
bool gs_cuda_stream_lock(struct gs_cuda_stream *stream);
void gs_cuda_stream_unlock(struct gs_cuda_stream *stream);

/* These need the lock. Taking gives a pair with events, or NULL. */
struct gs_cuda_pair *gs_cuda_stream_take_pair(struct gs_cuda_stream *stream);
void gs_cuda_stream_return_pair(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair);
/* Gives work its submit, ordinal and flow, and hands any pair to the collector. */
void gs_cuda_stream_post(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair);
/* Needs the collect lock too, and nothing may be posted or pending. */
void gs_cuda_stream_vacate(struct gs_cuda_stream *stream);

/* Moves what was posted to the end of what is pending. Needs the collect lock. */
void gs_cuda_stream_receive(struct gs_cuda_stream *stream);

/* The program has waited: each stream's next work has a new submit number. */
void gs_cuda_end_submits(void);

#endif
