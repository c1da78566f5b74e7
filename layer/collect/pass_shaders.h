/* What a pass draws with, which gives it a hash and a name. docs/vulkan.md gives the bytes. */
#ifndef GPUSPAN_LAYER_COLLECT_PASS_SHADERS_H
#define GPUSPAN_LAYER_COLLECT_PASS_SHADERS_H

#include "base/bytes.h"
#include "model/named_shader.h"

/* All zeros is an empty one. */
struct gs_pass_shaders {
    const struct gs_named_shader *last;
    const char *first_name;
    bool has_other_names;
    bool has_failed;
    GS_ARRAY(uint64_t) hashes;
};

void gs_pass_shaders_clear(struct gs_pass_shaders *shaders);
void gs_pass_shaders_finish(struct gs_pass_shaders *shaders);
void gs_pass_shaders_add(struct gs_pass_shaders *shaders, const struct gs_named_shader *shader);

/* Once for each pass. False if none of its shaders has a hash, or memory ran out. */
bool gs_pass_shaders_hash(struct gs_pass_shaders *shaders, uint32_t width, uint32_t height,
                          uint64_t *hash);
/* "render pass 640x480: sky and more", not terminated. */
void gs_pass_shaders_append_name(const struct gs_pass_shaders *shaders, uint32_t width,
                                 uint32_t height, struct gs_bytes *text);

#endif
