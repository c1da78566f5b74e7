#include "model/spirv.h"

#include <stdbool.h>
#include <string.h>

/* From the SPIR-V specification, sections 2.3 and 3. */
enum {
    MAGIC = 0x07230203,
    HEADER_WORDS = 5,
    OP_SOURCE = 3,
    OP_STRING = 7,
    OP_FUNCTION = 54,
};

struct instruction {
    const uint32_t *words;
    uint32_t word_count;
    uint32_t opcode;
};

/* Debug information ends before the first function. */
static bool next_instruction(struct instruction *instruction, const uint32_t *end)
{
    instruction->words += instruction->word_count;
    if (instruction->words == end)
        return false;
    instruction->word_count = instruction->words[0] >> 16;
    instruction->opcode = instruction->words[0] & 0xffff;
    return instruction->word_count > 0 &&
           instruction->word_count <= (size_t)(end - instruction->words) &&
           instruction->opcode != OP_FUNCTION;
}

static const char *base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return *name ? name : NULL;
}

/* Compilers put other texts in OpString too: printf formats, type names, whole sources. */
static bool looks_like_file(const char *name)
{
    return name && strchr(name, '.') && !strpbrk(name, "%\n;");
}

const char *gs_spirv_source_name(const uint32_t *code, size_t size)
{
    if (size < HEADER_WORDS * sizeof *code || code[0] != MAGIC)
        return NULL;
    const uint32_t *end = code + size / sizeof *code;
    const struct instruction start = {code, HEADER_WORDS, 0};

    uint32_t file_id = 0;
    for (struct instruction at = start; !file_id && next_instruction(&at, end);)
        if (at.opcode == OP_SOURCE && at.word_count > 3)
            file_id = at.words[3];

    /* With non-semantic debug information there is no OpSource, and the file is the first string.
     */
    for (struct instruction at = start; next_instruction(&at, end);) {
        if (at.opcode != OP_STRING || at.word_count < 3 || (file_id && at.words[1] != file_id))
            continue;
        const char *text = (const char *)&at.words[2];
        if (!memchr(text, '\0', (at.word_count - 2) * sizeof *code))
            return NULL;
        return file_id || looks_like_file(text) ? base_name(text) : NULL;
    }
    return NULL;
}
