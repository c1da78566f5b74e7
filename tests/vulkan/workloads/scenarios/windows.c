/* Presents to two windows, as the variable PRESENTS says, a letter at a time:
 *
 *   A, B  present that window      =  present both in one call
 *   a, b  make its swapchain, in place of any that it has      -  destroy A's swapchain
 *   r     make A's swapchain anew between an acquire and its present */
#include "tests/vulkan/workloads/scenario.h"

struct window {
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    uint32_t width;
};

/* Returns the one that it retires. */
static VkSwapchainKHR make_swapchain(struct gs_gpu *gpu, struct window *window)
{
    VkSurfaceCapabilitiesKHR limits;
    GS_VK_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, window->surface, &limits));
    const VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = window->surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = {window->width, 16},
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .oldSwapchain = window->swapchain,
    };
    GS_VK_CHECK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &window->swapchain));
    return info.oldSwapchain;
}

static uint32_t acquire(struct gs_gpu *gpu, VkSwapchainKHR swapchain)
{
    VkImage images[16];
    uint32_t index;
    VkFence fence = gs_gpu_fence(gpu);
    GS_VK_CHECK(
        vkGetSwapchainImagesKHR(gpu->device, swapchain, &(uint32_t){GS_COUNT_OF(images)}, images));
    GS_VK_CHECK(
        vkAcquireNextImageKHR(gpu->device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence, &index));
    gs_gpu_wait(gpu, fence);
    const VkImageMemoryBarrier to_present = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .image = images[index],
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    VkCommandBuffer commands = gs_commands_start(gpu, 0);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &to_present);
    gs_gpu_run(gpu, commands);
    return index;
}

static void present(struct gs_gpu *gpu, struct window *windows, uint32_t count, bool retires)
{
    VkSwapchainKHR swapchains[2];
    uint32_t images[2];
    for (uint32_t i = 0; i < count; i++) {
        swapchains[i] = windows[i].swapchain;
        images[i] = acquire(gpu, swapchains[i]);
    }
    VkSwapchainKHR retired = retires ? make_swapchain(gpu, windows) : VK_NULL_HANDLE;
    const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                   .swapchainCount = count,
                                   .pSwapchains = swapchains,
                                   .pImageIndices = images};
    VkResult result = vkQueuePresentKHR(gpu->queue, &info);
    GS_VK_CHECK(retires && result == VK_ERROR_OUT_OF_DATE_KHR ? VK_SUCCESS : result);
    GS_VK_CHECK(vkQueueWaitIdle(gpu->queue));
    vkDestroySwapchainKHR(gpu->device, retired, NULL);
}

static void two_windows(struct gs_scene *scene)
{
    struct gs_gpu *gpu = &scene->gpu;
    struct window windows[] = {{.width = 32}, {.width = 48}};
    const VkHeadlessSurfaceCreateInfoEXT headless = {
        .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    PFN_vkCreateHeadlessSurfaceEXT create_surface =
        (PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(gpu->instance,
                                                              "vkCreateHeadlessSurfaceEXT");
    for (size_t i = 0; i < GS_COUNT_OF(windows); i++)
        GS_VK_CHECK(create_surface(gpu->instance, &headless, NULL, &windows[i].surface));

    for (const char *step = getenv("PRESENTS"); step && *step; step++) {
        if (*step == 'a' || *step == 'b') {
            vkDestroySwapchainKHR(gpu->device, make_swapchain(gpu, &windows[*step - 'a']), NULL);
        } else if (*step == '-') {
            vkDestroySwapchainKHR(gpu->device, windows->swapchain, NULL);
            windows->swapchain = VK_NULL_HANDLE;
        } else {
            present(gpu, &windows[*step == 'B'], *step == '=' ? 2 : 1, *step == 'r');
        }
    }
    for (size_t i = 0; i < GS_COUNT_OF(windows); i++) {
        vkDestroySwapchainKHR(gpu->device, windows[i].swapchain, NULL);
        vkDestroySurfaceKHR(gpu->instance, windows[i].surface, NULL);
    }
}

const struct gs_scenario gs_window_scenarios[] = {
    {"two_windows", two_windows,
     .request = {.instance_extensions = {"VK_KHR_surface", "VK_EXT_headless_surface"},
                 .device_extensions = {"VK_KHR_swapchain"}},
     .needs_new_stack = true, .special = true},
    {0},
};
