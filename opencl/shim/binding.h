/* Where the shim's calls go: to the hooks, or straight to the program's own loader. */
#ifndef GPUSPAN_OPENCL_SHIM_BINDING_H
#define GPUSPAN_OPENCL_SHIM_BINDING_H

#include <CL/cl_icd.h>
#include <stdatomic.h>

struct gs_shim_table {
    cl_icd_dispatch dispatch;
#define FUNCTION(...)
#define NEWER_FUNCTION(name, ...) void *name;
#include "opencl/shim/function_list.h"
#undef FUNCTION
#undef NEWER_FUNCTION
};

extern const struct gs_shim_table *_Atomic gs_shim_bound;

const struct gs_shim_table *gs_shim_bind(const void *caller);

/* Never NULL, but any function in it may be. `caller` is an address in the calling code. */
static inline const struct gs_shim_table *gs_shim_functions(const void *caller)
{
    const struct gs_shim_table *bound = atomic_load_explicit(&gs_shim_bound, memory_order_acquire);
    return bound ? bound : gs_shim_bind(caller);
}

#endif
