#include "writer/history/blocks.h"

static bool take_memory(struct gs_block_pool *pool, struct gs_block *block)
{
    if (!pool->shared) {
        block->stored = malloc(sizeof *block->stored);
        return block->stored != NULL;
    }
    if (gs_block_pool_is_exhausted(pool))
        return false;
    /* A shared page takes memory from its first use on, so used blocks go first. */
    if (pool->free_count) {
        block->index = pool->returned[--pool->free_count];
        pool->returned[pool->free_count] = pool->returned[--pool->returned_count];
    } else {
        block->index = pool->touched_count++;
    }
    block->stored = &pool->shared[block->index];
    return true;
}

static void append(struct gs_packed_queue *queue, struct gs_block *block)
{
    struct gs_block *last = queue->last;
    *(last ? &last->next : &queue->first) = block;
    if (last) {
        last->stored->size = last->size;
        last->stored->next = block->index;
    }
}

static bool open_block(struct gs_packed_queue *queue)
{
    queue->is_last_open = false;
    struct gs_block *block = calloc(1, sizeof *block);
    if (!block || !take_memory(queue->pool, block)) {
        free(block);
        return false;
    }
    block->serial = ++queue->last_serial;
    append(queue, block);
    queue->last = block;
    queue->block_count++;
    queue->is_last_open = true;
    gs_packer_start(&queue->packer, block->stored->bytes);
    return true;
}

struct gs_block *gs_packed_push(struct gs_packed_queue *queue, const struct gs_event *event)
{
    while (!queue->is_last_open || !gs_packer_add(&queue->packer, event))
        if (!open_block(queue))
            return NULL;
    struct gs_block *block = queue->last;
    block->size = (uint32_t)(queue->packer.at - block->stored->bytes);
    block->event_count++;
    return block;
}

void gs_packed_unpack_first(struct gs_packed_queue *queue, struct gs_unpacker *unpacker)
{
    if (queue->first == queue->last)
        queue->is_last_open = false;
    gs_unpacker_start(unpacker, queue->first->stored->bytes, queue->first->size);
}

void gs_packed_pop(struct gs_packed_queue *queue)
{
    struct gs_block *block = queue->first;
    queue->first = block->next;
    if (!queue->first) {
        queue->last = NULL;
        queue->is_last_open = false;
    }
    queue->block_count--;
    if (queue->pool->shared)
        queue->pool->returned[queue->pool->returned_count++] = block->index;
    else
        free(block->stored);
    free(block);
}

void gs_packed_move(struct gs_packed_queue *to, struct gs_packed_queue *from)
{
    if (!from->first)
        return;
    append(to, from->first);
    to->last = from->last;
    to->block_count += from->block_count;
    to->is_last_open = from->is_last_open = false;
    from->first = from->last = NULL;
    from->block_count = 0;
}
