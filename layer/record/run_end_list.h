/* Commands that are not timed, and that may take GPU time. Under --detail shader each ends a run,
 * so that its time goes to no shader. At any other detail they are not hooked.
 *
 *   X(name, (parameters), (arguments)) */
#ifndef GPUSPAN_LAYER_RECORD_RUN_END_LIST_H
#define GPUSPAN_LAYER_RECORD_RUN_END_LIST_H

// clang-format off
#define GS_BARRIER_PARAMETERS uint32_t memory_count, const void *memory, uint32_t buffer_count, \
    const void *buffers, uint32_t image_count, const void *images
#define GS_BARRIER_ARGUMENTS memory_count, memory, buffer_count, buffers, image_count, images
#define GS_WITH_KHR(X, name, ...) X(name, __VA_ARGS__) X(name##KHR, __VA_ARGS__)
#define GS_WRITE_PROPERTIES(X, name) X(name, \
    (uint32_t count, const void *objects, VkQueryType type, VkQueryPool pool, uint32_t first), \
    (count, objects, type, pool, first))

#define GS_RUN_ENDS(X) \
    X(CmdPipelineBarrier, \
        (VkPipelineStageFlags from, VkPipelineStageFlags to, VkFlags flags, GS_BARRIER_PARAMETERS), \
        (from, to, flags, GS_BARRIER_ARGUMENTS)) \
    X(CmdWaitEvents, \
        (uint32_t count, const VkEvent *events, VkPipelineStageFlags from, VkPipelineStageFlags to, \
         GS_BARRIER_PARAMETERS), \
        (count, events, from, to, GS_BARRIER_ARGUMENTS)) \
    GS_WITH_KHR(X, CmdPipelineBarrier2, (const void *info), (info)) \
    GS_WITH_KHR(X, CmdSetEvent2, (VkEvent event, const void *info), (event, info)) \
    GS_WITH_KHR(X, CmdWaitEvents2, (uint32_t count, const VkEvent *events, const void *infos), \
        (count, events, infos)) \
    X(CmdResetQueryPool, (VkQueryPool pool, uint32_t first, uint32_t count), (pool, first, count)) \
    X(CmdCopyQueryPoolResults, \
        (VkQueryPool pool, uint32_t first, uint32_t count, VkBuffer to, VkDeviceSize offset, \
         VkDeviceSize stride, VkQueryResultFlags flags), \
        (pool, first, count, to, offset, stride, flags)) \
    X(CmdCopyQueryPoolResultsToMemoryKHR, \
        (VkQueryPool pool, uint32_t first, uint32_t count, const void *to, VkFlags to_flags, \
         VkQueryResultFlags flags), \
        (pool, first, count, to, to_flags, flags)) \
    GS_WRITE_PROPERTIES(X, CmdWriteAccelerationStructuresPropertiesKHR) \
    GS_WRITE_PROPERTIES(X, CmdWriteAccelerationStructuresPropertiesNV) \
    GS_WRITE_PROPERTIES(X, CmdWriteMicromapsPropertiesEXT) \
    X(CmdBeginCustomResolveEXT, (const void *info), (info))
// clang-format on

#endif
