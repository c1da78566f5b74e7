/* A small set of texts in the order in which they came, such as warnings. They may quote a trace.
 * They are interned, so nothing needs freeing. It is not thread-safe, and never blocks. */
#ifndef GPUSPAN_CLI_COMMON_TEXTS_H
#define GPUSPAN_CLI_COMMON_TEXTS_H

#include <stdbool.h>
#include <stddef.h>

#define GS_MAX_TEXTS 64

/* All zeros is an empty one. */
struct gs_texts {
    const char *items[GS_MAX_TEXTS];
    size_t count;
    bool has_overflowed;
    bool failed; /* Memory ran out, so a text is missing. */
};

/* Adds the text unless it is there already, or the set is full. */
__attribute__((format(printf, 2, 3))) void gs_texts_add(struct gs_texts *texts, const char *format,
                                                        ...);
bool gs_texts_hold(const struct gs_texts *texts, const char *text);

/* Joins them in `list`, which starts empty and is cut to `size`. The macro's text lasts until the
 * end of the enclosing block. */
const char *gs_texts_join(const struct gs_texts *texts, const char *separator, char *list,
                          size_t size);
#define GS_JOINED(texts, separator, size) gs_texts_join(texts, separator, (char[size]){0}, size)

#endif
