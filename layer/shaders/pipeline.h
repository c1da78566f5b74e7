/* Tracks which stages each pipeline is made of, its own and its libraries'. Any thread may call,
 * and nothing blocks. A pipeline is interned, as is all that it points to, so nobody frees it. */
#ifndef GPUSPAN_LAYER_SHADERS_PIPELINE_H
#define GPUSPAN_LAYER_SHADERS_PIPELINE_H

#include "layer/shaders/stage.h"

struct gs_pipeline {
    const struct gs_named_shader *shader;
    const struct gs_stage_code *const *stages;
    const uint64_t *group_keys;
    uint32_t stage_count;
    uint32_t group_count;
};

/* Returns a copy with that name, or else one from its stages. NULL means there is no room. */
const struct gs_pipeline *gs_intern_pipeline(struct gs_pipeline pipeline,
                                             const char *interned_name);

#endif
