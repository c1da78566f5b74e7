#include "cuda/pairs/streams.h"

#include "base/map.h"

/* Beyond this many unread pairs in one context, work is counted and not timed. */
#define MAX_PAIRS (1 << 18)
#define PAIRS_AT_ONCE 32
/* Each time the pool has grown by this many, the collector is asked to catch up. */
#define WAKING_COUNT 4096
/* "Around 0.5 microseconds", says cuEventElapsedTime. */
#define RESOLUTION_NS 500
/* A first launch may compile, and a copy from pageable memory waits for its stream. */
#define STUCK_NS GS_NS_PER_S
/* The limit is for all contexts together. The places of streams that have gone are reused. */
#define MAX_STREAMS (1 << 14)
/* Flow ids start clear of those that submits and OpenCL's commands have. */
#define FIRST_FLOW (UINT64_C(1) << 59)
#define FLOW_BITS 44

GS_STATIC_MAP(by_key, 10);

static struct gs_mutex map_lock = GS_MUTEX_INIT;
static uint64_t stream_count;
static _Atomic uint64_t wait_count = 1;
static struct gs_mutex contexts_lock = GS_MUTEX_INIT;
_Atomic(struct gs_cuda_context *) gs_cuda_contexts;

static bool has_own_context(CUstream stream)
{
    return stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD;
}

/* This is two calls in place of five: ids are never reused, and a stream keeps its context. */
static bool is_still_there(const struct gs_cuda_target *target)
{
    CUstreamCaptureStatus capture;
    unsigned long long id;
    return gs_cuda_driver.is_capturing(target->stream, &capture) == CUDA_SUCCESS &&
           capture == CU_STREAM_CAPTURE_STATUS_NONE &&
           gs_cuda_driver.get_stream_id(target->stream, &id) == CUDA_SUCCESS &&
           id == target->stream_id;
}

static CUresult ask_target(struct gs_cuda_target *target)
{
    const struct gs_cuda_driver *driver = &gs_cuda_driver;
    CUresult status = driver->get_current(&target->context);
    /* Neither a CUkernel's launch nor an event's record needs a current context. */
    if (status == CUDA_SUCCESS && !target->context && has_own_context(target->stream))
        status = driver->get_stream_context(target->stream, &target->context);
    if (status != CUDA_SUCCESS || !target->context)
        return CUDA_ERROR_INVALID_CONTEXT;
    CUstreamCaptureStatus capture;
    status = driver->is_capturing(target->stream, &capture);
    if (status != CUDA_SUCCESS)
        return status;
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    if (has_own_context(target->stream))
        status = driver->get_stream_context(target->stream, &target->context);
    if (status == CUDA_SUCCESS)
        status = driver->get_context_id(target->context, &target->context_id);
    return status ? status : driver->get_stream_id(target->stream, &target->stream_id);
}

struct gs_cuda_target gs_cuda_locate(const struct gpuspan_cuda_call *call)
{
    static _Thread_local struct gs_cuda_target last;
    if (call->stream && call->stream == last.stream && is_still_there(&last))
        return last;
    const struct gpuspan_cuda_function *function = call->function;
    CUstream default_stream = function->is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    struct gs_cuda_target target = {GS_CUDA_LOCATED, .stream = call->stream ?: default_stream};
    CUresult status = ask_target(&target);
    /* The runtime makes its context inside the first call that needs one, and after a reset. */
    if (function->make_current &&
        (status == CUDA_ERROR_INVALID_CONTEXT || status == CUDA_ERROR_CONTEXT_IS_DESTROYED)) {
        function->make_current();
        status = ask_target(&target);
    }
    if (status != CUDA_SUCCESS)
        target.status =
            status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ? GS_CUDA_CAPTURING : GS_CUDA_NOWHERE;
    else if (has_own_context(target.stream))
        last = target;
    return target;
}

bool gs_cuda_is_primary_active(CUdevice device)
{
    unsigned flags;
    int is_active = 0;
    return gs_cuda_driver.get_primary_state(device, &flags, &is_active) == CUDA_SUCCESS &&
           is_active;
}

static struct gs_cuda_context *vacant_context(struct gs_trace *trace)
{
    struct gs_cuda_context *context = gs_cuda_contexts;
    while (context && context->handle)
        context = context->next;
    if (context)
        return context;
    context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    gs_mutex_init(&context->pool_lock);
    gs_mutex_init(&context->collect_lock);
    context->trace = trace;
    context->next = gs_cuda_contexts;
    gs_cuda_contexts = context;
    return context;
}

static struct gs_cuda_context *add_context(struct gs_trace *trace, CUcontext handle, uint64_t id)
{
    CUdevice device;
    if (gs_cuda_driver.push_context(handle) != CUDA_SUCCESS)
        return NULL;
    CUresult status = gs_cuda_driver.get_current_device(&device);
    gs_cuda_driver.pop_context(&(CUcontext){NULL});
    struct gs_cuda_context *context = status == CUDA_SUCCESS ? vacant_context(trace) : NULL;
    if (!context)
        return NULL;
    struct gs_device_record record = gs_cuda_record_device(trace, device, RESOLUTION_NS, false);
    context->may_be_primary = gs_cuda_is_primary_active(device);

    GS_LOCK_GUARD(&context->collect_lock);
    context->record = record;
    context->anchors = (struct gs_cuda_anchors){0};
    context->is_paused = false;
    context->device = device;
    context->id = id;
    context->generation++;
    context->handle = handle;
    return context;
}

static struct gs_cuda_context *context_of(struct gs_trace *trace, CUcontext handle, uint64_t id)
{
    GS_LOCK_GUARD(&contexts_lock);
    for (struct gs_cuda_context *context = gs_cuda_contexts; context; context = context->next)
        if (context->handle == handle && context->id == id)
            return context;
    return add_context(trace, handle, id);
}

static bool grow_pool(struct gs_cuda_context *context)
{
    struct gs_cuda_pair *pairs =
        context->pair_count < MAX_PAIRS ? calloc(PAIRS_AT_ONCE, sizeof *pairs) : NULL;
    if (!pairs)
        return false;
    for (size_t i = 1; i < PAIRS_AT_ONCE; i++)
        pairs[i - 1].next = &pairs[i];
    context->pool = pairs;
    context->pair_count += PAIRS_AT_ONCE;
    return true;
}

/* Returns a short list of pairs, or NULL if there are too many or memory ran out. */
static struct gs_cuda_pair *take_batch(struct gs_cuda_context *context)
{
    gs_mutex_lock(&context->pool_lock);
    bool is_piling_up =
        !context->pool && grow_pool(context) && context->pair_count % WAKING_COUNT == 0;
    struct gs_cuda_pair *list = context->pool;
    if (list)
        context->pool = list->next_batch;
    gs_mutex_unlock(&context->pool_lock);
    if (is_piling_up)
        gs_writer->wake(context->trace);
    return list;
}

void gs_cuda_context_return_pairs(struct gs_cuda_context *context, struct gs_cuda_pair *list)
{
    while (list) {
        struct gs_cuda_pair *batch = list;
        struct gs_cuda_pair *last = batch;
        for (size_t count = 1; last->next && count < PAIRS_AT_ONCE; count++)
            last = last->next;
        list = last->next;
        last->next = NULL;
        GS_LOCK_GUARD(&context->pool_lock);
        batch->next_batch = context->pool;
        context->pool = batch;
    }
}

/* Gives a pair events of the present context, which destroys them when it ends. */
__attribute__((cold)) static bool create_events(const struct gs_cuda_context *context,
                                                struct gs_cuda_pair *pair)
{
    if (pair->generation != context->generation) {
        pair->generation = context->generation;
        pair->start = pair->end = NULL;
    }
    CUcontext handle = context->handle;
    if (gs_cuda_driver.push_context(handle) != CUDA_SUCCESS)
        return false;
    CUevent *events[] = {&pair->start, &pair->end};
    for (size_t i = 0; i < 2; i++)
        if (!*events[i] && gs_cuda_driver.create_event(events[i], CU_EVENT_DEFAULT) != CUDA_SUCCESS)
            *events[i] = NULL;
    gs_cuda_driver.pop_context(&handle);
    return pair->start && pair->end;
}

static struct gs_cuda_stream *vacant_stream(struct gs_cuda_context *context)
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

static struct gs_cuda_stream *add_stream(struct gs_trace *trace,
                                         const struct gs_cuda_target *target, uint64_t key)
{
    struct gs_cuda_context *context = context_of(trace, target->context, target->context_id);
    if (!context)
        return NULL;
    const struct gs_track *track =
        gs_cuda_stream_track(trace, (unsigned)context->device, target->stream_id, "event-pair");
    GS_LOCK_GUARD(&map_lock);
    struct gs_cuda_stream *stream = gs_map_get(&by_key, key);
    if (stream)
        return stream;
    stream = vacant_stream(context);
    if (!stream || !gs_map_put(&by_key, key, stream))
        return NULL;
    stream->track = track;
    stream->key = key;
    context->live_streams++;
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

struct gs_cuda_stream *gs_cuda_stream_lock_at(struct gs_trace *trace,
                                              const struct gs_cuda_target *target)
{
    uint64_t key = gs_cuda_stream_key(target);
    struct gs_cuda_stream *stream = gs_map_get(&by_key, key);
    for (;; stream = NULL) {
        if (!stream)
            stream = add_stream(trace, target, key);
        if (!stream)
            return NULL;
        uintptr_t self = gs_thread_handle();
        if (stream->user != self && atomic_exchange(&stream->user, self))
            stream->is_shared = true;
        if (!gs_cuda_stream_lock(stream))
            return NULL;
        if (stream->key == key)
            return stream;
        gs_mutex_unlock(&stream->lock);
    }
}

/* The collector's core had the spare pairs and their events last, and fetching from there takes
 * longer than a launch. So we fetch the next pair's events, and the pair after it. */
static void prefetch_ahead(struct gs_cuda_context *context, struct gs_cuda_pair *next)
{
    /* A prefetch never faults. */
    __builtin_prefetch(next->start, 1);
    __builtin_prefetch(next->end, 1);
    if (!next->next)
        next->next = take_batch(context);
    /* It fetches one line more, since a pair need not start on one. */
    gs_prefetch(next->next, sizeof *next + GS_CACHE_LINE);
}

struct gs_cuda_pair *gs_cuda_stream_take_pair(struct gs_cuda_stream *stream)
{
    struct gs_cuda_context *context = stream->context;
    if (!stream->spare)
        stream->spare = take_batch(context);
    struct gs_cuda_pair *pair = stream->spare;
    if (!pair || ((pair->generation != context->generation || !pair->start || !pair->end) &&
                  !create_events(context, pair)))
        return NULL;
    stream->spare = pair->next;
    if (stream->spare)
        prefetch_ahead(context, stream->spare);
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

static void assign_submit(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair)
{
    uint64_t waits = atomic_load_explicit(&wait_count, memory_order_relaxed);
    if (stream->submit_wait_count != waits || stream->ordinal == UINT32_MAX) {
        stream->submit_wait_count = waits;
        stream->submit = gs_writer->number_submits(stream->context->trace, 1);
        stream->ordinal = 0;
    }
    pair->launch.submit = stream->submit;
    pair->ordinal = stream->ordinal;
    stream->ordinal += gs_category_is_action(pair->category);
}

void gs_cuda_stream_push(struct gs_cuda_stream *stream, struct gs_cuda_pair *pair)
{
    if (pair->role == GS_CUDA_WORK)
        assign_submit(stream, pair);
    pair->flow = ++stream->flow;
    pair->next = atomic_load_explicit(&stream->incoming, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&stream->incoming, &pair->next, pair))
        continue;
}

void gs_cuda_stream_receive(struct gs_cuda_stream *stream)
{
    if (!stream->incoming)
        return;
    struct gs_cuda_pair *newest = atomic_exchange(&stream->incoming, NULL);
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
    stream->submit_wait_count = 0;
    stream->clock = (struct gs_queue_clock){0};
    stream->generation++;
    GS_LOCK_GUARD(&map_lock);
    gs_map_remove(&by_key, stream->key);
    stream->key = 0;
    stream->context->live_streams--;
}

void gs_cuda_end_submits(void)
{
    atomic_fetch_add_explicit(&wait_count, 1, memory_order_relaxed);
}
