#include "cuda/code/dump.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/os/system.h"
#include "cuda/code/cubin.h"
#include "model/output_path.h"
#include "writer/front_end/front_end.h"

#define DRAFT_ENDING ".draft"

struct dump {
    const struct gs_options *options;
    const void *cubin;
    size_t size;
    /* A file of our own to link to: one that is there may be another cubin with the same kernel. */
    char draft[GS_DUMP_PATH_SIZE];
};

static void link_function(void *user, const struct gs_cubin_function *function)
{
    struct dump *dump = user;
    char path[GS_DUMP_PATH_SIZE];
    gs_dump_path(dump->options, gs_hash(function->code, function->size), ".cubin", path);
    if (gs_path_exists(path))
        return;
    if (!dump->draft[0]) {
        uint64_t number = gs_random();
        gs_dump_path(dump->options, number, DRAFT_ENDING, dump->draft);
        gs_dump_shader(dump->options, number, DRAFT_ENDING, dump->cubin, dump->size);
    }
    /* A draft that could not be written has been warned of. */
    int error = gs_path_link(dump->draft, path);
    if (error && error != EEXIST && gs_path_exists(dump->draft))
        GS_WARN_ONCE("can't make the hard link %s: %s", path, gs_output_error_text(error));
}

void gs_cuda_dump_cubin(const struct gs_options *options, const void *cubin, size_t size)
{
    if (!options->dump_shaders[0])
        return;
    struct dump dump = {.options = options, .cubin = cubin, .size = size};
    gs_cubin_read(cubin, size, link_function, &dump);
    if (dump.draft[0])
        (void)remove(dump.draft);
}
