#include "opencl/shim/loader.h"

#include <stdio.h>
#include <string.h>

#include "base/os/library_search.h"
#include "base/os/loaded_objects.h"

#define STEM "libOpenCL"
#define LINK_NAME STEM ".so"
#define SONAME LINK_NAME ".1"

/* An object of the process that may have asked for a loader. */
struct user {
    bool is_found;
    char path[GS_PATH_SIZE];
    char needed_loader[256]; /* This is empty if it links none. */
};

struct users {
    const void *caller_address;
    struct user caller;
    /* This settled which file the loader's name stands for. It is the first object that needs the
     * name, or that has it and is not this shim. */
    struct user first;
};

/* Once the dynamic linker has found us under the link's name, it knows us by that name too, and a
 * preloaded shim answers the program's dlopen of it before any RPATH is searched. */
__attribute__((constructor)) static void claim_link_name(void)
{
    GS_KEEP_ERRNO;
    gs_own_library_claim_name(LINK_NAME);
}

static void describe(struct user *user, const struct gs_loaded_object *object)
{
    user->is_found = true;
    snprintf(user->path, sizeof user->path, "%s", gs_loaded_object_path(object));
    snprintf(user->needed_loader, sizeof user->needed_loader, "%s",
             gs_loaded_object_needed(object, STEM));
}

static bool is_usual_name(const char *name)
{
    return strcmp(name, SONAME) == 0 || strcmp(name, LINK_NAME) == 0;
}

static bool find_users(const struct gs_loaded_object *object, void *context)
{
    struct users *users = context;
    if (gs_loaded_object_holds(object, (const void *)find_users))
        return false;
    if (gs_loaded_object_holds(object, users->caller_address))
        describe(&users->caller, object);
    if (!users->first.is_found && (is_usual_name(gs_loaded_object_needed(object, STEM)) ||
                                   is_usual_name(gs_loaded_object_soname(object, STEM))))
        describe(&users->first, object);
    return false;
}

/* Returns NULL for a shim, and for a library of another architecture. */
static struct gs_library *open_real_loader(const char *path)
{
    struct gs_mapped_file file;
    bool is_real = gs_mapped_file_init(&file, path, false) &&
                   !memmem(file.bytes, file.size, GS_ATTACH_NAME, strlen(GS_ATTACH_NAME));
    gs_mapped_file_finish(&file);
    return is_real ? gs_library_open(path, 0) : NULL;
}

/* Python wheels bundle a loader under a name such as libOpenCL-1a2b3c.so.1. */
static struct gs_library *open_linked_loader(const struct user *user)
{
    struct gs_library *linked =
        user->needed_loader[0] ? gs_library_open(user->needed_loader, GS_LIBRARY_IF_LOADED) : NULL;
    return linked ? open_real_loader(gs_library_path(linked)) : NULL;
}

struct gs_library *gs_shim_open_loader(const void *caller)
{
    struct users users = {.caller_address = caller};
    gs_visit_loaded_objects(find_users, &users);
    const struct user *first = &users.first;
    struct gs_library *loader = open_linked_loader(&users.caller);
    if (!loader && first->is_found)
        loader = first->needed_loader[0]
                     ? gs_library_search(first->path, first->needed_loader, open_real_loader)
                     : open_real_loader(first->path);
    /* What is left is dlopen, which may have succeeded with the link's name only thanks to us. */
    if (!loader && strcmp(basename(gs_library_path(gs_own_library())), LINK_NAME) == 0)
        loader = gs_library_search(users.caller.path, LINK_NAME, open_real_loader);
    if (!loader)
        loader = gs_library_search(users.caller.path, SONAME, open_real_loader);
    return loader ? loader : gs_library_search(users.caller.path, LINK_NAME, open_real_loader);
}
