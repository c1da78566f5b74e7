#include "writer/front_end/front_end.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "model/output_path.h"

void gs_dump_path(const struct gs_options *options, uint64_t hash, const char *ending,
                  char path[GS_DUMP_PATH_SIZE])
{
    char name[GS_HASH_TEXT_SIZE];
    (void)snprintf(path, GS_DUMP_PATH_SIZE, "%s/%s%s", options->dump_shaders,
                   gs_hash_format(hash, name), ending);
}

/* Under another name first, so that a file named by a hash always holds all of its code. */
static int write_whole_file(const char *path, const void *code, size_t size)
{
    char draft[GS_DUMP_PATH_SIZE + 32];
    (void)snprintf(draft, sizeof draft, "%s.%016" PRIx64, path, gs_random());
    int error = gs_file_write_new(draft, code, size);
    if (error == ENOENT) {
        gs_path_make_parents(draft);
        error = gs_file_write_new(draft, code, size);
    }
    if (!error && rename(draft, path) != 0) {
        error = errno;
        (void)remove(draft);
    }
    return error;
}

void gs_dump_shader(const struct gs_options *options, uint64_t hash, const char *ending,
                    const void *code, size_t size)
{
    if (!options->dump_shaders[0])
        return;
    GS_KEEP_ERRNO;
    char path[GS_DUMP_PATH_SIZE];
    gs_dump_path(options, hash, ending, path);
    int error = gs_path_exists(path) ? 0 : write_whole_file(path, code, size);
    if (error)
        GS_WARN_ONCE("can't write %s: %s", path, gs_output_error_text(error));
}
