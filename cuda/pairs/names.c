#include "cuda/pairs/names.h"

#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "base/os/library.h"
#include "base/os/thread.h"
#include "cuda/code/kernels.h"

/* Later graphs share one name. */
#define MAX_GRAPHS 4096

/* Stubs' names are copied, since we can't tell whether their library has been unloaded. */
GS_STATIC_MAP(stub_names, 16);
GS_STATIC_MAP(stubs_of_kernels, 10);
GS_STATIC_MAP(graph_names, 8);

GS_LOCK_RESET_BY_FORK(lock);

void gpuspan_cuda_name_stub(const void *stub, const char *mangled_name)
{
    GS_KEEP_ERRNO;
    char *name = mangled_name ? strdup(mangled_name) : NULL;
    gs_mutex_lock(&lock);
    char *former = gs_map_get(&stub_names, (uintptr_t)stub);
    if (!name || !gs_map_put(&stub_names, (uintptr_t)stub, name)) {
        gs_map_remove(&stub_names, (uintptr_t)stub);
        free(name);
    }
    gs_mutex_unlock(&lock);
    if (former)
        gs_cuda_forget_handles();
    free(former);
}

void gpuspan_cuda_name_kernel(const void *kernel, const void *stub)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    gs_map_set(&stubs_of_kernels, (uintptr_t)kernel, stub);
}

static const char *name_of_stub(const void *stub)
{
    GS_LOCK_GUARD(&lock);
    return gs_intern_text(gs_map_get(&stub_names, (uintptr_t)stub));
}

static const char *name_of_runtime_kernel(const void *handle)
{
    /* The driver must not be shown a host stub, whose symbol has its kernel's name. */
    const char *name = name_of_stub(handle);
    const char *symbol;
    const void *stub = gs_map_get(&stubs_of_kernels, (uintptr_t)handle);
    if (name || (!stub && gs_library_path_at(handle, &symbol)))
        return name ? name : symbol;
    if (gs_cuda_driver.get_kernel_name &&
        gs_cuda_driver.get_kernel_name(&name, (CUkernel)handle) == CUDA_SUCCESS)
        return name;
    return name_of_stub(stub);
}

/* cuLaunchKernel takes either kind of handle. */
static const char *name_of_driver_kernel(const void *handle)
{
    const struct gs_cuda_driver *driver = &gs_cuda_driver;
    const char *name = NULL;
    bool is_named = driver->get_function_name && driver->get_kernel_name &&
                    (driver->get_function_name(&name, (CUfunction)handle) == CUDA_SUCCESS ||
                     driver->get_kernel_name(&name, (CUkernel)handle) == CUDA_SUCCESS);
    return is_named ? name : NULL;
}

const struct gs_named_shader *gs_cuda_learn_kernel(CUcontext context,
                                                   const struct gpuspan_cuda_call *call)
{
    const char *name = call->function->kind == GPUSPAN_CUDA_RUNTIME_KERNEL
                           ? name_of_runtime_kernel(call->object)
                           : name_of_driver_kernel(call->object);
    return name ? gs_cuda_identify_kernel(context, call->object, name) : NULL;
}

const char *gs_cuda_graph_name(const void *graph)
{
    static unsigned count;
    const char *name = gs_map_get(&graph_names, (uintptr_t)graph);
    if (name)
        return name;
    GS_LOCK_GUARD(&lock);
    name = gs_map_get(&graph_names, (uintptr_t)graph);
    if (!name && count < MAX_GRAPHS) {
        char text[32];
        (void)snprintf(text, sizeof text, "graph %u", count++);
        name = gs_intern_text(text);
        gs_map_set(&graph_names, (uintptr_t)graph, name);
    }
    return name ? name : "graph";
}

void gs_cuda_forget_graph(const void *graph)
{
    GS_LOCK_GUARD(&lock);
    gs_map_remove(&graph_names, (uintptr_t)graph);
}
