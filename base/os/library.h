/* Shared libraries. Any thread may call these functions. They may change errno, and they block
 * while another thread loads a library, so they are not for a hot path or for under a lock. */
#ifndef GPUSPAN_BASE_OS_LIBRARY_H
#define GPUSPAN_BASE_OS_LIBRARY_H

#include "base/os/file.h"

struct gs_library;

enum gs_library_flags {
    GS_LIBRARY_BIND_NOW = 1,
    GS_LIBRARY_IF_LOADED = 2,
    GS_LIBRARY_NEVER_UNLOAD = 4,
    GS_LIBRARY_ISOLATED = 8, /* It gets its own copy of every library, and so its own heap. */
};

/* Returns NULL on failure. The library stays loaded until it is closed. */
struct gs_library *gs_library_open(const char *name, unsigned flags);
void gs_library_close(struct gs_library *library);
/* A NULL library stands for all that the process has loaded for everyone's use. */
void *gs_library_symbol(struct gs_library *library, const char *name);
/* Returns why this thread's last call failed, or NULL, and forgets it. A traced program would take
 * our failure for its own, so call this after any that may have failed. */
const char *gs_library_take_error(void);
/* Returns the path by which it was loaded. */
const char *gs_library_path(const struct gs_library *library);

/* Returns the path of the library that holds an address, or NULL. If `symbol` is given, it gets
 * the name that is exported for exactly that address, or NULL. */
const char *gs_library_path_at(const void *address, const char **symbol);
/* Keeps the library that holds this address loaded for good. */
void gs_pin_library_at(const void *address);

#endif
