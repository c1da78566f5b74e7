#include "base/hash.h"

#include <endian.h>
#include <string.h>

/* Inlined, so that it can't clash with a copy in the traced program. */
#define XXH_INLINE_ALL
#include <xxhash.h>

static const char digits[] = "0123456789abcdef";

uint64_t gs_hash(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

uint64_t gs_hash_words(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = htole64(words[i]);
    return gs_hash(words, count * sizeof *words);
}

const char *gs_hash_format(uint64_t hash, char text[GS_HASH_TEXT_SIZE])
{
    for (int i = GS_HASH_TEXT_SIZE - 2; i >= 0; i--, hash >>= 4)
        text[i] = digits[hash & 0xf];
    text[GS_HASH_TEXT_SIZE - 1] = '\0';
    return text;
}

bool gs_hash_parse(const char *text, uint64_t *hash)
{
    size_t length = strspn(text, digits);
    if (length != GS_HASH_TEXT_SIZE - 1 || text[length] != '\0')
        return false;
    *hash = 0;
    for (size_t i = 0; i < length; i++)
        *hash = *hash << 4 | (uint64_t)(text[i] <= '9' ? text[i] - '0' : text[i] - 'a' + 10);
    return true;
}
