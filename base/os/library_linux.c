#include "base/os/library.h"

#include <dlfcn.h>

void gs_pin_library_at(const void *address)
{
    GS_KEEP_ERRNO;
    Dl_info library;
    if (dladdr(address, &library) &&
        !dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}
