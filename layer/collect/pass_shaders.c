#include "layer/collect/pass_shaders.h"

#include <stdio.h>

#include "base/hash.h"

void gs_pass_shaders_clear(struct gs_pass_shaders *shaders)
{
    *shaders = (struct gs_pass_shaders){.hashes = shaders->hashes};
    shaders->hashes.count = 0;
}

void gs_pass_shaders_finish(struct gs_pass_shaders *shaders)
{
    GS_ARRAY_FINISH(&shaders->hashes);
}

static void push(struct gs_pass_shaders *shaders, uint64_t word)
{
    uint64_t *added = GS_ARRAY_PUSH(&shaders->hashes);
    if (added)
        *added = word;
    shaders->has_failed |= !added;
}

void gs_pass_shaders_add(struct gs_pass_shaders *shaders, const struct gs_named_shader *shader)
{
    if (!shader || shader == shaders->last)
        return;
    shaders->last = shader;
    if (!shaders->first_name)
        shaders->first_name = shader->name;
    shaders->has_other_names |= shader->name && shader->name != shaders->first_name;
    if (gs_shader_of(shader))
        push(shaders, shader->shader.hash);
}

static int compare_words(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Engines sort their draws anew in each frame, so neither order nor repeats count. */
bool gs_pass_shaders_hash(struct gs_pass_shaders *shaders, uint32_t width, uint32_t height,
                          uint64_t *hash)
{
    if (shaders->hashes.count == 0)
        return false;
    uint64_t *hashes = shaders->hashes.items;
    qsort(hashes, shaders->hashes.count, sizeof *hashes, compare_words);
    size_t distinct = 1;
    for (size_t i = 1; i < shaders->hashes.count; i++)
        if (hashes[i] != hashes[distinct - 1])
            hashes[distinct++] = hashes[i];
    shaders->hashes.count = distinct;
    push(shaders, width);
    push(shaders, height);
    *hash = gs_hash_words(shaders->hashes.items, shaders->hashes.count);
    return !shaders->has_failed;
}

void gs_pass_shaders_append_name(const struct gs_pass_shaders *shaders, uint32_t width,
                                 uint32_t height, struct gs_bytes *text)
{
    char size[48];
    (void)snprintf(size, sizeof size, "render pass %ux%u", (unsigned)width, (unsigned)height);
    gs_bytes_append_text(text, size);
    if (shaders->first_name) {
        gs_bytes_append_text(text, ": ");
        gs_bytes_append_text(text, shaders->first_name);
        gs_bytes_append_text(text, shaders->has_other_names ? " and more" : "");
    }
}
