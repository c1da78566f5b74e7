/* CUPTI's callbacks, which run on the thread that calls the driver and must call neither CUDA nor
 * CUPTI. The runtime's calls come through the driver's, with the same correlation id. */
#ifndef GPUSPAN_CUDA_CUPTI_CALLBACKS_H
#define GPUSPAN_CUDA_CUPTI_CALLBACKS_H

#include <cupti_callbacks.h>

/* A launch never blocks here. A wait for the device or a sticky error does, until its flush is
 * done. */
void CUPTIAPI gs_cupti_on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                   const void *data);
/* Enables the callbacks that we need. Call it after each new subscription. */
void gs_cupti_enable_callbacks(void);

#endif
