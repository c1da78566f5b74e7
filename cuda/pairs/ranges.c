#include "cuda/pairs/ranges.h"

#include "base/map.h"

/* Deeper ranges on one stream are counted and not recorded. */
#define MAX_DEPTH 64
/* This many streams may have a range open at once. */
#define MAX_STACKS 4096

struct range {
    const char *outer_path;
    /* The stream is NULL if the range is not timed. */
    struct gs_cuda_stream *stream;
    uint64_t stream_generation;
    struct gs_cuda_pair *opener;
    struct gs_cuda_pair *closer;
};

/* A stream's open ranges. The key is its handle, since CUPTI's callbacks can't ask for its id. */
struct stack {
    struct stack *next_vacant;
    _Atomic(const char *) path;
    size_t depth; /* may exceed the array */
    struct range ranges[MAX_DEPTH];
};

GS_STATIC_MAP(stacks, 8);

/* It is never held across a call of the driver. */
static struct gs_mutex lock = GS_MUTEX_INIT;
static struct stack *vacant;
static atomic_size_t stack_count;
static _Atomic uint64_t timed_count;

static uint64_t key_of(CUcontext context, CUstream stream)
{
    if (stream == CU_STREAM_PER_THREAD)
        return (uintptr_t)context * UINT64_C(0x9e3779b97f4a7c15) + gs_thread_handle();
    return stream && stream != CU_STREAM_LEGACY ? (uintptr_t)stream : (uintptr_t)context + 1;
}

const char *gs_cuda_open_ranges(CUcontext context, CUstream stream)
{
    const struct stack *stack = stack_count ? gs_map_get(&stacks, key_of(context, stream)) : NULL;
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

/* Returns false if there is no room for the range. */
static bool push(uint64_t key, const struct range *range, const char *path)
{
    GS_LOCK_GUARD(&lock);
    struct stack *stack = find_or_add(key);
    bool has_room = stack && stack->depth++ < MAX_DEPTH;
    if (has_room) {
        stack->ranges[stack->depth - 1] = *range;
        stack->path = path;
    }
    return has_room;
}

/* Returns false if no range is open. */
static bool pop(uint64_t key, struct range *range)
{
    GS_LOCK_GUARD(&lock);
    struct stack *stack = gs_map_get(&stacks, key);
    if (stack && --stack->depth < MAX_DEPTH) {
        *range = stack->ranges[stack->depth];
        stack->path = range->outer_path;
    }
    if (stack && stack->depth == 0) {
        gs_map_remove(&stacks, key);
        stack->next_vacant = vacant;
        vacant = stack;
    }
    return stack != NULL;
}

static bool open_timed(struct gs_trace *trace, const struct gs_cuda_target *target,
                       struct range *range, const char *name)
{
    struct gs_cuda_stream *stream = name ? gs_cuda_stream_lock_at(trace, target) : NULL;
    if (!stream)
        return false;
    struct gs_cuda_pair *opener = range->opener = gs_cuda_stream_take_pair(stream);
    range->closer = gs_cuda_stream_take_pair(stream);
    uint64_t called_ns = gs_now_ns();
    if (opener && range->closer &&
        gs_cuda_driver.record_event(opener->start, target->stream) == CUDA_SUCCESS) {
        opener->role = GS_CUDA_OPENER;
        opener->name = name;
        opener->category = GS_CATEGORY_GPU_LABEL;
        opener->launch = (struct gs_launch_info){.labels = range->outer_path,
                                                 .zone = gs_writer->zone_path(),
                                                 .frame = gs_writer->frame(trace),
                                                 .submit = GS_NONE,
                                                 .called_ns = called_ns};
        gs_cuda_stream_push(stream, opener);
        stream->open_ranges++;
        timed_count++;
        range->stream = stream;
        range->stream_generation = stream->generation;
    } else {
        gs_cuda_stream_return_pair(stream, range->closer);
        gs_cuda_stream_return_pair(stream, opener);
    }
    gs_mutex_unlock(&stream->lock);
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
    if (stream->generation == range->stream_generation) {
        closer->role = GS_CUDA_CLOSER;
        closer->opener = range->opener;
        closer->lacks_end = !handle || gs_cuda_driver.record_event(closer->end, handle);
        gs_cuda_stream_push(stream, closer);
        stream->open_ranges--;
    } else {
        gs_cuda_stream_return_pair(stream, closer);
        gs_cuda_stream_return_pair(stream, range->opener);
        gs_count_loss(trace, GS_LOSS_RANGE, 1);
    }
    gs_mutex_unlock(&stream->lock);
}

void gs_cuda_begin_range(struct gs_trace *trace, const struct gs_cuda_target *target,
                         const char *name)
{
    name = name && *name ? name : "range";
    struct range range = {.outer_path = gs_cuda_open_ranges(target->context, target->stream)};
    if (target->status != GS_CUDA_CAPTURING && gs_is_recording(trace) &&
        (target->status == GS_CUDA_NOWHERE ||
         !open_timed(trace, target, &range, gs_intern_text(name))))
        gs_count_loss(trace, GS_LOSS_RANGE, 1);
    if (!push(key_of(target->context, target->stream), &range,
              gs_intern_path(range.outer_path, name)) &&
        range.stream)
        close_timed(trace, &range, NULL);
}

void gs_cuda_end_range(struct gs_trace *trace, const struct gs_cuda_target *target)
{
    struct range range = {0};
    if (!pop(key_of(target->context, target->stream), &range)) {
        if (gs_is_recording(trace))
            gs_count_loss(trace, GS_LOSS_INVALID, 1);
    } else if (range.stream) {
        /* The handle may be another stream's by now. */
        bool is_same =
            target->status == GS_CUDA_LOCATED && range.stream->key == gs_cuda_stream_key(target);
        close_timed(trace, &range, is_same ? target->stream : NULL);
    }
}
