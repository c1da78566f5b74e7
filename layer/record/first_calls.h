/* Which call of a shader is its first on a device: the one in which a driver may compile it. Calls
 * outside the window count too, so this is settled when work is submitted. */
#ifndef GPUSPAN_LAYER_RECORD_FIRST_CALLS_H
#define GPUSPAN_LAYER_RECORD_FIRST_CALLS_H

#include "layer/record/recording.h"

/* Whether it has been submitted. Takes no lock. */
bool gs_shader_has_run(const struct gs_device *device, const struct gs_named_shader *shader);
/* Notes that those of the recording's shaders that have not run do so in this batch. */
void gs_first_calls_claim(struct gs_recording *recording, uint64_t submit);
/* True for the first call that asks with the batch that claimed the shader. */
bool gs_first_call_take(struct gs_device *device, const struct gs_named_shader *shader,
                        uint64_t submit);

#endif
