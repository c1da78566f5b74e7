/* Every command that gpuspan times, for the simulated driver that runs them and the tests that
 * call them. Parameters are given by width alone, so the list needs no particular headers. */
#ifndef GPUSPAN_TESTS_VULKAN_DRIVER_ACTIONS_H
#define GPUSPAN_TESTS_VULKAN_DRIVER_ACTIONS_H

#include <stdint.h>

typedef uint32_t gs_u32;    /* a count, an enum or a VkBool32 */
typedef uint64_t gs_u64;    /* a handle, a size or a device address */
typedef const void *gs_ptr; /* an array or a structure */

#define GS_ACTION_MAX_ARGS 14

/* clang-format off */
#define GS_INDIRECT u64, u64, u32, u32
#define GS_INDIRECT_COUNT u64, u64, u64, u64, u32, u32

/* X(command, category, parameters after the command buffer) */
#define GS_SHADER_ACTIONS(X) \
    X(vkCmdDraw, DRAW, u32, u32, u32, u32) \
    X(vkCmdDrawIndexed, DRAW, u32, u32, u32, u32, u32) \
    X(vkCmdDrawIndirect, DRAW, GS_INDIRECT) \
    X(vkCmdDrawIndexedIndirect, DRAW, GS_INDIRECT) \
    X(vkCmdDrawIndirectCount, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawIndirectCountKHR, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawIndirectCountAMD, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawIndexedIndirectCount, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawIndexedIndirectCountKHR, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawIndexedIndirectCountAMD, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawIndirectByteCountEXT, DRAW, u32, u32, u64, u64, u32, u32) \
    X(vkCmdDrawIndirect2KHR, DRAW, ptr) \
    X(vkCmdDrawIndexedIndirect2KHR, DRAW, ptr) \
    X(vkCmdDrawIndirectCount2KHR, DRAW, ptr) \
    X(vkCmdDrawIndexedIndirectCount2KHR, DRAW, ptr) \
    X(vkCmdDrawIndirectByteCount2EXT, DRAW, u32, u32, ptr, u32, u32) \
    X(vkCmdDrawMeshTasksIndirect2EXT, DRAW, ptr) \
    X(vkCmdDrawMeshTasksIndirectCount2EXT, DRAW, ptr) \
    X(vkCmdDrawMultiEXT, DRAW, u32, ptr, u32, u32, u32) \
    X(vkCmdDrawMultiIndexedEXT, DRAW, u32, ptr, u32, u32, u32, ptr) \
    X(vkCmdDrawMeshTasksEXT, DRAW, u32, u32, u32) \
    X(vkCmdDrawMeshTasksIndirectEXT, DRAW, GS_INDIRECT) \
    X(vkCmdDrawMeshTasksIndirectCountEXT, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawMeshTasksNV, DRAW, u32, u32) \
    X(vkCmdDrawMeshTasksIndirectNV, DRAW, GS_INDIRECT) \
    X(vkCmdDrawMeshTasksIndirectCountNV, DRAW, GS_INDIRECT_COUNT) \
    X(vkCmdDrawClusterHUAWEI, DRAW, u32, u32, u32) \
    X(vkCmdDrawClusterIndirectHUAWEI, DRAW, u64, u64) \
    X(vkCmdExecuteGeneratedCommandsNV, DRAW, u32, ptr) \
    X(vkCmdExecuteGeneratedCommandsEXT, DRAW, u32, ptr) \
    X(vkCmdDispatch, DISPATCH, u32, u32, u32) \
    X(vkCmdDispatchBase, DISPATCH, u32, u32, u32, u32, u32, u32) \
    X(vkCmdDispatchBaseKHR, DISPATCH, u32, u32, u32, u32, u32, u32) \
    X(vkCmdDispatchIndirect, DISPATCH, u64, u64) \
    X(vkCmdDispatchIndirect2KHR, DISPATCH, ptr) \
    X(vkCmdDispatchTileQCOM, DISPATCH, ptr) \
    X(vkCmdDispatchDataGraphARM, DISPATCH, u64, ptr) \
    X(vkCmdDispatchGraphAMDX, DISPATCH, u64, u64, ptr) \
    X(vkCmdDispatchGraphIndirectAMDX, DISPATCH, u64, u64, ptr) \
    X(vkCmdDispatchGraphIndirectCountAMDX, DISPATCH, u64, u64, u64) \
    X(vkCmdTraceRaysKHR, DISPATCH, ptr, ptr, ptr, ptr, u32, u32, u32) \
    X(vkCmdTraceRaysIndirectKHR, DISPATCH, ptr, ptr, ptr, ptr, u64) \
    X(vkCmdTraceRaysIndirect2KHR, DISPATCH, u64) \
    X(vkCmdTraceRaysNV, DISPATCH, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, \
      u32, u32, u32)

#define GS_COPY_WITH_INFO(X, command) X(command, COPY, ptr) X(command##KHR, COPY, ptr)

#define GS_COPY_ACTIONS(X) \
    X(vkCmdCopyBuffer, COPY, u64, u64, u32, ptr) \
    X(vkCmdCopyImage, COPY, u64, u32, u64, u32, u32, ptr) \
    X(vkCmdCopyBufferToImage, COPY, u64, u64, u32, u32, ptr) \
    X(vkCmdCopyImageToBuffer, COPY, u64, u32, u64, u32, ptr) \
    X(vkCmdBlitImage, COPY, u64, u32, u64, u32, u32, ptr, u32) \
    X(vkCmdResolveImage, COPY, u64, u32, u64, u32, u32, ptr) \
    GS_COPY_WITH_INFO(X, vkCmdCopyBuffer2) \
    GS_COPY_WITH_INFO(X, vkCmdCopyImage2) \
    GS_COPY_WITH_INFO(X, vkCmdCopyBufferToImage2) \
    GS_COPY_WITH_INFO(X, vkCmdCopyImageToBuffer2) \
    GS_COPY_WITH_INFO(X, vkCmdBlitImage2) \
    GS_COPY_WITH_INFO(X, vkCmdResolveImage2) \
    X(vkCmdUpdateBuffer, COPY, u64, u64, u64, ptr) \
    X(vkCmdFillBuffer, COPY, u64, u64, u64, u32) \
    X(vkCmdClearColorImage, COPY, u64, u32, ptr, u32, ptr) \
    X(vkCmdClearDepthStencilImage, COPY, u64, u32, ptr, u32, ptr) \
    X(vkCmdClearAttachments, COPY, u32, ptr, u32, ptr) \
    X(vkCmdBuildAccelerationStructuresKHR, COPY, u32, ptr, ptr) \
    X(vkCmdBuildAccelerationStructuresIndirectKHR, COPY, u32, ptr, ptr, ptr, ptr) \
    X(vkCmdCopyAccelerationStructureKHR, COPY, ptr) \
    X(vkCmdCopyAccelerationStructureToMemoryKHR, COPY, ptr) \
    X(vkCmdCopyMemoryToAccelerationStructureKHR, COPY, ptr) \
    X(vkCmdCopyMemoryKHR, COPY, ptr) \
    X(vkCmdCopyMemoryToImageKHR, COPY, ptr) \
    X(vkCmdCopyImageToMemoryKHR, COPY, ptr) \
    X(vkCmdUpdateMemoryKHR, COPY, ptr, u32, u64, ptr) \
    X(vkCmdFillMemoryKHR, COPY, ptr, u32, u32) \
    X(vkCmdUpdatePipelineIndirectBufferNV, COPY, u32, u64) \
    X(vkCmdInitializeGraphScratchMemoryAMDX, COPY, u64, u64, u64) \
    X(vkCmdCopyMemoryIndirectKHR, COPY, ptr) \
    X(vkCmdCopyMemoryToImageIndirectKHR, COPY, ptr) \
    X(vkCmdCopyMemoryIndirectNV, COPY, u64, u32, u32) \
    X(vkCmdCopyMemoryToImageIndirectNV, COPY, u64, u32, u32, u64, u32, ptr) \
    X(vkCmdCopyTensorARM, COPY, ptr) \
    X(vkCmdBuildClusterAccelerationStructureIndirectNV, COPY, ptr) \
    X(vkCmdBuildPartitionedAccelerationStructuresNV, COPY, ptr) \
    X(vkCmdBuildMicromapsEXT, COPY, u32, ptr) \
    X(vkCmdCopyMicromapEXT, COPY, ptr) \
    X(vkCmdCopyMicromapToMemoryEXT, COPY, ptr) \
    X(vkCmdCopyMemoryToMicromapEXT, COPY, ptr) \
    X(vkCmdBuildAccelerationStructureNV, COPY, ptr, u64, u64, u32, u64, u64, u64, u64) \
    X(vkCmdCopyAccelerationStructureNV, COPY, u64, u64, u32)

#define GS_CUDA_ACTIONS(X) \
    X(vkCmdCuLaunchKernelNVX, DISPATCH, ptr) X(vkCmdCudaLaunchKernelNV, DISPATCH, ptr)

#define GS_FIXED_FUNCTION_ACTIONS(X) \
    X(vkCmdDecodeVideoKHR, DISPATCH, ptr) \
    X(vkCmdEncodeVideoKHR, DISPATCH, ptr) \
    X(vkCmdOpticalFlowExecuteNV, DISPATCH, u64, ptr) \
    X(vkCmdDecompressMemoryEXT, COPY, ptr) \
    X(vkCmdDecompressMemoryNV, COPY, u32, ptr) \
    X(vkCmdDecompressMemoryIndirectCountEXT, COPY, u64, u64, u64, u32, u32) \
    X(vkCmdDecompressMemoryIndirectCountNV, COPY, u64, u64, u32) \
    X(vkCmdConvertCooperativeVectorMatrixNV, COPY, u32, ptr) \
    X(vkCmdPreprocessGeneratedCommandsNV, COPY, ptr) \
    X(vkCmdPreprocessGeneratedCommandsEXT, COPY, ptr, ptr)

#define GS_ACTIONS(X) \
    GS_SHADER_ACTIONS(X) GS_COPY_ACTIONS(X) GS_CUDA_ACTIONS(X) GS_FIXED_FUNCTION_ACTIONS(X)

/* F(type, number) for each parameter, joined by commas. The numbers count down to 1. */
#define GS_EACH_PARAMETER(F, ...) \
    GS_EACH_PICK(__VA_ARGS__, GS_EACH_14, GS_EACH_13, GS_EACH_12, GS_EACH_11, GS_EACH_10, \
                 GS_EACH_9, GS_EACH_8, GS_EACH_7, GS_EACH_6, GS_EACH_5, GS_EACH_4, GS_EACH_3, \
                 GS_EACH_2, GS_EACH_1, none)(F, __VA_ARGS__)
#define GS_EACH_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, picked, ...) picked
#define GS_EACH_1(F, type) F(gs_##type, 1)
#define GS_EACH_2(F, type, ...) F(gs_##type, 2), GS_EACH_1(F, __VA_ARGS__)
#define GS_EACH_3(F, type, ...) F(gs_##type, 3), GS_EACH_2(F, __VA_ARGS__)
#define GS_EACH_4(F, type, ...) F(gs_##type, 4), GS_EACH_3(F, __VA_ARGS__)
#define GS_EACH_5(F, type, ...) F(gs_##type, 5), GS_EACH_4(F, __VA_ARGS__)
#define GS_EACH_6(F, type, ...) F(gs_##type, 6), GS_EACH_5(F, __VA_ARGS__)
#define GS_EACH_7(F, type, ...) F(gs_##type, 7), GS_EACH_6(F, __VA_ARGS__)
#define GS_EACH_8(F, type, ...) F(gs_##type, 8), GS_EACH_7(F, __VA_ARGS__)
#define GS_EACH_9(F, type, ...) F(gs_##type, 9), GS_EACH_8(F, __VA_ARGS__)
#define GS_EACH_10(F, type, ...) F(gs_##type, 10), GS_EACH_9(F, __VA_ARGS__)
#define GS_EACH_11(F, type, ...) F(gs_##type, 11), GS_EACH_10(F, __VA_ARGS__)
#define GS_EACH_12(F, type, ...) F(gs_##type, 12), GS_EACH_11(F, __VA_ARGS__)
#define GS_EACH_13(F, type, ...) F(gs_##type, 13), GS_EACH_12(F, __VA_ARGS__)
#define GS_EACH_14(F, type, ...) F(gs_##type, 14), GS_EACH_13(F, __VA_ARGS__)
/* clang-format on */

#endif
