/* VK_EXT_shader_object: stages that are bound one by one. */
#ifndef GPUSPAN_LAYER_CODE_SHADER_OBJECT_H
#define GPUSPAN_LAYER_CODE_SHADER_OBJECT_H

#include "layer/record/command_buffer.h"

/* Makes the bound graphics shader from the bound stages. */
void gs_combine_bound_stages(struct gs_command_buffer *buffer);

void gs_shader_object_rename(struct gs_device *device, uint64_t handle, const char *kept_name);

#endif
