#include "cli/common/kernel_names.h"

#include <string.h>

#include "cli/common/terminal.h"

void gs_kernel_names_add(gs_kernel_names *names, const char *full)
{
    struct gs_short_name *name = GS_ARRAY_PUSH(names);
    if (name)
        *name = (struct gs_short_name){.full = full};
}

static int compare_full_names(const void *left, const void *right)
{
    return strcmp(((const struct gs_short_name *)left)->full,
                  ((const struct gs_short_name *)right)->full);
}

void gs_kernel_names_shorten(gs_kernel_names *names, size_t width)
{
    if (names->count == 0)
        return;
    qsort(names->items, names->count, sizeof *names->items, compare_full_names);
    size_t last = 0;
    for (size_t i = 1; i < names->count; i++)
        if (compare_full_names(&names->items[last], &names->items[i]) != 0)
            names->items[++last] = names->items[i];
    names->count = last + 1;
    if (!gs_shorten_names(names->items, names->count) ||
        (width != GS_ANY_WIDTH && !gs_bring_differences_forward(names->items, names->count, width)))
        gs_kernel_names_finish(names);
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
