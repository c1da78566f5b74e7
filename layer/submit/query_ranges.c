#include "layer/submit/query_ranges.h"

static int compare_starts(const void *left, const void *right)
{
    const struct gs_query_range *a = left;
    const struct gs_query_range *b = right;
    if (a->pool != b->pool)
        return (uint64_t)a->pool < (uint64_t)b->pool ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

size_t gs_query_ranges_merge(struct gs_query_range *ranges, size_t count)
{
    if (count < 2)
        return count;
    /* Chunks are lent in order, so most lists need no sorting. */
    size_t in_order = 1;
    while (in_order < count && compare_starts(&ranges[in_order - 1], &ranges[in_order]) <= 0)
        in_order++;
    if (in_order < count)
        qsort(ranges, count, sizeof *ranges, compare_starts);
    struct gs_query_range *last = ranges;
    for (const struct gs_query_range *next = ranges + 1; next < ranges + count; next++) {
        if (next->pool == last->pool && next->first <= last->end) {
            last->count = next->first + next->count - last->first;
            last->end = next->end;
        } else {
            *++last = *next;
        }
    }
    return (size_t)(last + 1 - ranges);
}

static int compare_with_holder(const void *wanted, const void *item)
{
    const struct gs_query_range *range = item;
    const struct gs_query_range *part = wanted;
    bool is_inside =
        part->pool == range->pool && part->first >= range->first && part->first < range->end;
    return is_inside ? 0 : compare_starts(part, range);
}

uint32_t gs_query_ranges_find(const struct gs_query_range *ranges, size_t count,
                              const struct gs_query_chunk *chunk)
{
    const struct gs_query_range wanted = gs_query_range_of(chunk);
    const struct gs_query_range *range =
        bsearch(&wanted, ranges, count, sizeof *ranges, compare_with_holder);
    return range->first_result + chunk->first + 1 - range->first;
}
