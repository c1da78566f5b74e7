#include "cli/common/kernel_names.h"

#include <string.h>

#include "cli/common/terminal.h"

void gs_kernel_names_add(gs_kernel_names *names, const char *full)
{
    (void)GS_ARRAY_APPEND(names, (struct gs_short_name){.full = full});
}

static int compare_full_names(const void *left, const void *right)
{
    return strcmp(((const struct gs_short_name *)left)->full,
                  ((const struct gs_short_name *)right)->full);
}

static int compare_short_names(const void *left, const void *right)
{
    return strcmp(((const struct gs_short_name *)left)->text,
                  ((const struct gs_short_name *)right)->text);
}

/* A text has no more columns than bytes, but for escapes. */
static bool differ_before_cut(gs_kernel_names *names, size_t width)
{
    GS_ARRAY_SORT(names, compare_short_names);
    bool differ = true;
    for (size_t i = 1; i < names->count; i++)
        differ &= strncmp(names->items[i - 1].text, names->items[i].text, width - 1) != 0;
    GS_ARRAY_SORT(names, compare_full_names);
    return differ;
}

bool gs_kernel_names_shorten(gs_kernel_names *names, size_t width)
{
    size_t added = names->count;
    if (added == 0)
        return true;
    GS_ARRAY_SORT(names, compare_full_names);
    names->count = 0;
    for (size_t i = 0; i < added; i++) {
        free(names->items[i].text);
        if (i == 0 || compare_full_names(&names->items[names->count - 1], &names->items[i]) != 0)
            names->items[names->count++] = (struct gs_short_name){.full = names->items[i].full};
    }
    bool is_cut = width != GS_ANY_WIDTH;
    if (!gs_shorten_names(names->items, names->count) ||
        (is_cut && !gs_bring_differences_forward(names->items, names->count, width)))
        gs_kernel_names_finish(names);
    return names->count == added && (!is_cut || differ_before_cut(names, width));
}

const char *gs_kernel_name(const gs_kernel_names *names, const char *full)
{
    const struct gs_short_name key = {.full = full};
    const struct gs_short_name *found =
        names->count ? bsearch(&key, names->items, names->count, sizeof key, compare_full_names)
                     : NULL;
    return found ? found->text : full;
}

void gs_kernel_names_finish(gs_kernel_names *names)
{
    GS_ARRAY_FOR_EACH (name, names)
        free(name->text);
    GS_ARRAY_FINISH(names);
}
