#include "cli/common/texts.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "cli/common/units.h"

bool gs_texts_hold(const struct gs_texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++)
        if (strcmp(texts->items[i], text) == 0)
            return true;
    return false;
}

void gs_texts_add(struct gs_texts *texts, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    const char *interned = length < 0 ? NULL : gs_intern(text, (size_t)length + 1);
    if (length >= 0)
        free(text);
    texts->failed |= !interned;
    if (!interned || gs_texts_hold(texts, interned))
        return;
    texts->has_overflowed = texts->count == GS_MAX_TEXTS;
    if (!texts->has_overflowed)
        texts->items[texts->count++] = interned;
}

const char *gs_texts_join(const struct gs_texts *texts, const char *separator, char *list,
                          size_t size)
{
    for (size_t i = 0; i < texts->count; i++)
        gs_append(list, size, "", "%s%s", i ? separator : "", texts->items[i]);
    return list;
}
