/* The fewest ranges that cover the queries of a batch. Each takes one reset and one copy. */
#ifndef GPUSPAN_LAYER_SUBMIT_QUERY_RANGES_H
#define GPUSPAN_LAYER_SUBMIT_QUERY_RANGES_H

#include "layer/record/queries.h"

struct gs_query_range {
    VkQueryPool pool;
    uint32_t first;
    uint32_t count;        /* up to the last query that is used */
    uint32_t end;          /* of its chunks */
    uint32_t first_result; /* among the submission's */
};

static inline struct gs_query_range gs_query_range_of(const struct gs_query_chunk *chunk)
{
    return (struct gs_query_range){chunk->handle, chunk->first, 1 + chunk->used,
                                   chunk->first + chunk->size, 0};
}

/* Sorts them, and joins those whose chunks touch. Returns how many are left. */
size_t gs_query_ranges_merge(struct gs_query_range *ranges, size_t count);

/* Where the results of the chunk's used queries start. The ranges are merged, and one of them holds
 * it. */
uint32_t gs_query_ranges_find(const struct gs_query_range *ranges, size_t count,
                              const struct gs_query_chunk *chunk);

#endif
