/* Queues of packed events, and the memory that their blocks come from.
 * The owner frees a queue by popping all its blocks. Nothing blocks, and nothing is thread-safe. */
#ifndef GPUSPAN_WRITER_HISTORY_BLOCKS_H
#define GPUSPAN_WRITER_HISTORY_BLOCKS_H

#include "model/history/shared.h"

/* All zeros is a pool that takes its blocks from the heap. */
struct gs_block_pool {
    struct gs_stored_block *shared; /* GS_SHARED_BLOCK_COUNT of them */
    uint32_t touched_count;
    /* Of the blocks that were given back, the first few are free. The last commit may name the
     * rest. */
    uint32_t returned[GS_SHARED_BLOCK_COUNT];
    uint32_t returned_count;
    uint32_t free_count;
};

/* Call it with each commit. */
static inline void gs_block_pool_release(struct gs_block_pool *pool)
{
    pool->free_count = pool->returned_count;
}

/* Returns whether it has no block to give before the next commit. */
static inline bool gs_block_pool_is_exhausted(const struct gs_block_pool *pool)
{
    return pool->touched_count == GS_SHARED_BLOCK_COUNT && !pool->free_count;
}

struct gs_block {
    struct gs_block *next;
    struct gs_stored_block *stored;
    uint32_t index; /* among the shared blocks */
    uint32_t size;
    uint64_t serial; /* from 1, in the queue that made it */
    uint64_t event_count;

    /* The queue's owner fills these in, so that it need not unpack the block to judge it. */
    uint64_t frames_end; /* one past the greatest frame */
    uint64_t last_ns;
    uint64_t last_frameless_ns;
    bool has_pairs;
};

/* Set `pool`, and the rest to zero. */
struct gs_packed_queue {
    struct gs_block_pool *pool;
    struct gs_block *first;
    struct gs_block *last;
    uint32_t block_count;
    uint64_t last_serial;
    bool is_last_open;
    struct gs_packer packer;
};

/* Copies the event, and returns the block that has it, or NULL if memory ran out. */
struct gs_block *gs_packed_push(struct gs_packed_queue *queue, const struct gs_event *event);
/* Starts on the first block, which takes no more events. */
void gs_packed_unpack_first(struct gs_packed_queue *queue, struct gs_unpacker *unpacker);
/* Frees the first block. */
void gs_packed_pop(struct gs_packed_queue *queue);
/* Moves all of `from` to the end of `to`. */
void gs_packed_move(struct gs_packed_queue *to, struct gs_packed_queue *from);

static inline struct gs_shared_queue gs_packed_describe(const struct gs_packed_queue *queue)
{
    if (!queue->first)
        return (struct gs_shared_queue){0};
    return (struct gs_shared_queue){queue->block_count, queue->first->index, queue->last->size};
}

#endif
