#include "base/os/library_search.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "glibc-ld.so.cache1.1"

struct cache_header {
    char magic[sizeof MAGIC - 1];
    uint32_t entry_count;
    uint32_t unused[6];
};

/* Offsets count from the header. */
struct cache_entry {
    int32_t flags;
    uint32_t name_offset;
    uint32_t path_offset;
    uint32_t unused;
    uint64_t required_cpu_features;
};

static char start_folder[GS_PATH_SIZE] = ".";

/* A relative search path meant this folder, wherever the program goes before its first call. */
__attribute__((constructor)) static void note_start_folder(void)
{
    GS_KEEP_ERRNO;
    if (!getcwd(start_folder, sizeof start_folder))
        snprintf(start_folder, sizeof start_folder, ".");
}

void gs_own_library_claim_name(const char *name)
{
    /* ASan wraps dlopen, so that the search would not be this library's own. */
    if (!dlmopen(LM_ID_BASE, name, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
}

/* To glibc, a link map is also a handle. */
struct gs_library *gs_own_library(void)
{
    Dl_info info;
    void *map = NULL;
    dladdr1(start_folder, &info, &map, RTLD_DL_LINKMAP);
    return map;
}

void gs_own_library_folder(char folder[GS_PATH_SIZE])
{
    dlinfo(gs_own_library(), RTLD_DI_ORIGIN, folder);
}

static const char *string_at(const struct gs_mapped_file *file, size_t offset)
{
    bool is_whole = offset < file->size && memchr(file->bytes + offset, 0, file->size - offset);
    return is_whole ? file->bytes + offset : NULL;
}

static bool read_at(const struct gs_mapped_file *file, size_t offset, void *out, size_t size)
{
    if (offset >= file->size || size > file->size - offset)
        return false;
    memcpy(out, file->bytes + offset, size);
    return true;
}

/* No function of libc searches the cache without also searching LD_LIBRARY_PATH. */
struct gs_library *gs_library_cache_search(const char *cache_path, const char *name,
                                           gs_library_opener *open)
{
    struct gs_mapped_file cache;
    if (!gs_mapped_file_init(&cache, cache_path, false))
        return NULL;
    /* Before glibc 2.32, a table in an older format comes first. */
    const char *magic = memmem(cache.bytes, cache.size, MAGIC, strlen(MAGIC));
    size_t start = magic ? (size_t)(magic - cache.bytes) : cache.size;
    struct cache_header header = {0};
    read_at(&cache, start, &header, sizeof header);

    void *library = NULL;
    for (size_t i = 0; i < header.entry_count && !library; i++) {
        struct cache_entry entry;
        if (!read_at(&cache, start + sizeof header + i * sizeof entry, &entry, sizeof entry))
            break;
        const char *entry_name = string_at(&cache, start + entry.name_offset);
        const char *path = string_at(&cache, start + entry.path_offset);
        if (entry_name && path && !entry.required_cpu_features && strcmp(entry_name, name) == 0)
            library = open(path);
    }
    gs_mapped_file_finish(&cache);
    return library;
}

/* The object's RPATHs, LD_LIBRARY_PATH, its RUNPATH and the default folders. The caller frees it.
 */
static Dl_serinfo *get_search_path(void *object)
{
    Dl_serinfo sizes;
    Dl_serinfo *path = dlinfo(object, RTLD_DI_SERINFOSIZE, &sizes) == 0
                           ? malloc(sizeof sizes + sizes.dls_size)
                           : NULL;
    if (path) {
        *path = sizes;
        dlinfo(object, RTLD_DI_SERINFO, path);
    }
    return path;
}

/* The cache comes before the default folders, but glibc doesn't mark them. In our own search
 * path, they are what follows its RUNPATH, $ORIGIN. */
static size_t count_default_folders(void)
{
    char own_folder[GS_PATH_SIZE];
    gs_own_library_folder(own_folder);
    Dl_serinfo *path = get_search_path(gs_own_library());
    size_t count = 0;
    for (size_t i = 0; path && i < path->dls_cnt; i++) {
        if (strcmp(path->dls_serpath[i].dls_name, own_folder) == 0)
            count = path->dls_cnt - i - 1;
    }
    free(path);
    return count;
}

static void *search_folders(const Dl_serinfo *path, size_t first, size_t end, const char *name,
                            gs_library_opener *open)
{
    void *library = NULL;
    for (size_t i = first; i < end && !library; i++) {
        const char *folder = path->dls_serpath[i].dls_name;
        bool is_relative = folder[0] != '/';
        char file[GS_PATH_SIZE];
        if (snprintf(file, sizeof file, "%s%s%s/%s", is_relative ? start_folder : "",
                     is_relative ? "/" : "", folder, name) < (int)sizeof file)
            library = open(file);
    }
    return library;
}

struct gs_library *gs_library_search(const char *user, const char *name, gs_library_opener *open)
{
    void *object = dlopen(*user ? user : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!object)
        return NULL;
    Dl_serinfo *path = get_search_path(object);
    dlclose(object);
    if (!path)
        return NULL;
    size_t default_count = count_default_folders();
    size_t first_default = path->dls_cnt > default_count ? path->dls_cnt - default_count : 0;
    void *library = search_folders(path, 0, first_default, name, open);
    if (!library)
        library = gs_library_cache_search("/etc/ld.so.cache", name, open);
    if (!library)
        library = search_folders(path, first_default, path->dls_cnt, name, open);
    free(path);
    return library;
}
