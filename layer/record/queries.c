#include "layer/record/queries.h"

#include "layer/device.h"
#include "layer/record/own_commands.h"

/* Each pool is twice the size of the one before, until a program's frames fit in one. */
#define SMALLEST_POOL_BLOCKS 64
#define LARGEST_POOL_BLOCKS 16384
#define MOST_BLOCKS_AT_ONCE 64
#define SPARE_QUERIES 2
/* After a multiview pass, lavapipe 26.2 goes on writing each timestamp once for every view. */
#define POOL_PADDING 32

struct block {
    struct gs_query_chunk chunk; /* if one starts here */
    VkCommandBuffer reset;       /* if one starts here */
    bool is_lent;
};

struct gs_query_pool {
    VkQueryPool handle;
    uint32_t block_count;
    uint32_t free_count;
    uint32_t next_block; /* where the search for free ones goes on */
    uint32_t blocks_per_reset;
    struct gs_query_pool *next;
    struct block blocks[];
};

static uint32_t blocks_for(uint32_t queries)
{
    return (queries + GS_BLOCK_QUERIES - 1) / GS_BLOCK_QUERIES;
}

void gs_query_arena_init(struct gs_query_arena *arena, const struct gs_device *device,
                         uint32_t family)
{
    *arena = (struct gs_query_arena){.device = device, .family = family};
    gs_mutex_init(&arena->lock);
}

void gs_query_arena_finish(struct gs_query_arena *arena)
{
    const struct gs_device *device = arena->device;
    if (arena->command_pool)
        device->next.DestroyCommandPool(device->handle, arena->command_pool, NULL);
    while (arena->pools) {
        struct gs_query_pool *pool = arena->pools;
        arena->pools = pool->next;
        device->next.DestroyQueryPool(device->handle, pool->handle, NULL);
        free(pool);
    }
}

static struct gs_query_pool *add_pool(struct gs_query_arena *arena, uint32_t block_count)
{
    const struct gs_device *device = arena->device;
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = block_count * GS_BLOCK_QUERIES + POOL_PADDING,
    };
    if (arena->query_count + info.queryCount > GS_MAX_QUERIES)
        return NULL;
    struct gs_query_pool *pool = calloc(1, sizeof *pool + block_count * sizeof *pool->blocks);
    if (!pool ||
        device->next.CreateQueryPool(device->handle, &info, NULL, &pool->handle) != VK_SUCCESS) {
        free(pool);
        return NULL;
    }
    pool->block_count = pool->free_count = block_count;
    /* A command buffer costs some drivers tens of kilobytes. On a lone queue, a reset may also
     * cover others' queries: earlier batches have copied theirs, and later ones reset them anew. */
    bool has_lone_queue = device->families[arena->family].queue_count == 1;
    pool->blocks_per_reset = has_lone_queue ? SMALLEST_POOL_BLOCKS : 1;
    pool->next = arena->pools;
    arena->pools = pool;
    arena->query_count += info.queryCount;
    return pool;
}

/* A pool that is nearly full has only scattered blocks to give. */
static struct gs_query_pool *choose_pool(struct gs_query_arena *arena)
{
    if (!arena->pools)
        return add_pool(arena, SMALLEST_POOL_BLOCKS);
    if (arena->current->free_count > arena->current->block_count / 4)
        return arena->current;
    struct gs_query_pool *emptiest = arena->pools;
    for (struct gs_query_pool *pool = arena->pools; pool; pool = pool->next)
        if (pool->free_count > emptiest->free_count)
            emptiest = pool;
    uint32_t newest_size = arena->pools->block_count;
    if (emptiest->free_count > newest_size / 2)
        return emptiest;
    struct gs_query_pool *added =
        add_pool(arena, newest_size < LARGEST_POOL_BLOCKS ? 2 * newest_size : newest_size);
    /* A driver may refuse a large pool and still grant a small one. */
    if (!added && emptiest->free_count <= emptiest->block_count / 4)
        added = add_pool(arena, SMALLEST_POOL_BLOCKS);
    return added ? added : emptiest;
}

static bool record_reset(struct gs_query_arena *arena, struct gs_query_pool *pool, uint32_t block)
{
    const struct gs_device *device = arena->device;
    VkCommandBuffer reset;
    if ((!arena->command_pool &&
         gs_device_create_pool(device, arena->family, &arena->command_pool) != VK_SUCCESS) ||
        gs_device_allocate_commands(device, arena->command_pool, &reset) != VK_SUCCESS)
        return false;

    const VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
    };
    if (device->next.BeginCommandBuffer(reset, &begin) == VK_SUCCESS) {
        device->next.CmdResetQueryPool(reset, pool->handle, block * GS_BLOCK_QUERIES,
                                       pool->blocks_per_reset * GS_BLOCK_QUERIES);
        if (device->next.EndCommandBuffer(reset) == VK_SUCCESS) {
            pool->blocks[block].reset = reset;
            return true;
        }
    }
    device->next.FreeCommandBuffers(device->handle, arena->command_pool, 1, &reset);
    return false;
}

/* The block that has the reset of this one. */
static uint32_t reset_block_of(const struct gs_query_pool *pool, uint32_t block)
{
    return block & ~(pool->blocks_per_reset - 1);
}

/* Finds the next free blocks in a row, from `least` to `most` of them. Returns how many, or 0. */
static uint32_t find_blocks(const struct gs_query_pool *pool, uint32_t least, uint32_t most,
                            uint32_t *first)
{
    for (uint32_t tried = 0; pool->free_count >= least && tried < pool->block_count; tried++) {
        *first = (pool->next_block + tried) & (pool->block_count - 1);
        uint32_t count = 0;
        while (count < most && *first + count < pool->block_count &&
               !pool->blocks[*first + count].is_lent)
            count++;
        if (count >= least)
            return count;
    }
    return 0;
}

static struct gs_query_chunk *lend(struct gs_query_arena *arena, uint32_t least, uint32_t most)
{
    struct gs_query_pool *pool = arena->current = choose_pool(arena);
    uint32_t first = 0;
    uint32_t count = pool ? find_blocks(pool, least, most, &first) : 0;
    if (!count)
        return NULL;
    for (uint32_t block = reset_block_of(pool, first); block < first + count;
         block += pool->blocks_per_reset)
        if (!pool->blocks[block].reset && !record_reset(arena, pool, block))
            return NULL;

    for (uint32_t block = first; block < first + count; block++)
        pool->blocks[block].is_lent = true;
    pool->free_count -= count;
    pool->next_block = first + count;
    pool->blocks[first].chunk = (struct gs_query_chunk){pool->handle, first * GS_BLOCK_QUERIES,
                                                        count * GS_BLOCK_QUERIES, .pool = pool};
    return &pool->blocks[first].chunk;
}

bool gs_query_list_grow(struct gs_query_list *list, struct gs_query_arena *arena, uint32_t count)
{
    if (list->is_starved)
        return false;
    GS_KEEP_ERRNO;
    /* Queries that go unused are reset and copied too, so a list grows by only a half. */
    uint32_t least = blocks_for(count + SPARE_QUERIES);
    uint32_t most = least + list->count / 2 / GS_BLOCK_QUERIES;
    gs_mutex_lock(&arena->lock);
    struct gs_query_chunk *chunk =
        lend(arena, least, most < MOST_BLOCKS_AT_ONCE ? most : MOST_BLOCKS_AT_ONCE);
    gs_mutex_unlock(&arena->lock);
    list->is_starved = !chunk;
    if (!chunk)
        return false;

    struct gs_query_chunk *last = list->last;
    if (last && last->pool == chunk->pool && last->first + last->size == chunk->first) {
        last->size += chunk->size;
    } else {
        *(last ? &last->next : &list->first) = chunk;
        list->last = last = chunk;
    }
    list->room = last->size - last->used - SPARE_QUERIES;
    return true;
}

void gs_query_list_release(struct gs_query_list *list, struct gs_query_arena *arena)
{
    if (list->first) {
        gs_mutex_lock(&arena->lock);
        for (const struct gs_query_chunk *chunk = list->first; chunk; chunk = chunk->next) {
            struct gs_query_pool *pool = chunk->pool;
            for (uint32_t block = blocks_for(chunk->first);
                 block < blocks_for(chunk->first + chunk->size); block++)
                pool->blocks[block].is_lent = false;
            pool->free_count += blocks_for(chunk->size);
            if (pool->free_count == pool->block_count)
                pool->next_block = 0;
        }
        gs_mutex_unlock(&arena->lock);
    }
    *list = (struct gs_query_list){0};
}

void gs_query_list_visit_resets(const struct gs_query_list *list,
                                void (*visit)(void *context, VkCommandBuffer reset), void *context)
{
    for (const struct gs_query_chunk *chunk = list->first; chunk; chunk = chunk->next) {
        const struct gs_query_pool *pool = chunk->pool;
        for (uint32_t block = reset_block_of(pool, blocks_for(chunk->first));
             block < blocks_for(chunk->first + 1 + chunk->used); block += pool->blocks_per_reset)
            visit(context, pool->blocks[block].reset);
    }
}
