/* To a tool, this looks like one more binary that was built with NVTX's header. */
#include <stdlib.h>
#include <string.h>

#include "base/os/library.h"
#include "base/os/thread.h"
#include "model/nvtx_abi.h"
#include "writer/forward/tool.h"

/* A tool that is linked into the program defines this. */
extern gs_nvtx_initialize *InitializeInjectionNvtx2_fnptr
    __attribute__((weak, visibility("default")));

/* Tools expect every module, so there are slots for those that we never call too. */
static gs_nvtx_function functions[GS_NVTX_MODULE_COUNT][GS_NVTX_MAX_SLOTS];
static gs_nvtx_function *slots[GS_NVTX_MODULE_COUNT][GS_NVTX_MAX_SLOTS + 1];
static void *domain;

static int get_module(enum gs_nvtx_module module, gs_nvtx_function ***table, unsigned *count)
{
    if (module < GS_NVTX_CORE || module >= GS_NVTX_MODULE_COUNT)
        return 0;
    for (unsigned i = 1; i < gs_nvtx_slot_counts[module]; i++)
        slots[module][i] = &functions[module][i];
    if (table)
        *table = slots[module];
    if (count)
        *count = gs_nvtx_slot_counts[module];
    return 1;
}

static void ignore_tool_version(uint32_t version)
{
    (void)version;
}

static const void *get_export(uint32_t export_id)
{
    static const struct gs_nvtx_callbacks callbacks = {sizeof callbacks, get_module};
    static const struct gs_nvtx_version version = {sizeof version, GS_NVTX_VERSION, 0,
                                                   ignore_tool_version};
    if (export_id == GS_NVTX_EXPORT_CALLBACKS)
        return &callbacks;
    return export_id == GS_NVTX_EXPORT_VERSION ? &version : NULL;
}

static const char *find_tool(gs_nvtx_initialize **initialize)
{
    const char *path = gs_trusted_variable(GS_NVTX_TOOL_VARIABLE);
    if (!path || !*path || strstr(path, GS_NVTX_OWN_LIBRARY)) {
        *initialize = &InitializeInjectionNvtx2_fnptr ? InitializeInjectionNvtx2_fnptr : NULL;
        return *initialize ? NULL : GS_NVTX_TOOL_VARIABLE " names no other tool";
    }
    struct gs_library *library = gs_library_open(path, 0);
    *(void **)initialize = library ? gs_library_symbol(library, "InitializeInjectionNvtx2") : NULL;
    if (*initialize)
        return NULL;
    gs_library_take_error();
    return library ? "the library in " GS_NVTX_TOOL_VARIABLE " is no NVTX tool"
                   : "the library in " GS_NVTX_TOOL_VARIABLE " can't be loaded";
}

static const char *connect_to_tool(bool is_asked_for)
{
    (void)is_asked_for;
    gs_nvtx_initialize *initialize;
    const char *problem = find_tool(&initialize);
    if (problem)
        return problem;
    if (!initialize(get_export))
        return "the NVTX tool declined";
    gs_nvtx_function create = functions[GS_NVTX_CORE2][GS_NVTX_DOMAIN_CREATE_A];
    if (create)
        domain = ((void *(*)(const char *))create)(GS_NVTX_OWN_DOMAIN);
    return NULL;
}

typedef const struct gs_nvtx_attributes *attributes;

#define NAMED(name)                                                          \
    (&(struct gs_nvtx_attributes){.version = GS_NVTX_VERSION,                \
                                  .size = sizeof(struct gs_nvtx_attributes), \
                                  .message_type = GS_NVTX_MESSAGE_ASCII,     \
                                  .message = (name)})

/* A tool fills in only the slots that it wants. */
static void push(const char *name)
{
    gs_nvtx_function function = functions[GS_NVTX_CORE2][GS_NVTX_DOMAIN_PUSH];
    if (function)
        ((int (*)(void *, attributes))function)(domain, NAMED(name));
}

static void pop(void)
{
    gs_nvtx_function function = functions[GS_NVTX_CORE2][GS_NVTX_DOMAIN_POP];
    if (function)
        ((int (*)(void *))function)(domain);
}

static void mark(const char *name)
{
    gs_nvtx_function function = functions[GS_NVTX_CORE2][GS_NVTX_DOMAIN_MARK];
    if (function)
        ((void (*)(void *, attributes))function)(domain, NAMED(name));
}

static void name_thread(const char *name)
{
    gs_nvtx_function function = functions[GS_NVTX_CORE][GS_NVTX_NAME_THREAD_A];
    if (function)
        ((void (*)(uint32_t, const char *))function)(gs_thread_id(), name);
}

static uint64_t start(const char *name)
{
    gs_nvtx_function function = functions[GS_NVTX_CORE2][GS_NVTX_DOMAIN_START];
    return function ? ((uint64_t(*)(void *, attributes))function)(domain, NAMED(name)) : 0;
}

static void end(uint64_t range)
{
    gs_nvtx_function function = functions[GS_NVTX_CORE2][GS_NVTX_DOMAIN_END];
    if (function)
        ((void (*)(void *, uint64_t))function)(domain, range);
}

const struct gs_tool gs_nvtx_tool = {
    "NVTX", connect_to_tool, push, pop, mark, name_thread, start, end,
};
