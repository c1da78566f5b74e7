/* The CUPTI callbacks that tell cuda/code which machine code is loaded, and whose it is. */
#ifndef GPUSPAN_CUDA_CUPTI_MODULES_H
#define GPUSPAN_CUDA_CUPTI_MODULES_H

#include <cupti_callbacks.h>

#include "model/options.h"

struct gs_cupti_callback {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
};

/* These are the callbacks to enable. None is a launch. */
extern const struct gs_cupti_callback gs_cupti_module_callbacks[];
extern const size_t gs_cupti_module_callback_count;

/* Ignores callbacks that are not in the list. Any thread may call it. It calls neither CUDA nor
 * CUPTI, and blocks only to write a cubin for --dump-shaders. */
void gs_cupti_on_module_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data);

/* For --dump-shaders, writes the cubin once, with a hard link CS_HASH.cubin for each function that
 * has none yet. It blocks on the disk. */
void gs_cuda_dump_cubin(const struct gs_options *options, const void *cubin, size_t size);

#endif
