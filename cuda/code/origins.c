#include "cuda/code/origins.h"

#include "base/array.h"
#include "base/map.h"
#include "base/os/thread.h"

#define MAX_TIES (1 << 18)
#define GROUP_COUNT 1024

struct tie {
    const void *handle;
    CUcontext context;
    gs_cuda_origin origin;
};

GS_LOCK_AWAITED_BY_FORK(lock);
GS_STATIC_MAP(origins, 14);
/* By origin, so that an unload need not look at every tie. */
static GS_ARRAY(struct tie) groups[GROUP_COUNT];
static size_t tie_count;

gs_cuda_origin gs_cuda_new_origin(void)
{
    static _Atomic gs_cuda_origin last = GS_CUDA_NO_ORIGIN;
    return ++last;
}

gs_cuda_origin gs_cuda_origin_of(const void *handle)
{
    return (gs_cuda_origin)gs_map_get(&origins, (uintptr_t)handle);
}

void gs_cuda_tie(const void *handle, CUcontext context, gs_cuda_origin origin)
{
    if (!handle || gs_cuda_origin_of(handle) == origin)
        return;
    gs_mutex_lock(&lock);
    struct tie *tie =
        origin && tie_count < MAX_TIES ? GS_ARRAY_PUSH(&groups[origin % GROUP_COUNT]) : NULL;
    if (tie) {
        *tie = (struct tie){handle, context, origin};
        tie_count++;
    }
    gs_map_set(&origins, (uintptr_t)handle, tie ? (const void *)origin : NULL);
    gs_mutex_unlock(&lock);
}

static void untie(size_t group, gs_cuda_origin origin, CUcontext context)
{
    struct tie *ties = groups[group].items;
    for (size_t i = groups[group].count; i-- > 0;) {
        if (origin ? ties[i].origin != origin : ties[i].context != context)
            continue;
        if (gs_cuda_origin_of(ties[i].handle) == ties[i].origin)
            gs_map_remove(&origins, (uintptr_t)ties[i].handle);
        ties[i] = ties[--groups[group].count];
        tie_count--;
    }
    if (groups[group].count == 0)
        GS_ARRAY_FINISH(&groups[group]);
}

void gs_cuda_untie_origin(gs_cuda_origin origin)
{
    if (!origin)
        return;
    gs_mutex_lock(&lock);
    untie(origin % GROUP_COUNT, origin, NULL);
    gs_mutex_unlock(&lock);
}

void gs_cuda_untie_context(CUcontext context)
{
    gs_mutex_lock(&lock);
    for (size_t group = 0; group < GROUP_COUNT; group++)
        untie(group, GS_CUDA_NO_ORIGIN, context);
    gs_mutex_unlock(&lock);
}
