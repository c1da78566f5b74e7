#include "opencl/shim/loader.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os/system.h"
#include "opencl/shim/library_cache.h"
#include "opencl/shim/loaded_objects.h"
#include "opencl/shim/mapped_file.h"

static char start_folder[PATH_MAX] = ".";

/* A relative search path meant this folder, wherever the program goes before its first call. */
__attribute__((constructor)) static void note_start_folder(void)
{
    GS_KEEP_ERRNO;
    if (!getcwd(start_folder, sizeof start_folder))
        snprintf(start_folder, sizeof start_folder, ".");
}

/* Once the dynamic linker has found us under the link's name, it knows us by that name too, and a
 * preloaded shim answers the program's dlopen of it before any RPATH is searched. */
__attribute__((constructor)) static void claim_link_name(void)
{
    GS_KEEP_ERRNO;
    /* Not dlopen, which ASan wraps, so that the search would not be the shim's own. */
    if (!dlmopen(LM_ID_BASE, GS_LOADER_LINK_NAME, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
}

/* To glibc, a link map is also a handle. */
static struct link_map *own_link_map(void)
{
    Dl_info info;
    void *map = NULL;
    dladdr1(start_folder, &info, &map, RTLD_DL_LINKMAP);
    return map;
}

void gs_shim_find_folder(char folder[PATH_MAX])
{
    dlinfo(own_link_map(), RTLD_DI_ORIGIN, folder);
}

/* NULL for a shim, and for a library of another architecture. */
static void *open_real_loader(const char *path)
{
    struct gs_mapped_file file;
    bool is_real =
        gs_mapped_file_init(&file, path) && !gs_mapped_file_contains(&file, GS_ATTACH_NAME);
    gs_mapped_file_finish(&file);
    return is_real ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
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

/* The cache comes before the default folders, but glibc doesn't mark them. In the shim's own search
 * path, they are what follows its RUNPATH, $ORIGIN. */
static size_t count_default_folders(void)
{
    char own_folder[PATH_MAX];
    gs_shim_find_folder(own_folder);
    Dl_serinfo *path = get_search_path(own_link_map());
    size_t count = 0;
    for (size_t i = 0; path && i < path->dls_cnt; i++) {
        if (strcmp(path->dls_serpath[i].dls_name, own_folder) == 0)
            count = path->dls_cnt - i - 1;
    }
    free(path);
    return count;
}

static void *search_folders(const Dl_serinfo *path, size_t first, size_t end, const char *name)
{
    void *loader = NULL;
    for (size_t i = first; i < end && !loader; i++) {
        const char *folder = path->dls_serpath[i].dls_name;
        bool is_relative = folder[0] != '/';
        char file[PATH_MAX];
        if (snprintf(file, sizeof file, "%s%s%s/%s", is_relative ? start_folder : "",
                     is_relative ? "/" : "", folder, name) < (int)sizeof file)
            loader = open_real_loader(file);
    }
    return loader;
}

/* In the dynamic linker's order. */
static void *search_for(const struct gs_loaded_object *user, const char *name)
{
    void *object = dlopen(user->path[0] ? user->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!object)
        return NULL;
    Dl_serinfo *path = get_search_path(object);
    dlclose(object);
    if (!path)
        return NULL;
    size_t default_count = count_default_folders();
    size_t first_default = path->dls_cnt > default_count ? path->dls_cnt - default_count : 0;
    void *loader = search_folders(path, 0, first_default, name);
    if (!loader)
        loader = gs_library_cache_search("/etc/ld.so.cache", name, open_real_loader);
    if (!loader)
        loader = search_folders(path, first_default, path->dls_cnt, name);
    free(path);
    return loader;
}

/* Python wheels bundle a loader under a name such as libOpenCL-1a2b3c.so.1. */
static void *open_linked_loader(const struct gs_loaded_object *user)
{
    struct link_map *linked =
        user->needed_loader[0] ? dlopen(user->needed_loader, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return linked ? open_real_loader(linked->l_name) : NULL;
}

static void *open_loader_of(const struct gs_loader_users *users)
{
    const struct gs_loaded_object *first = &users->first;
    void *loader = open_linked_loader(&users->caller);
    if (!loader && first->found)
        loader = first->needed_loader[0] ? search_for(first, first->needed_loader)
                                         : open_real_loader(first->path);
    /* What is left is dlopen, which may have succeeded with the link's name only thanks to us. */
    if (!loader && strcmp(basename(own_link_map()->l_name), GS_LOADER_LINK_NAME) == 0)
        loader = search_for(&users->caller, GS_LOADER_LINK_NAME);
    if (!loader)
        loader = search_for(&users->caller, GS_LOADER_SONAME);
    return loader ? loader : search_for(&users->caller, GS_LOADER_LINK_NAME);
}

void *gs_shim_open_loader(const void *caller)
{
    struct gs_loader_users users;
    gs_loader_users_find(&users, caller);
    return open_loader_of(&users);
}
