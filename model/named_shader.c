#include "model/named_shader.h"

#include <string.h>

const struct gs_named_shader *gs_intern_kernel(const char *name, const char *hash_of, uint64_t hash,
                                               uint64_t code_hash)
{
    struct gs_named_shader named;
    memset(&named, 0, sizeof named);
    named.name = name;
    if (hash_of) {
        named.shader.hash = hash;
        named.shader.hash_of = hash_of;
        named.shader.stage_mask = 1U << GS_STAGE_COMPUTE;
        named.shader.stage_hashes[GS_STAGE_COMPUTE] = code_hash;
    }
    return gs_intern(&named, sizeof named);
}
