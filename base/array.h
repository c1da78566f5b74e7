/* A growable array of any type. All zeros is an empty one, and its owner frees it with
 * GS_ARRAY_FINISH. Growing moves the items. It is not thread-safe. */
#ifndef GPUSPAN_BASE_ARRAY_H
#define GPUSPAN_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define GS_ARRAY(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define GS_COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* Makes room for `extra` more items. If memory ran out, it gives false and changes nothing. */
#define GS_ARRAY_RESERVE(array, extra)                                         \
    ((array)->capacity - (array)->count >= (size_t)(extra) ||                  \
     gs_array_grow(&(array)->items, &(array)->capacity, (array)->count, extra, \
                   sizeof(__typeof__(*(array)->items))))

/* Adds an uninitialised last item, and gives its address, or NULL if memory ran out. */
#define GS_ARRAY_PUSH(array) (GS_ARRAY_RESERVE(array, 1) ? &(array)->items[(array)->count++] : NULL)

#define GS_ARRAY_FOR_EACH(item, array)                         \
    for (__typeof__(*(array)->items) *(item) = (array)->items; \
         (item) && (item) < (array)->items + (array)->count; (item)++)

/* Adds a last item with that value, and gives false if memory ran out. */
#define GS_ARRAY_APPEND(array, ...) \
    (GS_ARRAY_RESERVE(array, 1) &&  \
     ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

/* Inserts an item with that value, and gives its address, or NULL if memory ran out. */
#define GS_ARRAY_INSERT(array, index, ...)                                   \
    (GS_ARRAY_RESERVE(array, 1)                                              \
         ? (memmove((array)->items + (index) + 1, (array)->items + (index),  \
                    ((array)->count++ - (index)) * sizeof *(array)->items),  \
            (array)->items[index] = (__VA_ARGS__), (array)->items + (index)) \
         : NULL)

/* Removes the first `removed` items of an array that is not empty. */
#define GS_ARRAY_REMOVE_FIRST(array, removed)                                               \
    ((array)->count -= (removed), (void)memmove((array)->items, (array)->items + (removed), \
                                                (array)->count * sizeof *(array)->items))

/* Keeps the items for which the condition holds, in order. It sees each once, as `*item`. */
#define GS_ARRAY_FILTER(item, array, condition)    \
    do {                                           \
        size_t kept_ = 0;                          \
        GS_ARRAY_FOR_EACH (item, array)            \
            if (condition)                         \
                (array)->items[kept_++] = *(item); \
        (array)->count = kept_;                    \
    } while (0)

#define GS_ARRAY_SORT(array, compare)                                                          \
    ((array)->count > 1                                                                        \
         ? qsort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare) \
         : (void)0)

/* Sorts, and then offers each item to the one before it. `merge` returns whether it took it in. */
#define GS_ARRAY_SORT_AND_MERGE(array, compare, merge)                                          \
    do {                                                                                        \
        GS_ARRAY_SORT(array, compare);                                                          \
        GS_ARRAY_FILTER(next_, array, kept_ == 0 || !merge(&(array)->items[kept_ - 1], next_)); \
    } while (0)

#define GS_ARRAY_FINISH(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

#define GS_CACHE_LINE 64

/* Prefetches memory that another core had last, and that this one will soon write. */
static inline void gs_prefetch(const void *start, size_t size)
{
    for (size_t at = 0; start && at < size; at += GS_CACHE_LINE)
        __builtin_prefetch((const char *)start + at, 1);
}

bool gs_array_grow(void *items_address, size_t *capacity, size_t count, size_t extra,
                   size_t item_size);

#endif
