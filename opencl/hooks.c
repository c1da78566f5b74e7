#include "opencl/hooks.h"

#include <string.h>

#include "base/os/thread.h"

cl_icd_dispatch gs_cl_next;
cl_icd_dispatch gs_cl_hooks;

static struct gs_mutex attach_lock = GS_MUTEX_INIT;
static bool is_attached;

cl_int gs_cl_answer(const void *answer, size_t answer_size, size_t size, void *value,
                    size_t *size_out)
{
    if (value && size < answer_size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, answer, answer_size);
    if (size_out)
        *size_out = answer_size;
    return CL_SUCCESS;
}

bool gs_cl_hooks_attach(const cl_icd_dispatch *below, size_t entry_count)
{
    gs_mutex_lock(&attach_lock);
    bool is_first = !is_attached;
    if (is_first) {
        is_attached = true;
        memcpy(&gs_cl_next, below, entry_count * sizeof(void *));
#define SET_HOOK(name) gs_cl_hooks.cl##name = gs_cl_next.cl##name ? gs_cl_hook_##name : NULL;
        GS_CL_HOOKS(SET_HOOK)
    }
    gs_mutex_unlock(&attach_lock);
    return is_first;
}
