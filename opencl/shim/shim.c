/* The functions of libOpenCL.so.1. Each passes its call on to the hooks, or straight to the
 * program's own loader. The first call finds both, and may block on the dynamic linker. */
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/os/library_search.h"
#include "base/os/loaded_objects.h"
#include "base/os/thread.h"
#include "model/options.h"
#include "opencl/hooks.h"

/* We look this up in the hooks. A libOpenCL that has this text in it is a shim. */
#define ATTACH_NAME "gpuspan_opencl_attach"
#define STEM "libOpenCL"
#define LINK_NAME STEM ".so"
#define SONAME LINK_NAME ".1"

/* An object of the process that may have asked for a loader. */
struct user {
    bool is_found;
    char path[GS_PATH_SIZE];
    char needed_loader[256]; /* This is empty if it links none. */
};

struct users {
    const void *caller_address;
    struct user caller;
    /* This settled which file the loader's name stands for. It is the first object that needs the
     * name, or that has it and is not this shim. */
    struct user first;
};

/* Once the dynamic linker has found us under the link's name, it knows us by that name too, and a
 * preloaded shim answers the program's dlopen of it before any RPATH is searched. */
__attribute__((constructor)) static void claim_link_name(void)
{
    GS_KEEP_ERRNO;
    gs_own_library_claim_name(LINK_NAME);
}

static void describe(struct user *user, const struct gs_loaded_object *object)
{
    user->is_found = true;
    snprintf(user->path, sizeof user->path, "%s", gs_loaded_object_path(object));
    snprintf(user->needed_loader, sizeof user->needed_loader, "%s",
             gs_loaded_object_needed(object, STEM));
}

static bool is_usual_name(const char *name)
{
    return strcmp(name, SONAME) == 0 || strcmp(name, LINK_NAME) == 0;
}

static bool find_users(const struct gs_loaded_object *object, void *context)
{
    struct users *users = context;
    if (gs_loaded_object_holds(object, (const void *)find_users))
        return false;
    if (gs_loaded_object_holds(object, users->caller_address))
        describe(&users->caller, object);
    if (!users->first.is_found && (is_usual_name(gs_loaded_object_needed(object, STEM)) ||
                                   is_usual_name(gs_loaded_object_soname(object, STEM))))
        describe(&users->first, object);
    return false;
}

/* Returns NULL for a shim, and for a library of another architecture. */
static struct gs_library *open_real_loader(const char *path)
{
    struct gs_mapped_file file;
    bool is_real = gs_mapped_file_init(&file, path, false) &&
                   !memmem(file.bytes, file.size, ATTACH_NAME, strlen(ATTACH_NAME));
    gs_mapped_file_finish(&file);
    return is_real ? gs_library_open(path, 0) : NULL;
}

/* Python wheels bundle a loader under a name such as libOpenCL-1a2b3c.so.1. */
static struct gs_library *open_linked_loader(const struct user *user)
{
    struct gs_library *linked =
        user->needed_loader[0] ? gs_library_open(user->needed_loader, GS_LIBRARY_IF_LOADED) : NULL;
    return linked ? open_real_loader(gs_library_path(linked)) : NULL;
}

/* Finds the loader that the program would have had without us, or returns NULL. It stays open for
 * good. `caller` is an address in the calling code. */
static struct gs_library *open_loader(const void *caller)
{
    struct users users = {.caller_address = caller};
    gs_visit_loaded_objects(find_users, &users);
    const struct user *first = &users.first;
    struct gs_library *loader = open_linked_loader(&users.caller);
    if (!loader && first->is_found)
        loader = first->needed_loader[0]
                     ? gs_library_search(first->path, first->needed_loader, open_real_loader)
                     : open_real_loader(first->path);
    /* What is left is dlopen, which may have succeeded with the link's name only thanks to us. */
    if (!loader && strcmp(basename(gs_library_path(gs_own_library())), LINK_NAME) == 0)
        loader = gs_library_search(users.caller.path, LINK_NAME, open_real_loader);
    if (!loader)
        loader = gs_library_search(users.caller.path, SONAME, open_real_loader);
    return loader ? loader : gs_library_search(users.caller.path, LINK_NAME, open_real_loader);
}

struct table {
    cl_icd_dispatch dispatch;
#define FUNCTION(...)
#define NEWER_FUNCTION(name, ...) void *name;
#include "opencl/shim/function_list.h"
#undef FUNCTION
#undef NEWER_FUNCTION
};

typedef __typeof__(gpuspan_opencl_attach) attach_function;

struct findings {
    struct table loader;
    attach_function *attach; /* NULL: stay out of the way */
};

static const struct table *_Atomic bound;

/* Set while this thread binds. */
static _Thread_local const struct findings *findings_of_thread;

static void look_up_functions(struct gs_library *loader, struct table *table)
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
    void *attach = hooks ? gs_library_symbol(hooks, ATTACH_NAME) : NULL;
    if (!attach)
        GS_WARN_ONCE("OpenCL is not traced through the shim: %s", gs_library_take_error());
    return (attach_function *)attach;
}

static void publish(void)
{
    static struct table functions;
    functions = findings_of_thread->loader;
    attach_function *attach = findings_of_thread->attach;
    const cl_icd_dispatch *hooks = attach ? attach(&findings_of_thread->loader.dispatch) : NULL;
#define FUNCTION(name, ...)                              \
    if (hooks && hooks->name && functions.dispatch.name) \
        functions.dispatch.name = hooks->name;
#include "opencl/shim/function_list.h"
#undef FUNCTION
    atomic_store_explicit(&bound, &functions, memory_order_release);
}

/* Each thread that comes early does the search itself. Waiting for another's could deadlock: a
 * caller in a library's constructor holds the dynamic linker's lock. */
__attribute__((noinline)) static const struct table *bind_functions(const void *caller)
{
    /* A driver or a layer is calling OpenCL as it starts. */
    if (findings_of_thread)
        return &findings_of_thread->loader;

    GS_KEEP_ERRNO;
    struct findings findings = {0};
    findings_of_thread = &findings;
    struct gs_library *loader = open_loader(caller);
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
    return atomic_load_explicit(&bound, memory_order_acquire);
}

/* Never returns NULL, but any function in the table may be. `caller` is in the calling code. */
static inline const struct table *functions_for(const void *caller)
{
    return atomic_load_explicit(&bound, memory_order_acquire) ?: bind_functions(caller);
}

/* Parameters are numbered from the end, so that p1 is where an error code goes. */
#define PARAMETERS_0() void
#define PARAMETERS_1(type) __typeof__(type) p1
#define PARAMETERS_2(type, ...) __typeof__(type) p2, PARAMETERS_1(__VA_ARGS__)
#define PARAMETERS_3(type, ...) __typeof__(type) p3, PARAMETERS_2(__VA_ARGS__)
#define PARAMETERS_4(type, ...) __typeof__(type) p4, PARAMETERS_3(__VA_ARGS__)
#define PARAMETERS_5(type, ...) __typeof__(type) p5, PARAMETERS_4(__VA_ARGS__)
#define PARAMETERS_6(type, ...) __typeof__(type) p6, PARAMETERS_5(__VA_ARGS__)
#define PARAMETERS_7(type, ...) __typeof__(type) p7, PARAMETERS_6(__VA_ARGS__)
#define PARAMETERS_8(type, ...) __typeof__(type) p8, PARAMETERS_7(__VA_ARGS__)
#define PARAMETERS_9(type, ...) __typeof__(type) p9, PARAMETERS_8(__VA_ARGS__)
#define PARAMETERS_10(type, ...) __typeof__(type) p10, PARAMETERS_9(__VA_ARGS__)
#define PARAMETERS_11(type, ...) __typeof__(type) p11, PARAMETERS_10(__VA_ARGS__)
#define PARAMETERS_12(type, ...) __typeof__(type) p12, PARAMETERS_11(__VA_ARGS__)
#define PARAMETERS_13(type, ...) __typeof__(type) p13, PARAMETERS_12(__VA_ARGS__)
#define PARAMETERS_14(type, ...) __typeof__(type) p14, PARAMETERS_13(__VA_ARGS__)

#define ARGUMENTS_0
#define ARGUMENTS_1 p1
#define ARGUMENTS_2 p2, ARGUMENTS_1
#define ARGUMENTS_3 p3, ARGUMENTS_2
#define ARGUMENTS_4 p4, ARGUMENTS_3
#define ARGUMENTS_5 p5, ARGUMENTS_4
#define ARGUMENTS_6 p6, ARGUMENTS_5
#define ARGUMENTS_7 p7, ARGUMENTS_6
#define ARGUMENTS_8 p8, ARGUMENTS_7
#define ARGUMENTS_9 p9, ARGUMENTS_8
#define ARGUMENTS_10 p10, ARGUMENTS_9
#define ARGUMENTS_11 p11, ARGUMENTS_10
#define ARGUMENTS_12 p12, ARGUMENTS_11
#define ARGUMENTS_13 p13, ARGUMENTS_12
#define ARGUMENTS_14 p14, ARGUMENTS_13

/* For a function that the loader lacks, or where there is no loader. */
static void *fail_to_create(cl_int *status)
{
    if (status)
        *status = CL_INVALID_OPERATION;
    return NULL;
}

static cl_int find_no_platform(cl_uint *count)
{
    if (count)
        *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

/* Each gives a result's type, and its value after a failure. */
#define STATUS cl_int, CL_INVALID_OPERATION
#define PLATFORMS cl_int, find_no_platform(p1)
#define OBJECT(type) type, fail_to_create(p1)
#define ADDRESS(type) type, NULL
#define NOTHING void, (void)0

/* The headers declare some of these only under a macro, and their parameters under other names.
 * Hence the C name of our own, and the assertion that the types agree. */
#define DEFINE_EXPORT(name, entry, result, failure, count, types)                      \
    __attribute__((visibility("default")))                                             \
    result gs_##name(PARAMETERS_##count types) __asm__(#name);                         \
    result gs_##name(PARAMETERS_##count types)                                         \
    {                                                                                  \
        __typeof__(&gs_##name) next =                                                  \
            (__typeof__(&gs_##name))functions_for(__builtin_return_address(0))->entry; \
        return next ? next(ARGUMENTS_##count) : (failure);                             \
    }
#define FUNCTION(name, version, ...)                                                       \
    DEFINE_EXPORT(name, dispatch.name, __VA_ARGS__)                                        \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&gs_##name),                    \
                                                __typeof__(((cl_icd_dispatch *)0)->name)), \
                   #name);
#define NEWER_FUNCTION(name, version, ...) DEFINE_EXPORT(name, name, __VA_ARGS__)
#include "opencl/shim/function_list.h"
