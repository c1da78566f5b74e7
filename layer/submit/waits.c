/* The calls in which the program waits for the GPU or the display. */
#include "layer/collect/collect.h"
#include "layer/submit/submit_call.h"
#include "layer/submit/swapchains.h"

/* The start of a wait, or 0 for one that is not recorded. */
static uint64_t begin_wait(const struct gs_device *device, bool can_block)
{
    return can_block ? gs_call_start_ns(device->trace) : 0;
}

static VkResult end_wait(struct gs_device *device, const char *name, uint64_t start_ns,
                         VkResult result)
{
    gs_write_wait_nonblocking(device->trace, name, start_ns);
    return gs_collect_check(device, result);
}

/* A call that can't block is a poll, of which a program may make millions. */
#define DEFINE_WAIT(name, can_block, parameters, arguments)                              \
    VKAPI_ATTR VkResult VKAPI_CALL gs_hook_##name(VkDevice handle, GS_UNWRAP parameters) \
    {                                                                                    \
        struct gs_device *device = gs_device_of(handle);                                 \
        uint64_t start_ns = begin_wait(device, can_block);                               \
        return end_wait(device, "vk" #name, start_ns,                                    \
                        device->next.name(handle, GS_UNWRAP arguments));                 \
    }

// clang-format off
DEFINE_WAIT(WaitForFences, timeout > 0,
            (uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout),
            (count, fences, all, timeout))
DEFINE_WAIT(WaitSemaphores, timeout > 0,
            (const VkSemaphoreWaitInfo *info, uint64_t timeout), (info, timeout))
DEFINE_WAIT(WaitSemaphoresKHR, timeout > 0,
            (const VkSemaphoreWaitInfo *info, uint64_t timeout), (info, timeout))
DEFINE_WAIT(WaitForPresentKHR, timeout > 0,
            (VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout), (swapchain, id, timeout))
DEFINE_WAIT(WaitForPresent2KHR, true, (VkSwapchainKHR swapchain, const void *info), (swapchain, info))
DEFINE_WAIT(AcquireNextImageKHR, timeout > 0,
            (VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore, VkFence fence,
             uint32_t *image),
            (swapchain, timeout, semaphore, fence, image))
DEFINE_WAIT(AcquireNextImage2KHR, info->timeout > 0,
            (const VkAcquireNextImageInfoKHR *info, uint32_t *image), (info, image))
DEFINE_WAIT(GetQueryPoolResults, flags & VK_QUERY_RESULT_WAIT_BIT,
            (VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *data,
             VkDeviceSize stride, VkQueryResultFlags flags),
            (pool, first, count, size, data, stride, flags))
DEFINE_WAIT(GetFenceStatus, false, (VkFence fence), (fence))
DEFINE_WAIT(GetSemaphoreCounterValue, false, (VkSemaphore timeline, uint64_t *value), (timeline, value))
DEFINE_WAIT(GetSemaphoreCounterValueKHR, false, (VkSemaphore timeline, uint64_t *value), (timeline, value))
// clang-format on

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct gs_device *device = gs_device_of(queue);
    uint64_t start_ns = begin_wait(device, true);
    VkResult result =
        end_wait(device, "vkQueuePresentKHR", start_ns, device->next.QueuePresentKHR(queue, info));
    if (result == VK_ERROR_DEVICE_LOST)
        return result;
    if (gs_chain_ends_frame(info->pNext))
        gs_writer->end_frame(device->trace, GS_FRAME_MARK_BOUNDARY);
    else if (gs_present_ends_frame(device, info))
        gs_writer->end_frame(device->trace, GS_FRAME_MARK_PRESENT);
    return result;
}

static VkResult end_idle_wait(struct gs_device *device, const char *name, uint64_t start_ns,
                              VkResult result)
{
    if (end_wait(device, name, start_ns, result) == VK_SUCCESS)
        gs_collect_hand_over(device);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_QueueWaitIdle(VkQueue queue)
{
    struct gs_device *device = gs_device_of(queue);
    uint64_t start_ns = begin_wait(device, true);
    return end_idle_wait(device, "vkQueueWaitIdle", start_ns, device->next.QueueWaitIdle(queue));
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_DeviceWaitIdle(VkDevice handle)
{
    struct gs_device *device = gs_device_of(handle);
    uint64_t start_ns = begin_wait(device, true);
    return end_idle_wait(device, "vkDeviceWaitIdle", start_ns, device->next.DeviceWaitIdle(handle));
}
