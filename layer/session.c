/* How the layer reaches the writer. Steam's container loads a layer through a symbolic link in a
 * folder of its own, where $ORIGIN finds nothing. So we link no libgpuspan.so, and open the one
 * beside our real file. */
#include "writer/front_end/front_end.h"

#include <stdio.h>
#include <string.h>

#include "base/os/library.h"
#include "model/launcher.h"

#define WRITER "libgpuspan.so.0"

static gs_writer_entry *entry;
static char failure[GS_PATH_SIZE];

static struct gs_library *open_beside_us(void)
{
    static char path[GS_PATH_SIZE + sizeof WRITER];
    const char *us = gs_library_path_at(path, NULL);
    if (us && !gs_path_resolve(us, path))
        snprintf(path, GS_PATH_SIZE, "%s", us);
    char *slash = strrchr(path, '/');
    memcpy(slash ? slash + 1 : path, WRITER, sizeof WRITER);
    return gs_library_open(path, GS_LIBRARY_BIND_NOW);
}

/* A constructor holds the dynamic linker's lock already, so we never wait for it under ours. */
__attribute__((constructor)) static void load_writer(void)
{
    GS_KEEP_ERRNO;
    /* The program's own comes first: two writers in one process would each write a file. */
    struct gs_library *library =
        gs_library_open(WRITER, GS_LIBRARY_BIND_NOW | GS_LIBRARY_IF_LOADED);
    if (!library)
        library = open_beside_us();
    if (library)
        entry = (gs_writer_entry *)gs_library_symbol(library, "gpuspan_writer_api");
    if (!entry)
        snprintf(failure, sizeof failure, "%s", gs_library_take_error());
}

static gs_writer_entry *find_writer(void)
{
    if (!entry) {
        GS_KEEP_ERRNO;
        gs_warn("Vulkan is not traced: %s", failure);
        gs_launcher_report_failure(failure);
    }
    return entry;
}

const struct gs_front_end gs_front_end = {
    .api = GS_API_VULKAN,
    .name = "Vulkan",
    .find_writer = find_writer,
};
