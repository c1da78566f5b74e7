/* For maps from the program's handles. An entry stays until its handle is given out again: objects
 * outlive their last release in ways that we can't see, and drivers reuse few addresses. */
#ifndef GPUSPAN_OPENCL_HANDLES_H
#define GPUSPAN_OPENCL_HANDLES_H

#include "base/map.h"

/* A NULL value, or a lack of memory, leaves the handle unknown, and gives false. */
bool gs_cl_put(struct gs_map *map, uint64_t key, const void *value);

#endif
