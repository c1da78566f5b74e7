#include "base/os/library.h"

#include <dlfcn.h>
#include <link.h>

struct gs_library *gs_library_open(const char *name, unsigned flags)
{
    int mode = (flags & GS_LIBRARY_BIND_NOW ? RTLD_NOW : RTLD_LAZY) |
               (flags & GS_LIBRARY_IF_LOADED ? RTLD_NOLOAD : 0) |
               (flags & GS_LIBRARY_NEVER_UNLOAD ? RTLD_NODELETE : 0);
    return flags & GS_LIBRARY_ISOLATED ? dlmopen(LM_ID_NEWLM, name, mode) : dlopen(name, mode);
}

void gs_library_close(struct gs_library *library)
{
    dlclose(library);
}

void *gs_library_symbol(struct gs_library *library, const char *name)
{
    return dlsym(library ? (void *)library : RTLD_DEFAULT, name);
}

const char *gs_library_take_error(void)
{
    return dlerror();
}

const char *gs_library_path(const struct gs_library *library)
{
    /* To glibc, a handle is a link map. */
    return ((const struct link_map *)library)->l_name;
}

const char *gs_library_path_at(const void *address, const char **symbol)
{
    Dl_info info = {0};
    bool is_found = dladdr(address, &info);
    if (symbol)
        *symbol = is_found && info.dli_saddr == address ? info.dli_sname : NULL;
    return is_found ? info.dli_fname : NULL;
}

void gs_pin_library_at(const void *address)
{
    GS_KEEP_ERRNO;
    const char *path = gs_library_path_at(address, NULL);
    if (path && !gs_library_open(path, GS_LIBRARY_IF_LOADED | GS_LIBRARY_NEVER_UNLOAD))
        dlerror();
}
