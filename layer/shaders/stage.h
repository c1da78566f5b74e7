/* Identifies a stage's code, which may be in a module, inline, behind a module identifier or in a
 * shader object. Any thread may call. Results are interned, so nobody frees them. */
#ifndef GPUSPAN_LAYER_SHADERS_STAGE_H
#define GPUSPAN_LAYER_SHADERS_STAGE_H

#include "layer/state/device.h"
#include "model/shader_identity.h"

/* Returns NULL if nothing can be known of the stage. It waits for the disk under --dump-shaders. */
const struct gs_stage_code *gs_pipeline_stage(const struct gs_device *device,
                                              const VkPipelineShaderStageCreateInfo *info);

/* Returns the shader that these shader objects make together, or NULL if there is no room. */
const struct gs_named_shader *gs_combine_stages(const struct gs_stage_code *const *stages,
                                                size_t count);

/* Writes a cpu.compile span. `shader` is what the call made, if it made one thing, or NULL. */
void gs_write_compile_span(const struct gs_device *device, const char *command, uint64_t start_ns,
                           uint32_t count, const struct gs_named_shader *shader);

#endif
