/* C++ names as people write them, by the system's libstdc++. */
#ifndef GPUSPAN_CUDA_CODE_DEMANGLE_H
#define GPUSPAN_CUDA_CODE_DEMANGLE_H

/* Loads a library. May be called again. */
void gs_demangler_load(void);

/* As gs_intern_text. A name stays as it is if it is C's, if it is too much for the demangler, or if
 * that is not loaded. */
const char *gs_intern_demangled(const char *name);

#endif
