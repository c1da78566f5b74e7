/* How the layer reaches the writer. Steam's container loads a layer through a symbolic link in a
 * folder of its own, where $ORIGIN finds nothing. So we link no libgpuspan.so, and open the one
 * beside our real file. */
#include "writer/front_end/front_end.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WRITER "libgpuspan.so.0"

static gs_writer_entry *entry;
static char failure[PATH_MAX];

static void *open_beside_us(void)
{
    static char path[PATH_MAX + sizeof WRITER];
    Dl_info us = {.dli_fname = ""};
    dladdr(path, &us);
    if (!realpath(us.dli_fname, path))
        snprintf(path, PATH_MAX, "%s", us.dli_fname);
    char *slash = strrchr(path, '/');
    memcpy(slash ? slash + 1 : path, WRITER, sizeof WRITER);
    return dlopen(path, RTLD_NOW);
}

/* Here the dynamic linker's lock is ours already, so no lock of ours is held while we wait for it.
 */
__attribute__((constructor)) static void load_writer(void)
{
    GS_KEEP_ERRNO;
    /* The program's own comes first: two writers in one process would each write a file. */
    void *library = dlopen(WRITER, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        library = open_beside_us();
    if (library)
        entry = (gs_writer_entry *)dlsym(library, "gpuspan_writer_api");
    if (!entry)
        snprintf(failure, sizeof failure, "%s", dlerror());
}

static gs_writer_entry *find_writer(void)
{
    if (!entry)
        gs_warn("Vulkan is not traced: %s", failure);
    return entry;
}

const struct gs_front_end gs_front_end = {
    .api = GS_API_VULKAN,
    .name = "Vulkan",
    .find_writer = find_writer,
};
