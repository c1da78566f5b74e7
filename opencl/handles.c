#include "opencl/handles.h"

#include "base/os/thread.h"

GS_LOCK_RESET_BY_FORK(lock);

bool gs_cl_put(struct gs_map *map, uint64_t key, const void *value)
{
    GS_KEEP_ERRNO;
    gs_mutex_lock(&lock);
    bool is_known = gs_map_set(map, key, value);
    gs_mutex_unlock(&lock);
    return is_known;
}
