#include "layer/submit/result_memory.h"

#include <string.h>

/* Drivers limit the number of allocations, so submissions share blocks. */
#define SMALLEST_BLOCK_BYTES (256 << 10)
/* Most submissions use only the start of their page, so a block for these clears only that much. */
#define SMALL_RESULT_BYTES 1024

struct gs_result_block {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    size_t size;
    size_t used;
    size_t most_bytes; /* that one submission may have */
    atomic_uint users;
    struct gs_result_block *next;
};

/* Reading uncached memory is many times slower. */
static uint32_t choose_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed)
{
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags plain =
        needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    uint32_t chosen = UINT32_MAX;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
        if (!(allowed & 1U << i) || (flags & needed) != needed || (flags & ~plain))
            continue;
        if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
            return i;
        if (chosen == UINT32_MAX)
            chosen = i;
    }
    return chosen;
}

static void destroy_block(struct gs_result_block *block, const struct gs_device *device)
{
    device->next.DestroyBuffer(device->handle, block->buffer, NULL);
    device->next.FreeMemory(device->handle, block->memory, NULL);
    free(block);
}

static bool allocate_block(struct gs_result_block *block, const struct gs_device *device)
{
    const VkBufferCreateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = block->size,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer buffer;
    if (device->next.CreateBuffer(device->handle, &buffer_info, NULL, &buffer) != VK_SUCCESS)
        return false;
    block->buffer = buffer;

    VkMemoryRequirements needs;
    device->next.GetBufferMemoryRequirements(device->handle, buffer, &needs);
    const VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = choose_memory_type(&device->memory, needs.memoryTypeBits),
    };
    VkDeviceMemory memory;
    if (memory_info.memoryTypeIndex == UINT32_MAX ||
        device->next.AllocateMemory(device->handle, &memory_info, NULL, &memory) != VK_SUCCESS)
        return false;
    block->memory = memory;

    if (device->next.BindBufferMemory(device->handle, buffer, memory, 0) != VK_SUCCESS ||
        device->next.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &block->mapped) !=
            VK_SUCCESS)
        return false;
    size_t step = block->most_bytes == SMALL_RESULT_BYTES ? gs_page_size() : block->size;
    for (size_t offset = 0; offset < block->size; offset += step)
        memset((char *)block->mapped + offset, 0, block->most_bytes);
    return true;
}

static bool is_idle(struct gs_result_block *block)
{
    return atomic_load_explicit(&block->users, memory_order_acquire) == 0;
}

void gs_result_memory_trim(struct gs_result_memory *memory, const struct gs_device *device)
{
    memory->current = NULL;
    for (struct gs_result_block **link = &memory->blocks; *link;) {
        struct gs_result_block *block = *link;
        if (!is_idle(block)) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        memory->total_bytes -= block->size;
        destroy_block(block, device);
    }
}

static struct gs_result_block *add_block(struct gs_result_memory *memory,
                                         const struct gs_device *device, size_t least_size)
{
    size_t size = SMALLEST_BLOCK_BYTES;
    while (size < least_size)
        size *= 2;
    if (memory->total_bytes + size > GS_MAX_RESULT_BYTES)
        gs_result_memory_trim(memory, device);
    struct gs_result_block *block =
        memory->total_bytes + size <= GS_MAX_RESULT_BYTES ? calloc(1, sizeof *block) : NULL;
    if (!block)
        return NULL;
    block->size = size;
    block->most_bytes = least_size <= SMALL_RESULT_BYTES ? SMALL_RESULT_BYTES : size;
    if (!allocate_block(block, device)) {
        destroy_block(block, device);
        return NULL;
    }
    block->next = memory->blocks;
    memory->blocks = block;
    memory->total_bytes += size;
    return block;
}

static bool has_room(struct gs_result_block *block, size_t size)
{
    if (is_idle(block))
        block->used = 0;
    return size <= block->most_bytes && size <= block->size - block->used;
}

bool gs_results_take(struct gs_results *results, struct gs_result_memory *memory,
                     const struct gs_device *device, size_t count)
{
    if (count > GS_MAX_RESULT_BYTES / sizeof(struct gs_query_result))
        return false;
    size_t size = count * sizeof(struct gs_query_result);
    struct gs_result_block *block = memory->current;
    if (!block || !has_room(block, size))
        for (block = memory->blocks; block && !has_room(block, size);)
            block = block->next;
    if (!block)
        block = add_block(memory, device, size);
    if (!block)
        return false;

    memory->current = block;
    *results = (struct gs_results){
        .block = block,
        .buffer = block->buffer,
        .offset = block->used,
        .items = (struct gs_query_result *)((char *)block->mapped + block->used),
        .count = count,
    };
    /* A capture layer below us may give us a shadow copy of the memory. It fetches a page when we
     * first read it, and writes all of it back at the next submit. So no two share a page. */
    size_t page_mask = gs_page_size() - 1;
    block->used += (size + page_mask) & ~page_mask;
    atomic_fetch_add_explicit(&block->users, 1, memory_order_relaxed);
    return true;
}

void gs_results_give_back(struct gs_results *results)
{
    if (!results->block)
        return;
    /* Otherwise a later copy that never happens would pass off these results as its own. */
    memset(results->items, 0, results->count * sizeof *results->items);
    atomic_fetch_sub_explicit(&results->block->users, 1, memory_order_release);
    *results = (struct gs_results){0};
}
