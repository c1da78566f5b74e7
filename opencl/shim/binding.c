#include "opencl/shim/binding.h"

#include <string.h>

#include "base/log.h"
#include "base/os/library_search.h"
#include "base/os/thread.h"
#include "model/options.h"
#include "opencl/attach.h"
#include "opencl/shim/loader.h"

typedef __typeof__(gpuspan_opencl_attach) attach_function;

struct findings {
    struct gs_shim_table loader;
    attach_function *attach; /* NULL: stay out of the way */
};

const struct gs_shim_table *_Atomic gs_shim_bound;

/* Set while this thread binds. */
static _Thread_local const struct findings *findings_of_thread;

static void look_up_functions(struct gs_library *loader, struct gs_shim_table *table)
{
#define FUNCTION(name, ...) \
    table->dispatch.name = (__typeof__(table->dispatch.name))gs_library_symbol(loader, #name);
#define NEWER_FUNCTION(name, ...) table->name = gs_library_symbol(loader, #name);
#include "opencl/shim/function_list.h"
#undef FUNCTION
#undef NEWER_FUNCTION
}

static attach_function *load_hooks(void)
{
    static const char from_shim[] = "/../../libgpuspan_opencl.so";
    char path[GS_PATH_SIZE + sizeof from_shim];
    gs_own_library_folder(path);
    memcpy(path + strlen(path), from_shim, sizeof from_shim);
    struct gs_library *hooks = gs_library_open(path, GS_LIBRARY_BIND_NOW);
    void *attach = hooks ? gs_library_symbol(hooks, GS_ATTACH_NAME) : NULL;
    if (!attach)
        GS_WARN_ONCE("OpenCL is not traced through the shim: %s", gs_library_take_error());
    return (attach_function *)attach;
}

static void put_hooks_in_front(const cl_icd_dispatch *hooks, cl_icd_dispatch *table)
{
#define FUNCTION(name, ...) table->name = hooks->name && table->name ? hooks->name : table->name;
#include "opencl/shim/function_list.h"
#undef FUNCTION
}

static void publish(void)
{
    static struct gs_shim_table functions;
    functions = findings_of_thread->loader;
    attach_function *attach = findings_of_thread->attach;
    const cl_icd_dispatch *hooks = attach ? attach(&findings_of_thread->loader.dispatch) : NULL;
    if (hooks)
        put_hooks_in_front(hooks, &functions.dispatch);
    atomic_store_explicit(&gs_shim_bound, &functions, memory_order_release);
}

/* Each thread that comes early does the search itself. Waiting for another's could deadlock: a
 * caller in a library's constructor holds the dynamic linker's lock. */
const struct gs_shim_table *gs_shim_bind(const void *caller)
{
    /* A driver or a layer is calling OpenCL as it starts. */
    if (findings_of_thread)
        return &findings_of_thread->loader;

    GS_KEEP_ERRNO;
    struct findings findings = {0};
    findings_of_thread = &findings;
    struct gs_library *loader = gs_shim_open_loader(caller);
    if (loader)
        look_up_functions(loader, &findings.loader);
    if (findings.loader.dispatch.clGetPlatformIDs && !gs_options_disabled()) {
        /* This starts the loader's layers, so that the hooks know whether they are one. */
        cl_uint platform_count;
        findings.loader.dispatch.clGetPlatformIDs(0, NULL, &platform_count);
        findings.attach = load_hooks();
    }
    static struct gs_once once = GS_ONCE_INIT;
    gs_call_once(&once, publish);
    findings_of_thread = NULL;
    gs_library_take_error(); /* our failed look-ups are not the program's */
    return atomic_load_explicit(&gs_shim_bound, memory_order_acquire);
}
