/* Machine code and what describes it: a cubin, a program that the launcher looks into, and the
 * dynamic linker's cache. */
#include "cli/launch/elf.h"

#include <string.h>

#include "base/os/library_search.h"
#include "cuda/code/cubin.h"
#include "tests/fuzz/targets/targets.h"

struct visits {
    struct gs_fuzz_input cubin;
    size_t total_size;
};

static void visit_function(void *user, const struct gs_cubin_function *function)
{
    struct visits *visits = user;
    GS_FUZZ_REQUIRE(gs_fuzz_holds(visits->cubin, function->name, strlen(function->name) + 1));
    GS_FUZZ_REQUIRE(gs_fuzz_holds(visits->cubin, function->code, function->size));
    visits->total_size += strlen(function->name) + function->size;
}

static bool read_cubin(struct gs_fuzz_input input)
{
    struct visits visits = {.cubin = input};
    bool is_whole = gs_cubin_read(input.bytes, input.size, visit_function, &visits);
    GS_FUZZ_REQUIRE(visits.total_size <= (is_whole ? 2 * input.size : 0));
    return visits.total_size > 0;
}

static bool read_links(struct gs_fuzz_input input)
{
    struct gs_elf_links links;
    bool has_links =
        gs_elf_links_read(&links, (const char *)input.bytes, input.size) && links.needed.count > 0;
    GS_FUZZ_REQUIRE(!(links.rpath && links.runpath));
    GS_ARRAY_FOR_EACH (name, &links.needed)
        GS_FUZZ_REQUIRE(memmem(input.bytes, input.size, *name, strlen(*name)));
    GS_ARRAY_FINISH(&links.needed);
    return has_links;
}

static struct gs_library *open_if_absolute(const char *path)
{
    static int library;
    return *path == '/' ? (struct gs_library *)&library : NULL;
}

bool gs_fuzz_elf(struct gs_fuzz_input input, size_t way)
{
    const char *path = gs_fuzz_file(input);
    bool is_accepted = read_cubin(input);
    is_accepted |= read_links(input);
    is_accepted |= gs_library_cache_search(path, "libOpenCL.so.1", open_if_absolute) != NULL;
    return is_accepted;
}
