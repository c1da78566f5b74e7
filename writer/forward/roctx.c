/* ROCTX is an ordinary library, which rocprof listens to. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/os/library.h"
#include "base/os/loaded_objects.h"
#include "model/options.h"
#include "writer/forward/tool.h"

/* rocprofv3's, then that of the older roctracer. */
static const char *const sonames[] = {"librocprofiler-sdk-roctx.so.1", "libroctx64.so.4"};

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

/* By its stem: Python wheels rename the copies that they bring. */
static bool match_library(const struct gs_loaded_object *library, void *context)
{
    struct search *search = context;
    snprintf(search->path, sizeof search->path, "%s", gs_loaded_object_path(library));
    return strncmp(basename(search->path), search->soname, strcspn(search->soname, ".")) == 0;
}

/* Most programs have no ROCTX, and are spared dlopen, which waits for other threads' libraries to
 * finish their constructors. The handle keeps the library loaded. */
static struct gs_library *open_library(bool may_load)
{
    struct gs_library *library = NULL;
    for (size_t i = 0; !library && i < GS_COUNT_OF(sonames); i++) {
        struct search search = {.soname = sonames[i]};
        if (gs_visit_loaded_objects(match_library, &search))
            library = gs_library_open(search.path, GS_LIBRARY_IF_LOADED);
    }
    for (size_t i = 0; may_load && !library && i < GS_COUNT_OF(sonames); i++) {
        library = gs_library_open(sonames[i], 0);
        gs_library_take_error();
    }
    return library;
}

static const char *connect_to_library(bool is_asked_for)
{
    struct gs_library *library = open_library(is_asked_for);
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

static void push(const char *name)
{
    roctx.push(name);
}

static void pop(void)
{
    roctx.pop();
}

static void mark(const char *name)
{
    roctx.mark(name);
}

static void name_thread(const char *name)
{
    if (roctx.name_thread)
        roctx.name_thread(name);
}

static uint64_t start(const char *name)
{
    return roctx.start(name);
}

static void end(uint64_t range)
{
    roctx.stop(range);
}

const struct gs_tool gs_roctx_tool = {
    "ROCTX", connect_to_library, push, pop, mark, name_thread, start, end,
};
