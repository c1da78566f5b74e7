#include "writer/forward/forward.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/map.h"
#include "base/os/library.h"
#include "base/os/loaded_objects.h"
#include "base/os/thread.h"
#include "model/nvtx_abi.h"
#include "model/options.h"

#define TOOL_COUNT 2
#define MAX_OPEN_SPANS 65536

#define NAMED(name)                                                          \
    (&(struct gs_nvtx_attributes){.version = GS_NVTX_VERSION,                \
                                  .size = sizeof(struct gs_nvtx_attributes), \
                                  .message_type = GS_NVTX_MESSAGE_ASCII,     \
                                  .message = (name)})

GS_LOCK_RESET_BY_FORK(connect_lock);
static bool is_connected[TOOL_COUNT];

/* The tools choose their own ids for an async span. */
struct open_span {
    unsigned tools;
    uint64_t ranges[TOOL_COUNT];
};

GS_STATIC_MAP(open_spans, 12);
GS_LOCK_RESET_BY_FORK(spans_lock);
static atomic_size_t open_span_count;

/* A tool that is linked into the program defines this. */
extern gs_nvtx_initialize *InitializeInjectionNvtx2_fnptr
    __attribute__((weak, visibility("default")));

/* Tools expect every module, so there are slots for those that we never call too. */
static gs_nvtx_function nvtx_functions[GS_NVTX_MODULE_COUNT][GS_NVTX_MAX_SLOTS];
static gs_nvtx_function *nvtx_slots[GS_NVTX_MODULE_COUNT][GS_NVTX_MAX_SLOTS + 1];
static void *nvtx_domain;

static int get_module(enum gs_nvtx_module module, gs_nvtx_function ***table, unsigned *count)
{
    if (module < GS_NVTX_CORE || module >= GS_NVTX_MODULE_COUNT)
        return 0;
    for (unsigned i = 1; i < gs_nvtx_slot_counts[module]; i++)
        nvtx_slots[module][i] = &nvtx_functions[module][i];
    if (table)
        *table = nvtx_slots[module];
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

static const char *find_nvtx_tool(gs_nvtx_initialize **initialize)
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

/* To a tool, we look like one more binary that was built with NVTX's header. */
static const char *connect_to_nvtx(void)
{
    gs_nvtx_initialize *initialize;
    const char *problem = find_nvtx_tool(&initialize);
    if (problem)
        return problem;
    if (!initialize(get_export))
        return "the NVTX tool declined";
    gs_nvtx_function create = nvtx_functions[GS_NVTX_CORE2][GS_NVTX_DOMAIN_CREATE_A];
    if (create)
        nvtx_domain = ((void *(*)(const char *))create)(GS_NVTX_OWN_DOMAIN);
    return NULL;
}

/* The first is rocprofv3's, and the second is the older roctracer's. */
static const char *const roctx_sonames[] = {"librocprofiler-sdk-roctx.so.1", "libroctx64.so.4"};

static struct {
    int (*push)(const char *name);
    int (*pop)(void);
    void (*mark)(const char *name);
    uint64_t (*start)(const char *name);
    void (*stop)(uint64_t range);
    int (*name_thread)(const char *name); /* NULL in the older library */
} roctx;

struct search {
    const char *soname;
    char path[GS_PATH_SIZE];
};

/* It compares only the stem, since Python wheels rename the copies that they bring. */
static bool match_library(const struct gs_loaded_object *library, void *context)
{
    struct search *search = context;
    snprintf(search->path, sizeof search->path, "%s", gs_loaded_object_path(library));
    return strncmp(basename(search->path), search->soname, strcspn(search->soname, ".")) == 0;
}

/* Most programs have no ROCTX, and are spared dlopen, which waits for other threads' libraries to
 * finish their constructors. The handle keeps the library loaded. */
static struct gs_library *open_roctx(bool may_load)
{
    struct gs_library *library = NULL;
    for (size_t i = 0; !library && i < GS_COUNT_OF(roctx_sonames); i++) {
        struct search search = {.soname = roctx_sonames[i]};
        if (gs_visit_loaded_objects(match_library, &search))
            library = gs_library_open(search.path, GS_LIBRARY_IF_LOADED);
    }
    for (size_t i = 0; may_load && !library && i < GS_COUNT_OF(roctx_sonames); i++) {
        library = gs_library_open(roctx_sonames[i], 0);
        gs_library_take_error();
    }
    return library;
}

/* ROCTX is an ordinary library, which rocprof listens to. */
static const char *connect_to_roctx(bool is_asked_for)
{
    struct gs_library *library = open_roctx(is_asked_for);
    if (!library)
        return "neither librocprofiler-sdk-roctx.so.1 nor libroctx64.so.4 can be loaded; add "
               "ROCm's lib folder to LD_LIBRARY_PATH";
    *(void **)&roctx.push = gs_library_symbol(library, "roctxRangePushA");
    *(void **)&roctx.pop = gs_library_symbol(library, "roctxRangePop");
    *(void **)&roctx.mark = gs_library_symbol(library, "roctxMarkA");
    *(void **)&roctx.start = gs_library_symbol(library, "roctxRangeStartA");
    *(void **)&roctx.stop = gs_library_symbol(library, "roctxRangeStop");
    *(void **)&roctx.name_thread = gs_library_symbol(library, "roctxNameOsThread");
    gs_library_take_error();
    bool is_whole = roctx.push && roctx.pop && roctx.mark && roctx.start && roctx.stop;
    return is_whole ? NULL : "the ROCTX library lacks some of its functions";
}

/* Returns NULL if the tool listens, and else why not. Unless the tool `is_asked_for`, this loads
 * nothing that the user has not named. */
static const char *connect_once(gpuspan_tool tool, bool is_asked_for)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&connect_lock);
    if (is_connected[tool])
        return NULL;
    const char *problem = tool == GPUSPAN_NVTX ? connect_to_nvtx() : connect_to_roctx(is_asked_for);
    is_connected[tool] = !problem;
    return problem;
}

/* The other options don't matter until a trace opens, and it warns of them. */
static void warn_of_bad_switch(const struct gs_option *option, const char *text)
{
    if (strstr(option->flag, "forward"))
        gs_warn("ignoring %s=%.200s: expected %s", option->variable, text, option->accepts);
}

unsigned gs_forward_find(void)
{
    if (gs_options_disabled())
        return 0;
    GS_KEEP_ERRNO;
    static struct gs_options options; /* too large for a small thread's stack */
    gs_options_init(&options);
    gs_options_read_environment(&options, warn_of_bad_switch);
    const enum gs_switch switches[TOOL_COUNT] = {
        [GPUSPAN_NVTX] = options.forward_nvtx,
        [GPUSPAN_ROCTX] = options.forward_roctx,
    };
    unsigned found = 0;
    for (unsigned i = 0; i < TOOL_COUNT; i++) {
        if (switches[i] == GS_SWITCH_OFF)
            continue;
        const char *problem = connect_once(i, switches[i] == GS_SWITCH_ON);
        if (!problem)
            found |= 1U << i;
        else if (switches[i] == GS_SWITCH_ON)
            gs_warn("zones are not forwarded to %s: %s", i == GPUSPAN_NVTX ? "NVTX" : "ROCTX",
                    problem);
    }
    return found;
}

const char *gs_forward_connect(gpuspan_tool tool)
{
    return gs_options_disabled() ? "GPUSPAN_DISABLE is set" : connect_once(tool, true);
}

/* Returns NULL unless NVTX is among the tools and its tool has filled in that slot. */
static gs_nvtx_function nvtx_function(unsigned tools, enum gs_nvtx_module module, unsigned slot)
{
    return tools & 1U << GPUSPAN_NVTX ? nvtx_functions[module][slot] : NULL;
}

void gs_forward_push(unsigned tools, const char *name)
{
    GS_KEEP_ERRNO;
    gs_nvtx_function nvtx = nvtx_function(tools, GS_NVTX_CORE2, GS_NVTX_DOMAIN_PUSH);
    if (nvtx)
        ((int (*)(void *, const struct gs_nvtx_attributes *))nvtx)(nvtx_domain, NAMED(name));
    if (tools & 1U << GPUSPAN_ROCTX)
        roctx.push(name);
}

void gs_forward_pop(unsigned tools)
{
    GS_KEEP_ERRNO;
    gs_nvtx_function nvtx = nvtx_function(tools, GS_NVTX_CORE2, GS_NVTX_DOMAIN_POP);
    if (nvtx)
        ((int (*)(void *))nvtx)(nvtx_domain);
    if (tools & 1U << GPUSPAN_ROCTX)
        roctx.pop();
}

void gs_forward_mark(unsigned tools, const char *name)
{
    GS_KEEP_ERRNO;
    gs_nvtx_function nvtx = nvtx_function(tools, GS_NVTX_CORE2, GS_NVTX_DOMAIN_MARK);
    if (nvtx)
        ((void (*)(void *, const struct gs_nvtx_attributes *))nvtx)(nvtx_domain, NAMED(name));
    if (tools & 1U << GPUSPAN_ROCTX)
        roctx.mark(name);
}

void gs_forward_name_thread(unsigned tools, const char *name)
{
    GS_KEEP_ERRNO;
    gs_nvtx_function nvtx = nvtx_function(tools, GS_NVTX_CORE, GS_NVTX_NAME_THREAD_A);
    if (nvtx)
        ((void (*)(uint32_t, const char *))nvtx)(gs_thread_id(), name);
    if (tools & 1U << GPUSPAN_ROCTX && roctx.name_thread)
        roctx.name_thread(name);
}

static void end_span(struct open_span *span)
{
    if (!span)
        return;
    gs_nvtx_function nvtx = nvtx_function(span->tools, GS_NVTX_CORE2, GS_NVTX_DOMAIN_END);
    if (nvtx)
        ((void (*)(void *, uint64_t))nvtx)(nvtx_domain, span->ranges[GPUSPAN_NVTX]);
    if (span->tools & 1U << GPUSPAN_ROCTX)
        roctx.stop(span->ranges[GPUSPAN_ROCTX]);
    free(span);
    open_span_count--;
}

void gs_forward_async_begin(unsigned tools, const char *name, uint64_t id)
{
    GS_KEEP_ERRNO;
    struct open_span *span = open_span_count < MAX_OPEN_SPANS ? malloc(sizeof *span) : NULL;
    if (!span) {
        GS_WARN_ONCE("too many async spans are open; some are not forwarded");
        return;
    }
    open_span_count++;
    *span = (struct open_span){.tools = tools};
    gs_nvtx_function nvtx = nvtx_function(tools, GS_NVTX_CORE2, GS_NVTX_DOMAIN_START);
    if (nvtx)
        span->ranges[GPUSPAN_NVTX] = ((uint64_t(*)(void *, const struct gs_nvtx_attributes *))nvtx)(
            nvtx_domain, NAMED(name));
    if (tools & 1U << GPUSPAN_ROCTX)
        span->ranges[GPUSPAN_ROCTX] = roctx.start(name);

    uint64_t key = GS_KEY_OF((uintptr_t)name, id);
    gs_mutex_lock(&spans_lock);
    struct open_span *replaced = gs_map_remove(&open_spans, key);
    bool is_stored = gs_map_put(&open_spans, key, span);
    gs_mutex_unlock(&spans_lock);
    end_span(replaced);
    end_span(is_stored ? NULL : span);
}

void gs_forward_async_end(const char *name, uint64_t id)
{
    if (open_span_count == 0)
        return;
    GS_KEEP_ERRNO;
    uint64_t key = GS_KEY_OF((uintptr_t)name, id);
    gs_mutex_lock(&spans_lock);
    struct open_span *span = gs_map_remove(&open_spans, key);
    gs_mutex_unlock(&spans_lock);
    end_span(span);
}
