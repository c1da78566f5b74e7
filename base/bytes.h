/* A byte buffer that remembers running out of memory, so that a writer checks once, at the end.
 * All zeros is an empty one, and its owner frees it with gs_bytes_finish. It is not thread-safe. */
#ifndef GPUSPAN_BASE_BYTES_H
#define GPUSPAN_BASE_BYTES_H

#include <stdint.h>
#include <string.h>

#include "base/array.h"

struct gs_bytes {
    uint8_t *items;
    size_t count;
    size_t capacity;
    bool failed;
};

static inline bool gs_bytes_reserve(struct gs_bytes *bytes, size_t extra)
{
    if (GS_ARRAY_RESERVE(bytes, extra))
        return true;
    bytes->failed = true;
    return false;
}

static inline void gs_bytes_append(struct gs_bytes *bytes, const void *data, size_t size)
{
    if (size == 0 || !gs_bytes_reserve(bytes, size))
        return;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

/* The terminator is left out. */
static inline void gs_bytes_append_text(struct gs_bytes *bytes, const char *text)
{
    gs_bytes_append(bytes, text, strlen(text));
}

/* Drops all after the first `count` bytes, and forgets a failure. */
static inline void gs_bytes_rewind(struct gs_bytes *bytes, size_t count)
{
    bytes->count = count;
    bytes->failed = false;
}

static inline void gs_bytes_finish(struct gs_bytes *bytes)
{
    free(bytes->items);
    *bytes = (struct gs_bytes){0};
}

#endif
