/* Where a stage's code comes from: a module, inline SPIR-V, or a module's identifier. */
#ifndef GPUSPAN_LAYER_CODE_SHADER_MODULE_H
#define GPUSPAN_LAYER_CODE_SHADER_MODULE_H

#include "layer/device.h"
#include "model/shader_identity.h"

/* Also dumps it, if that is asked for. */
struct gs_code gs_code_of_spirv(const struct gs_device *device, const void *spirv, size_t size);

/* Kept; NULL if nothing can be known of it. */
const struct gs_stage_code *gs_pipeline_stage(const struct gs_device *device,
                                              const VkPipelineShaderStageCreateInfo *info);

void gs_shader_module_rename(struct gs_device *device, uint64_t handle, const char *kept_name);

/* Posts a cpu.compile span. `shader` is what was made, if the call made one thing. */
void gs_post_compile(const struct gs_device *device, const char *command, uint64_t start_ns,
                     uint32_t count, const struct gs_named_shader *shader);

#endif
