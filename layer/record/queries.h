/* Timestamp queries, lent out in chunks. Each reset or copy of queries stalls a real GPU, so chunks
 * are lent in order around a pool: what was recorded together then lies together, and one command
 * covers it. Pools are destroyed only with the device. */
#ifndef GPUSPAN_LAYER_RECORD_QUERIES_H
#define GPUSPAN_LAYER_RECORD_QUERIES_H

#include "base/array.h"
#include "base/os/thread.h"
#include "layer/entry_points.h"

/* A chunk is made of whole blocks of this many queries. */
#define GS_BLOCK_QUERIES 64
/* For each queue family: two million actions recorded or in flight. */
#define GS_MAX_QUERIES (1 << 22)

struct gs_device;
struct gs_query_pool;

/* Its first query is spare, and so is at least one after the used ones. A submit times its batch
 * with two of those, which costs no reset or copy of their own. */
struct gs_query_chunk {
    VkQueryPool handle; /* of `pool` */
    uint32_t first;
    uint32_t size;
    uint32_t used; /* after the first */
    struct gs_query_pool *pool;
    struct gs_query_chunk *next;
};

struct gs_query_arena {
    const struct gs_device *device;
    uint32_t family;
    struct gs_mutex lock;
    VkCommandPool command_pool;
    struct gs_query_pool *pools; /* the newest first */
    struct gs_query_pool *current;
    uint32_t query_count;
};

/* The queries that one recording or submission has taken. Their results are numbered from 0, in
 * the order of taking. All zeros is an empty list. */
struct gs_query_list {
    struct gs_query_chunk *first;
    struct gs_query_chunk *last;
    uint32_t room; /* in the last chunk */
    uint32_t count;
    bool is_starved; /* so that each further draw does not take the lock and ask the driver */
};

struct gs_query {
    VkQueryPool pool;
    uint32_t index;
    uint32_t result;
};

/* As vkCmdCopyQueryPoolResults writes it. */
struct gs_query_result {
    uint64_t ticks;
    uint64_t is_available;
};

void gs_query_arena_init(struct gs_query_arena *arena, const struct gs_device *device,
                         uint32_t family);
/* After every list has been released. */
void gs_query_arena_finish(struct gs_query_arena *arena);

/* Makes room for at least `count` consecutive queries. */
bool gs_query_list_grow(struct gs_query_list *list, struct gs_query_arena *arena, uint32_t count);
/* Once nothing that uses them is pending. */
void gs_query_list_release(struct gs_query_list *list, struct gs_query_arena *arena);

static inline struct gs_query gs_query_list_take_from_room(struct gs_query_list *list,
                                                           uint32_t count)
{
    struct gs_query_chunk *chunk = list->last;
    struct gs_query query = {chunk->handle, chunk->first + 1 + chunk->used, list->count};
    chunk->used += count;
    list->room -= count;
    list->count += count;
    return query;
}

/* `count` queries, consecutive in one pool. False if there are none to be had. */
static inline bool gs_query_list_take(struct gs_query_list *list, struct gs_query_arena *arena,
                                      uint32_t count, struct gs_query *query)
{
    if (list->room < count && !gs_query_list_grow(list, arena, count))
        return false;
    *query = gs_query_list_take_from_room(list, count);
    return true;
}

/* Calls `visit` with command buffers that reset the list's queries. They were recorded beforehand,
 * for a submit at which nothing can be allocated. */
void gs_query_list_visit_resets(const struct gs_query_list *list,
                                void (*visit)(void *context, VkCommandBuffer reset), void *context);

#endif
