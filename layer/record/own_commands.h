/* Command buffers of our own, timestamps, and the barriers of --isolate. */
#ifndef GPUSPAN_LAYER_RECORD_OWN_COMMANDS_H
#define GPUSPAN_LAYER_RECORD_OWN_COMMANDS_H

#include "layer/device.h"

VkResult gs_device_create_pool(const struct gs_device *device, uint32_t family,
                               VkCommandPool *pool);
VkResult gs_device_allocate_commands(const struct gs_device *device, VkCommandPool pool,
                                     VkCommandBuffer *commands);
/* Later commands start only when all earlier ones are done. Not inside a render pass. */
void gs_device_write_full_barrier(const struct gs_device *device, VkCommandBuffer commands);

/* The timestamp after some work. If it is isolated, it also comes before any later work, which is
 * not allowed inside a render pass. */
static inline void gs_device_write_end(const struct gs_device *device, VkCommandBuffer commands,
                                       struct gs_query query, bool is_isolated)
{
    device->next.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query.pool,
                                   query.index);
    if (is_isolated)
        gs_device_write_full_barrier(device, commands);
}

/* The timestamp before some work. If it is isolated, it also comes after all earlier work. */
static inline void gs_device_write_start(const struct gs_device *device, VkCommandBuffer commands,
                                         struct gs_query query, bool is_isolated)
{
    if (is_isolated)
        gs_device_write_end(device, commands, query, true);
    else
        device->next.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, query.pool,
                                       query.index);
}

#endif
