#include "cuda/pairs/context.h"

#include <stdlib.h>

#include "cuda/pairs/collect.h"

#define PAIRS_AT_ONCE 32
/* Each time the pool has grown by this many, the collector is asked to catch up. */
#define WAKING_COUNT 4096
/* "Around 0.5 microseconds", says cuEventElapsedTime. */
#define RESOLUTION_NS 500

static struct gs_mutex list_lock = GS_MUTEX_INIT;
static _Atomic(struct gs_cuda_context *) first;

struct gs_cuda_context *gs_cuda_first_context(void)
{
    return first;
}

static bool read_device(CUcontext handle, CUdevice *device)
{
    if (gs_cuda_driver.push_context(handle) != CUDA_SUCCESS)
        return false;
    CUresult status = gs_cuda_driver.get_current_device(device);
    gs_cuda_driver.pop_context(&handle);
    return status == CUDA_SUCCESS;
}

static struct gs_device_record describe(CUdevice device)
{
    char name[256] = "";
    int version = 0;
    gs_cuda_driver.get_device_name(name, sizeof name, device);
    gs_cuda_driver.get_version(&version);
    struct gs_device_record record = gs_cuda_device_record(device, name, version);
    record.resolution_ns = RESOLUTION_NS;
    return record;
}

static struct gs_cuda_context *find_vacant(struct gs_trace *trace)
{
    struct gs_cuda_context *context = first;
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
    context->next = first;
    first = context;
    return context;
}

static struct gs_cuda_context *add(struct gs_trace *trace, CUcontext handle, uint64_t id)
{
    CUdevice device;
    struct gs_cuda_context *context =
        read_device(handle, &device) && gs_cuda_collect_start(trace) ? find_vacant(trace) : NULL;
    if (!context)
        return NULL;
    struct gs_device_record record = describe(device);
    gs_record_device(trace, &record);
    context->may_be_primary = gs_cuda_is_primary_active(device);

    gs_mutex_lock(&context->collect_lock);
    context->record = record;
    context->anchors = (struct gs_cuda_anchors){0};
    context->is_parked = false;
    context->device = device;
    context->id = id;
    context->life++;
    context->handle = handle;
    gs_mutex_unlock(&context->collect_lock);
    return context;
}

struct gs_cuda_context *gs_cuda_context_of(struct gs_trace *trace, CUcontext handle, uint64_t id)
{
    gs_mutex_lock(&list_lock);
    struct gs_cuda_context *context = first;
    while (context && !(context->handle == handle && context->id == id))
        context = context->next;
    if (!context)
        context = add(trace, handle, id);
    gs_mutex_unlock(&list_lock);
    return context;
}

static bool grow_pool(struct gs_cuda_context *context)
{
    struct gs_cuda_pair *pairs =
        context->pair_count < GS_CUDA_MAX_PAIRS ? calloc(PAIRS_AT_ONCE, sizeof *pairs) : NULL;
    if (!pairs)
        return false;
    for (size_t i = 1; i < PAIRS_AT_ONCE; i++)
        pairs[i - 1].next = &pairs[i];
    context->pool = pairs;
    context->pair_count += PAIRS_AT_ONCE;
    return true;
}

struct gs_cuda_pair *gs_cuda_context_take_pairs(struct gs_cuda_context *context)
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
        gs_mutex_lock(&context->pool_lock);
        batch->next_batch = context->pool;
        context->pool = batch;
        gs_mutex_unlock(&context->pool_lock);
    }
}

bool gs_cuda_context_create_events(const struct gs_cuda_context *context, struct gs_cuda_pair *pair)
{
    if (pair->life != context->life) {
        pair->life = context->life;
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
