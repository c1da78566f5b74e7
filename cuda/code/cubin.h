/* Reads the machine code of the functions in a cubin, which is a 64-bit ELF file.
 * Any thread may call it. It never blocks, and keeps no pointer into the cubin. */
#ifndef GPUSPAN_CUDA_CODE_CUBIN_H
#define GPUSPAN_CUDA_CODE_CUBIN_H

#include <stdbool.h>
#include <stddef.h>

/* A section .text.NAME. Both pointers are into the cubin. */
struct gs_cubin_function {
    const char *name;
    const void *code;
    size_t size;
};

typedef void gs_cubin_visitor(void *user, const struct gs_cubin_function *function);

/* Takes any bytes, at any alignment, and visits each function. For a damaged cubin it visits none
 * and returns false. The names and code are together no longer than twice the cubin. */
bool gs_cubin_read(const void *cubin, size_t size, gs_cubin_visitor *visit, void *user);

#endif
