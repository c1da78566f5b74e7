/* --dump-shaders for CUDA. */
#ifndef GPUSPAN_CUDA_CODE_DUMP_H
#define GPUSPAN_CUDA_CODE_DUMP_H

#include "model/options.h"

/* Writes the cubin once, with a hard link CS_HASH.cubin for each function that has none yet. */
void gs_cuda_dump_cubin(const struct gs_options *options, const void *cubin, size_t size);

#endif
