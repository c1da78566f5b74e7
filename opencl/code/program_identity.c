#include "opencl/code/program_identity.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

static uint64_t hash_text(const char *text)
{
    return text ? gs_hash(text, strlen(text)) : gs_hash("", 0);
}

static size_t size_of(const struct gs_cl_program *program)
{
    return sizeof *program + (size_t)program->constant_count * sizeof *program->constants;
}

/* With room for one more constant. */
static struct gs_cl_program *draft_of(const struct gs_cl_program *program)
{
    struct gs_cl_program *draft =
        program ? malloc(size_of(program) + sizeof *program->constants) : NULL;
    return draft ? memcpy(draft, program, size_of(program)) : NULL;
}

static const struct gs_cl_program *keep_draft(struct gs_cl_program *draft)
{
    const struct gs_cl_program *kept = gs_intern(draft, size_of(draft));
    free(draft);
    return kept;
}

const struct gs_cl_program *gs_cl_program_of_code(enum gs_cl_code_kind kind, uint64_t code_hash)
{
    const struct gs_cl_program program = {.code_hash = code_hash, .kind = kind};
    return gs_intern(&program, sizeof program);
}

const struct gs_cl_program *gs_cl_program_with_constant(const struct gs_cl_program *program,
                                                        uint32_t id, const void *value, size_t size)
{
    struct gs_cl_program *draft = draft_of(program);
    if (!draft)
        return NULL;
    struct gs_cl_constant *at = draft->constants;
    struct gs_cl_constant *end = at + draft->constant_count;
    while (at < end && at->id < id)
        at++;
    if (at == end || at->id != id) {
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        draft->constant_count++;
    }
    *at = (struct gs_cl_constant){id, gs_hash(value, size)};
    return keep_draft(draft);
}

static bool set_recipe(struct gs_cl_program *program, const char *options,
                       const struct gs_cl_input *inputs, size_t input_count)
{
    uint64_t *words =
        calloc(1 + 2 * ((size_t)program->constant_count + input_count), sizeof *words);
    if (!words)
        return false;
    size_t count = 0;
    words[count++] = hash_text(options);
    for (size_t i = 0; i < program->constant_count; i++) {
        words[count++] = program->constants[i].id;
        words[count++] = program->constants[i].value_hash;
    }
    size_t known = 0;
    for (; known < input_count && inputs[known].program; known++) {
        words[count++] = inputs[known].program->code_hash;
        words[count++] =
            inputs[known].name ? hash_text(inputs[known].name) : inputs[known].program->recipe;
    }
    program->recipe = gs_hash_words(words, count);
    free(words);
    return known == input_count;
}

const struct gs_cl_program *gs_cl_program_built(const struct gs_cl_program *program,
                                                const char *options,
                                                const struct gs_cl_input *headers, size_t count)
{
    if (program && program->is_settled)
        return program;
    struct gs_cl_program *draft = draft_of(program);
    if (draft && set_recipe(draft, options, headers, count))
        return keep_draft(draft);
    free(draft);
    return NULL;
}

const struct gs_cl_program *gs_cl_program_linked(const char *options,
                                                 const struct gs_cl_input *inputs, size_t count)
{
    struct gs_cl_program linked = {.kind = GS_CL_SOURCE};
    uint64_t *hashes =
        count && set_recipe(&linked, options, inputs, count) ? calloc(count, sizeof *hashes) : NULL;
    if (!hashes)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = inputs[i].program->code_hash;
        linked.kind = inputs[i].program->kind > linked.kind ? inputs[i].program->kind : linked.kind;
    }
    linked.code_hash = count == 1 ? hashes[0] : gs_hash_words(hashes, count);
    free(hashes);
    return gs_intern(&linked, sizeof linked);
}

const struct gs_cl_program *gs_cl_program_settled(const struct gs_cl_program *program)
{
    struct gs_cl_program *draft = draft_of(program);
    if (!draft)
        return NULL;
    draft->is_settled = true;
    return keep_draft(draft);
}

const struct gs_named_shader *gs_cl_kernel_identity(const struct gs_cl_program *program,
                                                    const char *name)
{
    static const char *const kind_names[] = {"source", "il", "built-in", "binary"};
    if (!program)
        return gs_intern_kernel(gs_intern_text(name), NULL, 0, 0);
    uint64_t code_hash =
        program->kind == GS_CL_BUILT_IN && name ? hash_text(name) : program->code_hash;
    uint64_t hash = gs_hash_words((uint64_t[]){code_hash, program->recipe, hash_text(name)}, 3);
    return gs_intern_kernel(gs_intern_text(name), kind_names[program->kind], hash, code_hash);
}
