#include "cuda/pairs/stream.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"

/* A first launch may compile, and a copy from pageable memory waits for its stream. */
#define STUCK_NS GS_NS_PER_S
/* In all contexts together. Those of streams that have gone are reused. */
#define MAX_STREAMS (1 << 14)
/* Clear of the ids that submits and OpenCL's commands have. */
#define FIRST_FLOW (UINT64_C(1) << 59)
#define FLOW_BITS 44

GS_STATIC_MAP(by_key, 10);

static struct gs_mutex map_lock = GS_MUTEX_INIT;
static uint64_t stream_count;
static _Atomic uint64_t era = 1;

static struct gs_cuda_stream *find_vacant(struct gs_cuda_context *context)
{
    struct gs_cuda_stream *stream = context->streams;
    while (stream && stream->key)
        stream = stream->next;
    if (stream || stream_count == MAX_STREAMS)
        return stream;
    stream = calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    gs_mutex_init(&stream->lock);
    stream->context = context;
    stream->flow = FIRST_FLOW + (stream_count++ << FLOW_BITS);
    stream->next = context->streams;
    context->streams = stream;
    return stream;
}

static struct gs_cuda_stream *add(struct gs_trace *trace, const struct gs_cuda_place *place,
                                  uint64_t key)
{
    struct gs_cuda_context *context = gs_cuda_context_of(trace, place->context, place->context_id);
    if (!context)
        return NULL;
    const struct gs_track *track =
        gs_cuda_stream_track(trace, (unsigned)context->device, place->stream_id, "event-pair");
    gs_mutex_lock(&map_lock);
    struct gs_cuda_stream *stream = gs_map_get(&by_key, key);
    if (!stream) {
        stream = find_vacant(context);
        if (stream && gs_map_put(&by_key, key, stream)) {
            stream->track = track;
            stream->key = key;
            context->live_streams++;
        } else {
            stream = NULL;
        }
    }
    gs_mutex_unlock(&map_lock);
    return stream;
}

bool gs_cuda_stream_lock(struct gs_cuda_stream *stream)
{
    if (gs_mutex_try_lock(&stream->lock) ||
        (!stream->is_stuck && gs_mutex_lock_within(&stream->lock, STUCK_NS))) {
        atomic_store_explicit(&stream->is_stuck, false, memory_order_relaxed);
        return true;
    }
    stream->is_stuck = true;
    return false;
}

void gs_cuda_stream_unlock(struct gs_cuda_stream *stream)
{
    gs_mutex_unlock(&stream->lock);
}

struct gs_cuda_stream *gs_cuda_stream_lock_at(struct gs_trace *trace,
                                              const struct gs_cuda_place *place)
{
    uint64_t key = gs_cuda_stream_key(place);
    struct gs_cuda_stream *stream = gs_map_get(&by_key, key);
    for (;; stream = NULL) {
        if (!stream)
            stream = add(trace, place, key);
        if (!stream)
            return NULL;
        uintptr_t self = gs_thread_handle();
        if (stream->user != self && atomic_exchange(&stream->user, self))
            stream->is_shared = true;
        if (!gs_cuda_stream_lock(stream))
            return NULL;
        if (stream->key == key)
            return stream;
        gs_cuda_stream_unlock(stream);
    }
}

struct gs_cuda_pair *gs_cuda_stream_take_pair(struct gs_cuda_stream *stream)
{
    struct gs_cuda_context *context = stream->context;
    if (!stream->spare)
        stream->spare = gs_cuda_context_take_pairs(context);
    struct gs_cuda_pair *pair = stream->spare;
    if (!pair || ((pair->life != context->life || !pair->start || !pair->end) &&
                  !gs_cuda_context_create_events(context, pair)))
        return NULL;
    stream->spare = pair->next;
    /* A line more, since a pair need not start on one. */
    gs_prefetch(stream->spare, sizeof *pair + GS_CACHE_LINE);
    pair->start_ns = 0;
    pair->lacks_end = false;
    return pair;
}

void gs_cuda_stream_return_pair(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair)
{
    if (!pair)
        return;
    pair->next = stream->spare;
    stream->spare = pair;
}

static void number(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair)
{
    uint64_t present_era = atomic_load_explicit(&era, memory_order_relaxed);
    if (stream->submit_era != present_era || stream->ordinal == UINT32_MAX) {
        stream->submit_era = present_era;
        stream->submit = gs_writer->number_submits(stream->context->trace, 1);
        stream->ordinal = 0;
    }
    pair->submit = stream->submit;
    pair->ordinal = stream->ordinal;
    stream->ordinal += gs_category_is_action(pair->category);
}

void gs_cuda_stream_post(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair)
{
    if (pair->role == GS_CUDA_WORK)
        number(stream, pair);
    /* The next launch records these, and the collector has read them. A prefetch never faults. */
    if (stream->spare) {
        __builtin_prefetch(stream->spare->start, 1);
        __builtin_prefetch(stream->spare->end, 1);
    }
    pair->flow = ++stream->flow;
    pair->next = atomic_load_explicit(&stream->posted, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&stream->posted, &pair->next, pair))
        continue;
}

void gs_cuda_stream_receive(struct gs_cuda_stream *stream)
{
    if (!stream->posted)
        return;
    struct gs_cuda_pair *newest = atomic_exchange(&stream->posted, NULL);
    struct gs_cuda_pair *oldest = NULL;
    for (struct gs_cuda_pair *pair = newest, *next; pair; pair = next) {
        next = pair->next;
        pair->next = oldest;
        oldest = pair;
    }
    *(stream->pending ? &stream->last_pending->next : &stream->pending) = oldest;
    stream->last_pending = newest;
}

void gs_cuda_stream_vacate(struct gs_cuda_stream *stream)
{
    gs_cuda_context_return_pairs(stream->context, stream->spare);
    stream->spare = NULL;
    stream->user = 0;
    stream->is_shared = false;
    stream->open_ranges = 0;
    stream->submit_era = 0;
    stream->clock = (struct gs_queue_clock){0};
    stream->life++;
    gs_mutex_lock(&map_lock);
    gs_map_remove(&by_key, stream->key);
    stream->key = 0;
    stream->context->live_streams--;
    gs_mutex_unlock(&map_lock);
}

void gs_cuda_end_submits(void)
{
    atomic_fetch_add_explicit(&era, 1, memory_order_relaxed);
}
