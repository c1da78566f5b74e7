#include "cli/common/texts.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    texts->failed |= length < 0;
    if (length < 0)
        return;
    bool is_new = !gs_texts_hold(texts, text);
    texts->has_overflowed |= is_new && texts->count == GS_MAX_TEXTS;
    if (is_new && !texts->has_overflowed)
        texts->items[texts->count++] = text;
    else
        free(text);
}

const char *gs_texts_join(const struct gs_texts *texts, const char *separator, char *list,
                          size_t size)
{
    for (size_t i = 0; i < texts->count; i++)
        gs_append(list, size, "", "%s%s", i ? separator : "", texts->items[i]);
    return list;
}

void gs_texts_finish(struct gs_texts *texts)
{
    while (texts->count > 0)
        free(texts->items[--texts->count]);
}
