/* Short names for the C++ kernels that one view shows. The set owns them until it is finished. It
 * is not thread-safe, and never blocks. */
#ifndef GPUSPAN_CLI_COMMON_KERNEL_NAMES_H
#define GPUSPAN_CLI_COMMON_KERNEL_NAMES_H

#include "analysis/short_names.h"
#include "base/array.h"

/* All zeros is an empty set. If memory runs out, they keep their full names. */
typedef GS_ARRAY(struct gs_short_name) gs_kernel_names;

/* `full` is borrowed, and may repeat. */
void gs_kernel_names_add(gs_kernel_names *names, const char *full);
/* Call this after the last is added, and again for another `width` at which they will be cut.
 * Returns false if a name was added twice, or two would look alike once cut. */
bool gs_kernel_names_shorten(gs_kernel_names *names, size_t width);
/* Returns `full` itself if it was not added. */
const char *gs_kernel_name(const gs_kernel_names *names, const char *full);
void gs_kernel_names_finish(gs_kernel_names *names);

#endif
