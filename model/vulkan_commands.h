/* Every Vulkan command that is timed, once. The layer's hooks and dispatch table come from here,
 * and so do the names that `replay` looks for in a capture, which needs no Vulkan header.
 *
 *   X(name, category, bind point, (size names), (size values), (parameters), (arguments))
 *
 * Category, bind point and sizes are expressions over the parameters. Types that older headers lack
 * are spelled as what they are underneath, so that every build times every command. An alias has a
 * row of its own: it is forwarded, and reported, under the name that the program called. */
#ifndef GPUSPAN_MODEL_VULKAN_COMMANDS_H
#define GPUSPAN_MODEL_VULKAN_COMMANDS_H

/* When more labels than this are open on a queue, the outermost is closed. */
#define GS_MAX_OPEN_LABELS 64

// clang-format off
#define GS_DRAW(X, name, ...) X(name, GS_CATEGORY_GPU_DRAW, GS_BIND_GRAPHICS, __VA_ARGS__)
#define GS_DISPATCH(X, name, bind, ...) X(name, GS_CATEGORY_GPU_DISPATCH, GS_BIND_##bind, __VA_ARGS__)
#define GS_COPY(X, name, ...) X(name, GS_CATEGORY_GPU_COPY, GS_BIND_NONE, __VA_ARGS__)
#define GS_COPY_WITH_KHR(X, name, ...) GS_COPY(X, name, __VA_ARGS__) GS_COPY(X, name##KHR, __VA_ARGS__)

#define GS_NO_SIZES (NULL), (GS_NONE)
#define GS_GROUP_SIZES ("groups_x", "groups_y", "groups_z"), (x, y, z)
#define GS_GROUPS GS_GROUP_SIZES, (uint32_t x, uint32_t y, uint32_t z), (x, y, z)
#define GS_BASE_GROUPS GS_GROUP_SIZES, \
    (uint32_t base_x, uint32_t base_y, uint32_t base_z, uint32_t x, uint32_t y, uint32_t z), \
    (base_x, base_y, base_z, x, y, z)
#define GS_RAY_SIZES ("width", "height", "depth"), (x, y, z)
#define GS_FROM_INFO GS_NO_SIZES, (const void *info), (info)
#define GS_FROM_BUFFER GS_NO_SIZES, (VkBuffer buffer, VkDeviceSize offset), (buffer, offset)
#define GS_INDIRECT ("draws"), (count), \
    (VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride), \
    (buffer, offset, count, stride)
#define GS_INDIRECT_COUNT ("max_draws"), (most), \
    (VkBuffer buffer, VkDeviceSize offset, VkBuffer counter, VkDeviceSize counter_offset, \
     uint32_t most, uint32_t stride), \
    (buffer, offset, counter, counter_offset, most, stride)
#define GS_INDIRECT_2 ("draws"), (info->draw_count), (const struct gs_draw_indirect_info *info), (info)
#define GS_INDIRECT_COUNT_2 ("max_draws"), (info->max_draw_count), \
    (const struct gs_draw_indirect_count_info *info), (info)
#define GS_RAY_TABLES const void *generate, const void *miss, const void *hit, const void *call
#define GS_GRAPH(last_type) GS_NO_SIZES, \
    (VkDeviceAddress scratch, VkDeviceSize scratch_size, last_type counts), \
    (scratch, scratch_size, counts)
#define GS_REGIONS_IN(type) ("regions"), (info->regionCount), (const type *info), (info)
#define GS_IMAGE_TO_IMAGE ("regions"), (count), \
    (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout, \
     uint32_t count, const void *regions), \
    (from, from_layout, to, to_layout, count, regions)
#define GS_CLEAR_IMAGE ("regions"), (count), \
    (VkImage image, VkImageLayout layout, const void *value, uint32_t count, const void *ranges), \
    (image, layout, value, count, ranges)
#define GS_BUFFER_REGIONS_2 ("bytes"), \
    (GS_SUM(info->pRegions, info->regionCount, size)), (const VkCopyBufferInfo2 *info), (info)
#define GS_REGION_LIST ("regions"), (count), (uint32_t count, const void *list), (count, list)
#define GS_BUILDS ("builds"), (count), (uint32_t count, const void *infos), (count, infos)

#define GS_DRAW_ACTIONS(X) \
    GS_DRAW(X, CmdDraw, ("vertices", "instances"), (vertices, instances), \
        (uint32_t vertices, uint32_t instances, uint32_t first, uint32_t first_instance), \
        (vertices, instances, first, first_instance)) \
    GS_DRAW(X, CmdDrawIndexed, ("indices", "instances"), (indices, instances), \
        (uint32_t indices, uint32_t instances, uint32_t first, int32_t offset, \
         uint32_t first_instance), \
        (indices, instances, first, offset, first_instance)) \
    GS_DRAW(X, CmdDrawMultiEXT, ("vertices", "instances", "draws"), \
        (GS_STRIDED_SUM(draws, count, stride, vertexCount), instances, count), \
        (uint32_t count, const VkMultiDrawInfoEXT *draws, uint32_t instances, \
         uint32_t first_instance, uint32_t stride), \
        (count, draws, instances, first_instance, stride)) \
    GS_DRAW(X, CmdDrawMultiIndexedEXT, ("indices", "instances", "draws"), \
        (GS_STRIDED_SUM(draws, count, stride, indexCount), instances, count), \
        (uint32_t count, const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances, \
         uint32_t first_instance, uint32_t stride, const int32_t *offset), \
        (count, draws, instances, first_instance, stride, offset)) \
    GS_DRAW(X, CmdDrawIndirect, GS_INDIRECT) \
    GS_DRAW(X, CmdDrawIndexedIndirect, GS_INDIRECT) \
    GS_DRAW(X, CmdDrawIndirectCount, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawIndirectCountKHR, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawIndirectCountAMD, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawIndexedIndirectCount, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawIndexedIndirectCountKHR, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawIndexedIndirectCountAMD, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawIndirectByteCountEXT, ("instances"), (instances), \
        (uint32_t instances, uint32_t first, VkBuffer counter, VkDeviceSize buffer_offset, \
         uint32_t counter_offset, uint32_t stride), \
        (instances, first, counter, buffer_offset, counter_offset, stride)) \
    GS_DRAW(X, CmdDrawIndirect2KHR, GS_INDIRECT_2) \
    GS_DRAW(X, CmdDrawIndexedIndirect2KHR, GS_INDIRECT_2) \
    GS_DRAW(X, CmdDrawIndirectCount2KHR, GS_INDIRECT_COUNT_2) \
    GS_DRAW(X, CmdDrawIndexedIndirectCount2KHR, GS_INDIRECT_COUNT_2) \
    GS_DRAW(X, CmdDrawIndirectByteCount2EXT, ("instances"), (instances), \
        (uint32_t instances, uint32_t first, const void *counter, uint32_t counter_offset, \
         uint32_t stride), \
        (instances, first, counter, counter_offset, stride)) \
    GS_DRAW(X, CmdDrawMeshTasksIndirect2EXT, GS_INDIRECT_2) \
    GS_DRAW(X, CmdDrawMeshTasksIndirectCount2EXT, GS_INDIRECT_COUNT_2) \
    GS_DRAW(X, CmdDrawMeshTasksEXT, GS_GROUPS) \
    GS_DRAW(X, CmdDrawMeshTasksIndirectEXT, GS_INDIRECT) \
    GS_DRAW(X, CmdDrawMeshTasksIndirectCountEXT, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawMeshTasksNV, ("groups_x"), (x), (uint32_t x, uint32_t first), (x, first)) \
    GS_DRAW(X, CmdDrawMeshTasksIndirectNV, GS_INDIRECT) \
    GS_DRAW(X, CmdDrawMeshTasksIndirectCountNV, GS_INDIRECT_COUNT) \
    GS_DRAW(X, CmdDrawClusterHUAWEI, GS_GROUPS) \
    GS_DRAW(X, CmdDrawClusterIndirectHUAWEI, GS_FROM_BUFFER)

#define GS_DISPATCH_ACTIONS(X) \
    GS_DISPATCH(X, CmdDispatch, COMPUTE, GS_GROUPS) \
    GS_DISPATCH(X, CmdDispatchBase, COMPUTE, GS_BASE_GROUPS) \
    GS_DISPATCH(X, CmdDispatchBaseKHR, COMPUTE, GS_BASE_GROUPS) \
    GS_DISPATCH(X, CmdDispatchIndirect, COMPUTE, GS_FROM_BUFFER) \
    GS_DISPATCH(X, CmdDispatchIndirect2KHR, COMPUTE, GS_FROM_INFO) \
    GS_DISPATCH(X, CmdDispatchTileQCOM, COMPUTE, GS_FROM_INFO) \
    GS_DISPATCH(X, CmdDispatchGraphAMDX, NONE, GS_GRAPH(const void *)) \
    GS_DISPATCH(X, CmdDispatchGraphIndirectAMDX, NONE, GS_GRAPH(const void *)) \
    GS_DISPATCH(X, CmdDispatchGraphIndirectCountAMDX, NONE, GS_GRAPH(VkDeviceAddress)) \
    GS_DISPATCH(X, CmdDispatchDataGraphARM, NONE, GS_NO_SIZES, \
        (uint64_t session, const void *info), (session, info)) \
    GS_DISPATCH(X, CmdCuLaunchKernelNVX, NONE, GS_FROM_INFO) \
    GS_DISPATCH(X, CmdCudaLaunchKernelNV, NONE, GS_FROM_INFO) \
    GS_DISPATCH(X, CmdDecodeVideoKHR, NONE, GS_FROM_INFO) \
    GS_DISPATCH(X, CmdEncodeVideoKHR, NONE, GS_FROM_INFO) \
    GS_DISPATCH(X, CmdOpticalFlowExecuteNV, NONE, GS_NO_SIZES, \
        (uint64_t session, const void *info), (session, info)) \
    GS_DISPATCH(X, CmdTraceRaysKHR, RAYS, GS_RAY_SIZES, \
        (GS_RAY_TABLES, uint32_t x, uint32_t y, uint32_t z), (generate, miss, hit, call, x, y, z)) \
    GS_DISPATCH(X, CmdTraceRaysIndirectKHR, RAYS, GS_NO_SIZES, \
        (GS_RAY_TABLES, VkDeviceAddress sizes), (generate, miss, hit, call, sizes)) \
    GS_DISPATCH(X, CmdTraceRaysIndirect2KHR, RAYS, GS_NO_SIZES, (VkDeviceAddress all), (all)) \
    GS_DISPATCH(X, CmdTraceRaysNV, RAYS, GS_RAY_SIZES, \
        (VkBuffer generate, VkDeviceSize generate_at, VkBuffer miss, VkDeviceSize miss_at, \
         VkDeviceSize miss_stride, VkBuffer hit, VkDeviceSize hit_at, VkDeviceSize hit_stride, \
         VkBuffer call, VkDeviceSize call_at, VkDeviceSize call_stride, \
         uint32_t x, uint32_t y, uint32_t z), \
        (generate, generate_at, miss, miss_at, miss_stride, hit, hit_at, hit_stride, \
         call, call_at, call_stride, x, y, z)) \
    X(CmdExecuteGeneratedCommandsEXT, generated_category(info), generated_bind_point(info), \
        ("max_sequences"), (generated_sequences(info)), \
        (VkBool32 is_preprocessed, const void *info), (is_preprocessed, info)) \
    X(CmdExecuteGeneratedCommandsNV, \
        info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS ? GS_CATEGORY_GPU_DRAW \
                                                                   : GS_CATEGORY_GPU_DISPATCH, \
        info->pipeline ? gs_bind_point_of(info->pipelineBindPoint) : GS_BIND_NONE, \
        ("max_sequences"), (info->sequencesCount), \
        (VkBool32 is_preprocessed, const VkGeneratedCommandsInfoNV *info), (is_preprocessed, info))

#define GS_COPY_ACTIONS(X) \
    GS_COPY(X, CmdCopyBuffer, ("bytes"), (GS_SUM(regions, count, size)), \
        (VkBuffer from, VkBuffer to, uint32_t count, const VkBufferCopy *regions), \
        (from, to, count, regions)) \
    GS_COPY_WITH_KHR(X, CmdCopyBuffer2, GS_BUFFER_REGIONS_2) \
    GS_COPY(X, CmdUpdateBuffer, ("bytes"), (size), \
        (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, const void *data), \
        (to, offset, size, data)) \
    GS_COPY(X, CmdFillBuffer, ("bytes"), (size), \
        (VkBuffer to, VkDeviceSize offset, VkDeviceSize size, uint32_t word), \
        (to, offset, size, word)) \
    GS_COPY(X, CmdCopyImage, GS_IMAGE_TO_IMAGE) \
    GS_COPY_WITH_KHR(X, CmdCopyImage2, GS_REGIONS_IN(VkCopyImageInfo2)) \
    GS_COPY(X, CmdCopyBufferToImage, ("regions"), (count), \
        (VkBuffer from, VkImage to, VkImageLayout layout, uint32_t count, const void *regions), \
        (from, to, layout, count, regions)) \
    GS_COPY_WITH_KHR(X, CmdCopyBufferToImage2, GS_REGIONS_IN(VkCopyBufferToImageInfo2)) \
    GS_COPY(X, CmdCopyImageToBuffer, ("regions"), (count), \
        (VkImage from, VkImageLayout layout, VkBuffer to, uint32_t count, const void *regions), \
        (from, layout, to, count, regions)) \
    GS_COPY_WITH_KHR(X, CmdCopyImageToBuffer2, GS_REGIONS_IN(VkCopyImageToBufferInfo2)) \
    GS_COPY(X, CmdBlitImage, ("regions"), (count), \
        (VkImage from, VkImageLayout from_layout, VkImage to, VkImageLayout to_layout, \
         uint32_t count, const void *regions, VkFilter filter), \
        (from, from_layout, to, to_layout, count, regions, filter)) \
    GS_COPY_WITH_KHR(X, CmdBlitImage2, GS_REGIONS_IN(VkBlitImageInfo2)) \
    GS_COPY(X, CmdResolveImage, GS_IMAGE_TO_IMAGE) \
    GS_COPY_WITH_KHR(X, CmdResolveImage2, GS_REGIONS_IN(VkResolveImageInfo2)) \
    GS_COPY(X, CmdClearColorImage, GS_CLEAR_IMAGE) \
    GS_COPY(X, CmdClearDepthStencilImage, GS_CLEAR_IMAGE) \
    GS_COPY(X, CmdClearAttachments, ("regions"), (count), \
        (uint32_t attachment_count, const void *attachments, uint32_t count, const void *rects), \
        (attachment_count, attachments, count, rects)) \
    GS_COPY(X, CmdCopyMemoryKHR, ("bytes"), (GS_SUM(info->pRegions, info->regionCount, from.size)), \
        (const struct gs_copy_memory_info *info), (info)) \
    GS_COPY(X, CmdCopyMemoryToImageKHR, GS_REGIONS_IN(struct gs_copy_memory_image_info)) \
    GS_COPY(X, CmdCopyImageToMemoryKHR, GS_REGIONS_IN(struct gs_copy_memory_image_info)) \
    GS_COPY(X, CmdUpdateMemoryKHR, ("bytes"), (size), \
        (const struct gs_address_range *to, VkFlags flags, VkDeviceSize size, const void *data), \
        (to, flags, size, data)) \
    GS_COPY(X, CmdFillMemoryKHR, ("bytes"), (to->size), \
        (const struct gs_address_range *to, VkFlags flags, uint32_t word), (to, flags, word)) \
    GS_COPY(X, CmdUpdatePipelineIndirectBufferNV, GS_NO_SIZES, \
        (VkPipelineBindPoint point, VkPipeline pipeline), (point, pipeline)) \
    GS_COPY(X, CmdInitializeGraphScratchMemoryAMDX, ("bytes"), (size), \
        (VkPipeline graph, VkDeviceAddress scratch, VkDeviceSize size), (graph, scratch, size)) \
    GS_COPY(X, CmdCopyMemoryIndirectKHR, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyMemoryToImageIndirectKHR, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyMemoryIndirectNV, ("regions"), (count), \
        (VkDeviceAddress regions, uint32_t count, uint32_t stride), (regions, count, stride)) \
    GS_COPY(X, CmdCopyMemoryToImageIndirectNV, ("regions"), (count), \
        (VkDeviceAddress regions, uint32_t count, uint32_t stride, VkImage to, \
         VkImageLayout layout, const void *layers), \
        (regions, count, stride, to, layout, layers)) \
    GS_COPY(X, CmdCopyTensorARM, GS_FROM_INFO) \
    GS_COPY(X, CmdDecompressMemoryEXT, GS_FROM_INFO) \
    GS_COPY(X, CmdDecompressMemoryNV, GS_REGION_LIST) \
    GS_COPY(X, CmdDecompressMemoryIndirectCountEXT, GS_NO_SIZES, \
        (uint64_t method, VkDeviceAddress regions, VkDeviceAddress count, uint32_t most, \
         uint32_t stride), \
        (method, regions, count, most, stride)) \
    GS_COPY(X, CmdDecompressMemoryIndirectCountNV, GS_NO_SIZES, \
        (VkDeviceAddress regions, VkDeviceAddress count, uint32_t stride), \
        (regions, count, stride)) \
    GS_COPY(X, CmdConvertCooperativeVectorMatrixNV, GS_REGION_LIST) \
    GS_COPY(X, CmdPreprocessGeneratedCommandsNV, GS_FROM_INFO) \
    GS_COPY(X, CmdPreprocessGeneratedCommandsEXT, GS_NO_SIZES, \
        (const void *info, VkCommandBuffer state), (info, state)) \
    GS_COPY(X, CmdBuildAccelerationStructuresKHR, ("builds"), (count), \
        (uint32_t count, const void *infos, const void *ranges), (count, infos, ranges)) \
    GS_COPY(X, CmdBuildAccelerationStructuresIndirectKHR, ("builds"), (count), \
        (uint32_t count, const void *infos, const void *ranges, const void *strides, \
         const void *limits), \
        (count, infos, ranges, strides, limits)) \
    GS_COPY(X, CmdBuildAccelerationStructureNV, GS_NO_SIZES, \
        (const void *info, VkBuffer instances, VkDeviceSize offset, VkBool32 is_update, \
         uint64_t to, uint64_t from, VkBuffer scratch, VkDeviceSize scratch_offset), \
        (info, instances, offset, is_update, to, from, scratch, scratch_offset)) \
    GS_COPY(X, CmdBuildClusterAccelerationStructureIndirectNV, GS_FROM_INFO) \
    GS_COPY(X, CmdBuildPartitionedAccelerationStructuresNV, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyAccelerationStructureKHR, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyAccelerationStructureToMemoryKHR, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyMemoryToAccelerationStructureKHR, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyAccelerationStructureNV, GS_NO_SIZES, \
        (uint64_t to, uint64_t from, VkCopyAccelerationStructureModeKHR mode), (to, from, mode)) \
    GS_COPY(X, CmdBuildMicromapsEXT, GS_BUILDS) \
    GS_COPY(X, CmdCopyMicromapEXT, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyMicromapToMemoryEXT, GS_FROM_INFO) \
    GS_COPY(X, CmdCopyMemoryToMicromapEXT, GS_FROM_INFO)
// clang-format on

#define GS_ACTIONS(X) GS_DRAW_ACTIONS(X) GS_DISPATCH_ACTIONS(X) GS_COPY_ACTIONS(X)

#define GS_UNWRAP(...) __VA_ARGS__

#endif
