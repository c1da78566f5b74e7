/* The structures of VK_KHR_device_address_commands that hold a command's sizes. Most installed
 * headers lack them, and every build times every command. */
#ifndef GPUSPAN_LAYER_RECORD_ADDRESS_COMMANDS_H
#define GPUSPAN_LAYER_RECORD_ADDRESS_COMMANDS_H

#include <vulkan/vulkan_core.h>

/* VkDeviceAddressRangeKHR */
struct gs_address_range {
    VkDeviceAddress address;
    VkDeviceSize size;
};

/* VkDrawIndirect2InfoKHR */
struct gs_draw_indirect_info {
    VkBaseInStructure base;
    struct gs_address_range range;
    VkDeviceSize stride;
    VkFlags flags;
    uint32_t draw_count;
};

/* VkDrawIndirectCount2InfoKHR */
struct gs_draw_indirect_count_info {
    VkBaseInStructure base;
    struct gs_address_range range;
    VkDeviceSize stride;
    VkFlags flags;
    struct gs_address_range count_range;
    VkFlags count_flags;
    uint32_t max_draw_count;
};

/* VkDeviceMemoryCopyKHR */
struct gs_memory_copy {
    VkBaseInStructure base;
    struct gs_address_range from;
    VkFlags from_flags;
    struct gs_address_range to;
    VkFlags to_flags;
};

/* VkCopyDeviceMemoryInfoKHR */
struct gs_copy_memory_info {
    VkBaseInStructure base;
    uint32_t regionCount;
    const struct gs_memory_copy *pRegions;
};

/* VkCopyDeviceMemoryImageInfoKHR */
struct gs_copy_memory_image_info {
    VkBaseInStructure base;
    VkImage image;
    uint32_t regionCount;
    const void *pRegions;
};

#endif
