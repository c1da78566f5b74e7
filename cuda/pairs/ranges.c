#include "cuda/pairs/ranges.h"

#include <stdlib.h>

#include "base/map.h"
#include "cuda/pairs/for_cupti.h"

/* Streams with a range open at once. */
#define MAX_STACKS 4096

struct range {
    const char *outer_path;
    /* NULL if it is not timed. */
    struct gs_cuda_stream *stream;
    uint64_t stream_life;
    struct gs_cuda_pair *opener;
    struct gs_cuda_pair *closer;
};

/* Keyed by handle, since CUPTI's callbacks can't ask for a stream's id. Never freed. */
struct stack {
    struct stack *next_vacant;
    _Atomic(const char *) path;
    size_t depth; /* may exceed the array */
    struct range ranges[GS_CUDA_MAX_RANGE_DEPTH];
};

GS_STATIC_MAP(stacks, 8);

/* Never held across a call to the driver. */
static struct gs_mutex lock = GS_MUTEX_INIT;
static struct stack *vacant;
static size_t stack_count;
static _Atomic uint64_t timed_count;

static uint64_t key_of(CUcontext context, CUstream stream)
{
    if (stream == CU_STREAM_PER_THREAD)
        return (uintptr_t)context * UINT64_C(0x9e3779b97f4a7c15) + gs_thread_handle();
    return stream && stream != CU_STREAM_LEGACY ? (uintptr_t)stream : (uintptr_t)context + 1;
}

const char *gs_cuda_open_ranges(CUcontext context, CUstream stream)
{
    const struct stack *stack = gs_map_get(&stacks, key_of(context, stream));
    return stack ? stack->path : NULL;
}

uint64_t gs_cuda_timed_open_ranges(void)
{
    return timed_count;
}

static struct stack *find_or_add(uint64_t key)
{
    struct stack *stack = gs_map_get(&stacks, key);
    if (stack)
        return stack;
    if (!vacant && stack_count < MAX_STACKS) {
        vacant = calloc(1, sizeof *vacant);
        stack_count += vacant != NULL;
    }
    stack = vacant;
    if (!stack || !gs_map_put(&stacks, key, stack))
        return NULL;
    vacant = stack->next_vacant;
    return stack;
}

/* False if there is no room for it. */
static bool push(uint64_t key, const struct range *range, const char *path)
{
    gs_mutex_lock(&lock);
    struct stack *stack = find_or_add(key);
    bool is_kept = stack && stack->depth++ < GS_CUDA_MAX_RANGE_DEPTH;
    if (is_kept) {
        stack->ranges[stack->depth - 1] = *range;
        stack->path = path;
    }
    gs_mutex_unlock(&lock);
    return is_kept;
}

/* False if none is open. */
static bool pop(uint64_t key, struct range *range)
{
    gs_mutex_lock(&lock);
    struct stack *stack = gs_map_get(&stacks, key);
    if (stack && --stack->depth < GS_CUDA_MAX_RANGE_DEPTH) {
        *range = stack->ranges[stack->depth];
        stack->path = range->outer_path;
    }
    if (stack && stack->depth == 0) {
        gs_map_remove(&stacks, key);
        stack->next_vacant = vacant;
        vacant = stack;
    }
    gs_mutex_unlock(&lock);
    return stack != NULL;
}

static bool open_timed(struct gs_trace *trace, const struct gs_cuda_place *place,
                       struct range *range, const char *name)
{
    struct gs_cuda_stream *stream = name ? gs_cuda_stream_lock_at(trace, place) : NULL;
    if (!stream)
        return false;
    struct gs_cuda_pair *opener = range->opener = gs_cuda_stream_take_pair(stream);
    range->closer = gs_cuda_stream_take_pair(stream);
    uint64_t called_ns = gs_now_ns();
    if (opener && range->closer &&
        gs_cuda_driver.record_event(opener->start, place->stream) == CUDA_SUCCESS) {
        opener->role = GS_CUDA_OPENER;
        opener->name = name;
        opener->labels = range->outer_path;
        opener->zone = gs_writer->zone_path();
        opener->called_ns = called_ns;
        opener->frame = gs_writer->frame(trace);
        gs_cuda_stream_post(stream, opener);
        stream->open_ranges++;
        timed_count++;
        range->stream = stream;
        range->stream_life = stream->life;
    } else {
        gs_cuda_stream_return_pair(stream, range->closer);
        gs_cuda_stream_return_pair(stream, opener);
    }
    gs_cuda_stream_unlock(stream);
    return range->stream != NULL;
}

/* With no `handle`, the range is given up and counted. */
static void close_timed(struct gs_trace *trace, const struct range *range, CUstream handle)
{
    struct gs_cuda_stream *stream = range->stream;
    struct gs_cuda_pair *closer = range->closer;
    timed_count--;
    if (!gs_cuda_stream_lock(stream)) {
        gs_count_loss(trace, GS_LOSS_RANGE, 1);
        return;
    }
    if (stream->life == range->stream_life) {
        closer->role = GS_CUDA_CLOSER;
        closer->opener = range->opener;
        closer->lacks_end = !handle || gs_cuda_driver.record_event(closer->end, handle);
        gs_cuda_stream_post(stream, closer);
        stream->open_ranges--;
    } else {
        gs_cuda_stream_return_pair(stream, closer);
        gs_cuda_stream_return_pair(stream, range->opener);
        gs_count_loss(trace, GS_LOSS_RANGE, 1);
    }
    gs_cuda_stream_unlock(stream);
}

void gs_cuda_begin_range(struct gs_trace *trace, const struct gs_cuda_place *place,
                         enum gs_cuda_located located, const char *name)
{
    name = name && *name ? name : "range";
    struct range range = {.outer_path = gs_cuda_open_ranges(place->context, place->stream)};
    if (located != GS_CUDA_CAPTURING && gs_is_recording(trace) &&
        (located == GS_CUDA_NOWHERE || !open_timed(trace, place, &range, gs_intern_text(name))))
        gs_count_loss(trace, GS_LOSS_RANGE, 1);
    if (!push(key_of(place->context, place->stream), &range,
              gs_intern_path(range.outer_path, name)) &&
        range.stream)
        close_timed(trace, &range, NULL);
}

void gs_cuda_end_range(struct gs_trace *trace, const struct gs_cuda_place *place,
                       enum gs_cuda_located located)
{
    struct range range = {0};
    if (!pop(key_of(place->context, place->stream), &range)) {
        if (gs_is_recording(trace))
            gs_count_loss(trace, GS_LOSS_INVALID, 1);
    } else if (range.stream) {
        /* The handle may be another stream's by now. */
        bool is_same = located == GS_CUDA_LOCATED && range.stream->key == gs_cuda_stream_key(place);
        close_timed(trace, &range, is_same ? place->stream : NULL);
    }
}
