#include "base/array.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

bool gs_array_grow(void *items_address, size_t *capacity, size_t count, size_t extra,
                   size_t item_size)
{
    if (extra > SIZE_MAX / 2 - count)
        return false;
    size_t wanted = *capacity ? *capacity * 2 : 4;
    if (wanted < count + extra)
        wanted = count + extra;

    void *items;
    memcpy(&items, items_address, sizeof items);
    int saved_errno = errno;
    items = reallocarray(items, wanted, item_size);
    errno = saved_errno;
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}
