/* A demangled C++ function without its return type, parameters, namespaces, casts and lambdas:
 *
 *     void ns::each<4, ns::run(int)::{lambda(float)#1}, (ns::Mode)2>(float*)     each<4, run, 2>
 */
#ifndef GPUSPAN_ANALYSIS_CXX_OUTLINE_H
#define GPUSPAN_ANALYSIS_CXX_OUTLINE_H

#include "base/bytes.h"

bool gs_api_has_cxx_names(const char *api); /* which may be NULL */

/* Takes any text; one that is cut or is no C++ still gives some part of itself. `outline` must be
 * empty, and gets no terminator. */
void gs_cxx_outline(const char *name, struct gs_bytes *outline);

#endif
