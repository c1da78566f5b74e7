/* Short forms of kernel names that are shown together, which keep what tells them apart.
 * Nothing here blocks. Any thread may call these, but a set of names is not thread-safe. */
#ifndef GPUSPAN_ANALYSIS_SHORT_NAMES_H
#define GPUSPAN_ANALYSIS_SHORT_NAMES_H

#include "base/bytes.h"

/* Gives a demangled C++ function without its return type, parameters, namespaces, casts and
 * lambdas:
 *
 *     void ns::each<4, ns::run(int)::{lambda(float)#1}, (ns::Mode)2>(float*)     each<4, run, 2>
 *
 * A name that is cut or is not C++ still gives some part of itself. `outline` must be empty, and
 * gets no terminator. */
void gs_cxx_outline(const char *name, struct gs_bytes *outline);

struct gs_short_name {
    const char *full;
    char *text; /* the caller frees it, after a failure too */
};

/* Sets each `text`, which is NULL or an earlier result, to the outline of the name, less the
 * template arguments that all instances of its template share. Where that leaves two alike, words
 * of the full names follow in brackets. False if memory ran out. */
bool gs_shorten_names(struct gs_short_name *names, size_t count);

/* For texts that will be cut at `width`: those that begin alike lose their middle, so that the
 * difference comes before the cut. False if memory ran out. */
bool gs_bring_differences_forward(struct gs_short_name *names, size_t count, size_t width);

/* The C++ kernels that one view shows. All zeros is an empty set, which owns its short names until
 * it is finished. If memory runs out, they keep their full names. */
typedef GS_ARRAY(struct gs_short_name) gs_kernel_names;

/* `full` is borrowed, and may repeat. */
void gs_kernel_names_add(gs_kernel_names *names, const char *full);
/* Call this after the last is added, and again for another `width` to cut at, or SIZE_MAX.
 * Returns false if a name was added twice, or two would look alike once cut. */
bool gs_kernel_names_shorten(gs_kernel_names *names, size_t width);
/* Returns `full` itself if it was not added. */
const char *gs_kernel_name(const gs_kernel_names *names, const char *full);
void gs_kernel_names_finish(gs_kernel_names *names);

#endif
