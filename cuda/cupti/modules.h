/* The CUPTI callbacks that tell cuda/code which machine code is loaded, and whose it is. */
#ifndef GPUSPAN_CUDA_CUPTI_MODULES_H
#define GPUSPAN_CUDA_CUPTI_MODULES_H

#include <cupti_callbacks.h>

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

#endif
