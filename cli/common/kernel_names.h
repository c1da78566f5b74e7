/* Short names for the C++ kernels that one view shows. */
#ifndef GPUSPAN_CLI_COMMON_KERNEL_NAMES_H
#define GPUSPAN_CLI_COMMON_KERNEL_NAMES_H

#include "analysis/short_names.h"
#include "base/array.h"

/* All zeros is an empty set. If memory runs out, they keep their full names. */
typedef GS_ARRAY(struct gs_short_name) gs_kernel_names;

/* `full` is borrowed, and may repeat. */
void gs_kernel_names_add(gs_kernel_names *names, const char *full);
/* After the last, and readies them to be cut at `width`. */
void gs_kernel_names_shorten(gs_kernel_names *names, size_t width);
/* `full` itself, if it was not added. */
const char *gs_kernel_name(const gs_kernel_names *names, const char *full);
void gs_kernel_names_finish(gs_kernel_names *names);

#endif
