/* Manages the mapped memory that the GPU copies a queue's query results into. One thread takes
 * results, under the queue's submit lock, and any thread may give them back. Nothing waits. */
#ifndef GPUSPAN_LAYER_SUBMIT_RESULT_MEMORY_H
#define GPUSPAN_LAYER_SUBMIT_RESULT_MEMORY_H

#include "layer/record/queries.h"

/* This allows each queue eight million actions in flight. */
#define GS_MAX_RESULT_BYTES (256 << 20)

/* A zeroed one is empty. */
struct gs_result_memory {
    struct gs_result_block *blocks;
    struct gs_result_block *current;
    size_t total_bytes;
};

/* They are all unavailable when they are taken. A zeroed one holds none. */
struct gs_results {
    struct gs_result_block *block;
    VkBuffer buffer;
    VkDeviceSize offset;
    struct gs_query_result *items;
    size_t count;
};

bool gs_results_take(struct gs_results *results, struct gs_result_memory *memory,
                     const struct gs_device *device, size_t count);
/* Call this once the GPU is done with them. */
void gs_results_give_back(struct gs_results *results);
/* Frees the blocks that hold no results, which is all of them once the queue is empty. */
void gs_result_memory_trim(struct gs_result_memory *memory, const struct gs_device *device);

#endif
