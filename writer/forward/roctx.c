/* ROCTX is an ordinary library, which rocprof listens to. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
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
static int match_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (strncmp(basename(library->dlpi_name), search->soname, strcspn(search->soname, ".")) != 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", library->dlpi_name);
    return 1;
}

/* Most programs have no ROCTX, and are spared dlopen, which waits for other threads' libraries to
 * finish their constructors. The handle keeps the library loaded. */
static void *open_library(bool may_load)
{
    void *library = NULL;
    for (size_t i = 0; !library && i < GS_COUNT_OF(sonames); i++) {
        struct search search = {.soname = sonames[i]};
        if (dl_iterate_phdr(match_library, &search))
            library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
    }
    for (size_t i = 0; may_load && !library && i < GS_COUNT_OF(sonames); i++) {
        library = dlopen(sonames[i], RTLD_LAZY);
        dlerror();
    }
    return library;
}

static const char *connect_to_library(bool is_asked_for)
{
    void *library = open_library(is_asked_for);
    if (!library)
        return "neither librocprofiler-sdk-roctx.so.1 nor libroctx64.so.4 can be loaded; add "
               "ROCm's lib folder to LD_LIBRARY_PATH";
    *(void **)&roctx.push = dlsym(library, "roctxRangePushA");
    *(void **)&roctx.pop = dlsym(library, "roctxRangePop");
    *(void **)&roctx.mark = dlsym(library, "roctxMarkA");
    *(void **)&roctx.start = dlsym(library, "roctxRangeStartA");
    *(void **)&roctx.stop = dlsym(library, "roctxRangeStop");
    *(void **)&roctx.name_thread = dlsym(library, "roctxNameOsThread");
    dlerror();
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
