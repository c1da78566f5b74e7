/* Files. */
#ifndef GPUSPAN_BASE_OS_FILE_H
#define GPUSPAN_BASE_OS_FILE_H

#include "base/os/system.h"

/* Writes all of it, and raises no SIGPIPE or SIGXFSZ in the program. Returns 0 or an errno. */
int gs_write_quietly(int descriptor, const void *data, size_t size);

#endif
