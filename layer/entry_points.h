/* Every device function that the layer hooks or calls, besides the actions, once. */
#ifndef GPUSPAN_LAYER_ENTRY_POINTS_H
#define GPUSPAN_LAYER_ENTRY_POINTS_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "layer/record/address_commands.h"
#include "layer/record/run_end_list.h"
#include "model/vulkan_commands.h"

/* Commands that change what may be timed, and that even a build with older headers must see. */
typedef void(VKAPI_PTR *gs_opaque_command)(VkCommandBuffer commands, const void *info);
typedef VkResult(VKAPI_PTR *gs_opaque_swapchain_wait)(VkDevice device, VkSwapchainKHR swapchain,
                                                      const void *info);
#ifndef VK_EXT_shader_object
typedef uint64_t VkShaderEXT;
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer commands, uint32_t count,
                                                 const VkShaderStageFlagBits *stages,
                                                 const VkShaderEXT *shaders);
#endif

// clang-format off
#ifdef VK_EXT_shader_object
#define GS_SHADER_OBJECT_HOOKS(X) X(CreateShadersEXT) X(DestroyShaderEXT) X(GetShaderBinaryDataEXT)
#else
#define GS_SHADER_OBJECT_HOOKS(X)
#endif

/* An instance extension's: loaders ask vkGetInstanceProcAddr for these, and call them on every
 * device, traced or not, whether or not there is anything below us to forward them to. */
#define GS_DEBUG_UTILS_HOOKS(X) \
    X(SetDebugUtilsObjectNameEXT) \
    X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(CmdInsertDebugUtilsLabelEXT) \
    X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) X(QueueInsertDebugUtilsLabelEXT)

#define GS_HOOKS(X) \
    GS_DEBUG_UTILS_HOOKS(X) GS_SHADER_OBJECT_HOOKS(X) \
    X(DestroyDevice) X(GetDeviceQueue) X(GetDeviceQueue2) \
    X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) \
    X(AllocateCommandBuffers) X(FreeCommandBuffers) X(BeginCommandBuffer) X(ResetCommandBuffer) \
    X(CmdExecuteCommands) X(CmdBindPipeline) X(CmdBindPipelineShaderGroupNV) X(CmdBindShadersEXT) \
    X(CreateRenderPass) X(CreateRenderPass2) X(CreateRenderPass2KHR) X(DestroyRenderPass) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR) \
    X(CmdNextSubpass) X(CmdNextSubpass2) X(CmdNextSubpass2KHR) \
    X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR) \
    X(CmdBeginRendering) X(CmdBeginRenderingKHR) X(CmdEndRendering) X(CmdEndRenderingKHR) \
    X(CreateShaderModule) X(DestroyShaderModule) \
    X(GetShaderModuleIdentifierEXT) X(GetShaderModuleCreateInfoIdentifierEXT) \
    X(CreateGraphicsPipelines) X(CreateComputePipelines) X(DestroyPipeline) \
    X(CreateRayTracingPipelinesKHR) X(CreateRayTracingPipelinesNV) \
    X(DeferredOperationJoinKHR) X(GetDeferredOperationResultKHR) X(DestroyDeferredOperationKHR) \
    X(DebugMarkerSetObjectNameEXT) \
    X(CmdDebugMarkerBeginEXT) X(CmdDebugMarkerEndEXT) X(CmdDebugMarkerInsertEXT) \
    X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(QueueBindSparse) X(QueuePresentKHR) \
    X(CreateSwapchainKHR) X(DestroySwapchainKHR) \
    X(QueueWaitIdle) X(DeviceWaitIdle) X(WaitForFences) X(WaitSemaphores) X(WaitSemaphoresKHR) \
    X(WaitForPresentKHR) X(AcquireNextImageKHR) X(AcquireNextImage2KHR) X(GetQueryPoolResults) \
    X(GetFenceStatus) X(GetSemaphoreCounterValue) X(GetSemaphoreCounterValueKHR)

#define GS_OPAQUE_HOOKS(X) \
    X(CmdEndRendering2KHR, gs_opaque_command) X(CmdEndRendering2EXT, gs_opaque_command) \
    X(CmdBeginPerTileExecutionQCOM, gs_opaque_command) \
    X(CmdEndPerTileExecutionQCOM, gs_opaque_command) \
    X(WaitForPresent2KHR, gs_opaque_swapchain_wait)

#define GS_CALLS(X) \
    X(GetDeviceProcAddr) X(EndCommandBuffer) \
    X(CreateQueryPool) X(DestroyQueryPool) X(CmdWriteTimestamp) \
    X(CreateFence) X(DestroyFence) X(ResetFences) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory)
// clang-format on

/* What lies below us. A member is NULL where the device lacks the function. */
struct gs_dispatch {
#define GS_SLOT(name) PFN_vk##name name;
#define GS_OPAQUE_SLOT(name, type) type name;
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `name`
#define GS_COMMAND_SLOT(name, parameters, arguments) \
    void(VKAPI_PTR * name)(VkCommandBuffer commands, GS_UNWRAP parameters);
#define GS_ACTION_SLOT(name, category, bind, size_names, sizes, ...) \
    GS_COMMAND_SLOT(name, __VA_ARGS__)
    // NOLINTEND(bugprone-macro-parentheses)
    GS_CALLS(GS_SLOT)
    GS_ACTIONS(GS_ACTION_SLOT)
    GS_RUN_ENDS(GS_COMMAND_SLOT)
    GS_HOOKS(GS_SLOT)
    GS_OPAQUE_HOOKS(GS_OPAQUE_SLOT)
};

#define GS_DECLARE_HOOK(name, ...) \
    extern __typeof__(*((struct gs_dispatch *)NULL)->name) gs_hook_##name;
#define GS_DECLARE_PLAIN_HOOK(name) GS_DECLARE_HOOK(name, )
GS_ACTIONS(GS_DECLARE_HOOK)
GS_RUN_ENDS(GS_DECLARE_HOOK)
GS_DECLARE_PLAIN_HOOK(EndCommandBuffer)
GS_HOOKS(GS_DECLARE_PLAIN_HOOK)
GS_OPAQUE_HOOKS(GS_DECLARE_HOOK)

void gs_dispatch_init(struct gs_dispatch *dispatch, VkDevice device,
                      PFN_vkGetDeviceProcAddr get_device_function, VkInstance instance,
                      PFN_vkGetInstanceProcAddr get_instance_function);

/* NULL if there is none. */
PFN_vkVoidFunction gs_find_device_hook(const char *name);
PFN_vkVoidFunction gs_find_run_end_hook(const char *name);
PFN_vkVoidFunction gs_find_debug_utils_hook(const char *name);

/* The first structure of that type in a pNext chain, or NULL. */
static inline const void *gs_find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

/* Loaders give a device, its queues and its command buffers the same first word, and an instance
 * and its physical devices likewise. */
static inline void *gs_dispatch_key(const void *dispatchable)
{
    return *(void *const *)dispatchable;
}

#endif
