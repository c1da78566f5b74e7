#include "layer/record/own_commands.h"

VkResult gs_device_create_pool(const struct gs_device *device, uint32_t family, VkCommandPool *pool)
{
    const VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = family,
    };
    VkResult result = device->next.CreateCommandPool(device->handle, &info, NULL, pool);
    if (result != VK_SUCCESS)
        *pool = VK_NULL_HANDLE;
    return result;
}

VkResult gs_device_allocate_commands(const struct gs_device *device, VkCommandPool pool,
                                     VkCommandBuffer *commands)
{
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
        .commandBufferCount = 1,
    };
    VkResult result = device->next.AllocateCommandBuffers(device->handle, &info, commands);
    /* The loader does this for the program's buffers, on their way out. */
    return result == VK_SUCCESS ? device->set_loader_data(device->handle, *commands) : result;
}

void gs_device_write_full_barrier(const struct gs_device *device, VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    device->next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &barrier, 0, NULL, 0,
                                    NULL);
}
