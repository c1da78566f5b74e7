/* A shader with its name. Each is interned, so nobody frees it and any thread may keep a pointer.
 */
#ifndef GPUSPAN_MODEL_NAMED_SHADER_H
#define GPUSPAN_MODEL_NAMED_SHADER_H

#include "base/intern.h"
#include "model/event.h"

struct gs_named_shader {
    const char *name;        /* may be NULL */
    struct gs_shader shader; /* hash_of is NULL where the code could not be had */
};

static inline const struct gs_shader *gs_shader_of(const struct gs_named_shader *named)
{
    return named && named->shader.hash_of ? &named->shader : NULL;
}

static inline const char *gs_shader_name_or(const struct gs_named_shader *named,
                                            const char *otherwise)
{
    return named && named->name ? named->name : otherwise;
}

/* Makes a shader whose only stage is compute, or only a name if `hash_of` is NULL. Both texts must
 * be static or interned. Returns NULL if there is no room. */
const struct gs_named_shader *gs_intern_kernel(const char *name, const char *hash_of, uint64_t hash,
                                               uint64_t code_hash);

#endif
