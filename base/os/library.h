/* Shared libraries. */
#ifndef GPUSPAN_BASE_OS_LIBRARY_H
#define GPUSPAN_BASE_OS_LIBRARY_H

#include "base/os/system.h"

/* Keeps the library that holds this address loaded for good. */
void gs_pin_library_at(const void *address);

#endif
