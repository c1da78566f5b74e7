/* Short forms of kernel names that are shown together, which keep what tells them apart.
 * These keep no state and never block, so any thread may call them. */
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

/* Sets each `text`, which must be NULL, to the outline of the name, less the template arguments
 * that all instances of its template share. Where that leaves two alike, words of the full names
 * follow in brackets. False if memory ran out. */
bool gs_shorten_names(struct gs_short_name *names, size_t count);

/* For texts that will be cut at `width`: those that begin alike lose their middle, so that the
 * difference comes before the cut. False if memory ran out. */
bool gs_bring_differences_forward(struct gs_short_name *names, size_t count, size_t width);

#endif
