#include <gpuspan.h>

#include "tests/vulkan/workloads/gpu/pipeline.h"
#include "tests/vulkan/workloads/scenario.h"
#include "tests/zones/work/program.h"

static struct gs_gpu gpu;
static VkPipeline pipeline;

static void start_with(const struct gs_gpu_request *request)
{
    gs_gpu_init(&gpu, request);
    pipeline = gs_gpu_compute(&gpu, "work.comp");
}

void gs_backend_start(void)
{
    start_with(&(struct gs_gpu_request){0});
}

static VkCommandBuffer record_dispatch(void)
{
    GPUSPAN_ZONE("record");
    VkCommandBuffer commands = gs_commands_start(&gpu, 0);
    gs_commands_bind_compute(&gpu, commands, pipeline, (struct gs_work_size){.rounds = 1});
    vkCmdDispatch(commands, 1, 1, 1);
    gs_commands_barrier(commands);
    gs_commands_end(commands);
    return commands;
}

void gs_backend_submit(void)
{
    gs_gpu_submit(&gpu, (VkCommandBuffer[]){record_dispatch()}, 1, VK_NULL_HANDLE);
}

void gs_backend_wait(void)
{
    GS_VK_CHECK(vkQueueWaitIdle(gpu.queue));
}

/* The simulated driver must be told to hang at this submit. */
void gs_backend_fail(void)
{
    gs_backend_submit();
    if (vkQueueWaitIdle(gpu.queue) != VK_ERROR_DEVICE_LOST)
        gs_gpu_fail("vkQueueWaitIdle", "the device was not lost");
}

void gs_backend_finish(void)
{
    gs_gpu_finish(&gpu);
}

static void every_kind(void)
{
    gs_gpu_init(&gpu, &(struct gs_gpu_request){.instance_extensions = {"VK_EXT_debug_utils"}});
    struct gs_target target;
    gs_target_init(&target, &gpu, 0);
    pipeline = gs_gpu_graphics(&gpu, &target, "flat.frag");

    VkCommandBuffer commands = gs_commands_start(&gpu, 0);
    const VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                        .pLabelName = "label"};
    GS_VK(&gpu, vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
    gs_target_begin_pass(&target, commands, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
    GS_VK(&gpu, vkCmdEndDebugUtilsLabelEXT)(commands);
    {
        GPUSPAN_ZONE("launch");
        gs_gpu_run(&gpu, commands);
    }
    gs_backend_finish();
}

static VkSwapchainKHR create_swapchain(VkSurfaceKHR surface)
{
    VkSurfaceCapabilitiesKHR limits;
    GS_VK_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu.physical, surface, &limits));
    const VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = {16, 16},
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = limits.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
    };
    VkSwapchainKHR swapchain;
    GS_VK_CHECK(vkCreateSwapchainKHR(gpu.device, &info, NULL, &swapchain));
    return swapchain;
}

static void submit_and_present(VkSwapchainKHR swapchain)
{
    gs_backend_submit();
    VkFence fence = gs_gpu_fence(&gpu);
    uint32_t image;
    GS_VK_CHECK(
        vkAcquireNextImageKHR(gpu.device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence, &image));
    gs_gpu_wait(&gpu, fence);
    const VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                                   .pSwapchains = &swapchain, .pImageIndices = &image};
    GS_VK_CHECK(vkQueuePresentKHR(gpu.queue, &info));
}

/* Two presents before the first mark, and two after each. */
static void presents(void)
{
    start_with(&(struct gs_gpu_request){
        .instance_extensions = {"VK_KHR_surface", "VK_EXT_headless_surface"},
        .device_extensions = {"VK_KHR_swapchain"}});
    const VkHeadlessSurfaceCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSurfaceKHR surface;
    PFN_vkVoidFunction create = vkGetInstanceProcAddr(gpu.instance, "vkCreateHeadlessSurfaceEXT");
    GS_VK_CHECK(((PFN_vkCreateHeadlessSurfaceEXT)create)(gpu.instance, &info, NULL, &surface));
    VkSwapchainKHR swapchain = create_swapchain(surface);
    for (int i = 0; i < 3; i++) {
        submit_and_present(swapchain);
        submit_and_present(swapchain);
        gpuspan_mark_frame(GPUSPAN_MAIN);
    }
    gs_backend_wait();
    vkDestroySwapchainKHR(gpu.device, swapchain, NULL);
    vkDestroySurfaceKHR(gpu.instance, surface, NULL);
    gs_backend_finish();
}

#ifdef VK_EXT_frame_boundary
/* Two calls of two batches that each claim to end a frame, with a mark between the calls. */
static void boundaries(void)
{
    const VkPhysicalDeviceFrameBoundaryFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT, .frameBoundary = VK_TRUE};
    start_with(&(struct gs_gpu_request){.api_version = VK_API_VERSION_1_3,
                                        .layer = GS_EXTRAS_LAYER,
                                        .device_extensions = {"VK_EXT_frame_boundary"},
                                        .device_chain = &features});
    const VkFrameBoundaryEXT end = {VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT,
                                    .flags = VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT};
    for (int call = 0; call < 2; call++) {
        const VkCommandBuffer commands[] = {record_dispatch(), record_dispatch()};
        const VkSubmitInfo batches[] = {
            {VK_STRUCTURE_TYPE_SUBMIT_INFO, &end, .commandBufferCount = 1, &commands[0]},
            {VK_STRUCTURE_TYPE_SUBMIT_INFO, &end, .commandBufferCount = 1, &commands[1]},
        };
        GS_VK_CHECK(vkQueueSubmit(gpu.queue, 2, batches, VK_NULL_HANDLE));
        gpuspan_mark_frame(GPUSPAN_MAIN);
    }
    gs_backend_submit();
    gs_backend_finish();
}
#endif

const struct gs_zoned_scenario gs_backend_scenarios[] = {
    {"every_kind", every_kind},
    {"presents", presents},
#ifdef VK_EXT_frame_boundary
    {"boundaries", boundaries},
#endif
    {NULL, NULL},
};
