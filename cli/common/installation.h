/* Where gpuspan's parts are, in the tree that this program is bin/gpuspan of. */
#ifndef GPUSPAN_CLI_COMMON_INSTALLATION_H
#define GPUSPAN_CLI_COMMON_INSTALLATION_H

#include "model/nvtx_abi.h"
#include "model/options.h"

#define GS_VULKAN_LAYER_NAME "VK_LAYER_GPUSPAN_trace"
#define GS_OPENCL_LAYER_NAME "libgpuspan_opencl.so"
#define GS_CUDA_LIBRARY_NAME "libgpuspan_cuda.so"

#define GS_PLACE_WRITER "/lib/libgpuspan.so.0"
#define GS_PLACE_VULKAN_LAYER "/lib/libVkLayer_gpuspan.so"
#define GS_PLACE_IMPLICIT_LAYERS "/share/vulkan/implicit_layer.d"
#define GS_PLACE_IMPLICIT_MANIFEST GS_PLACE_IMPLICIT_LAYERS "/VkLayer_gpuspan.json"
#define GS_PLACE_EXPLICIT_LAYERS "/share/vulkan/explicit_layer.d"
#define GS_PLACE_EXPLICIT_MANIFEST GS_PLACE_EXPLICIT_LAYERS "/VkLayer_gpuspan.json"
#define GS_PLACE_OPENCL_LAYER "/lib/" GS_OPENCL_LAYER_NAME
#define GS_PLACE_SHIM_FOLDER "/lib/gpuspan/opencl"
#define GS_PLACE_SHIM GS_PLACE_SHIM_FOLDER "/libOpenCL.so.1"
#define GS_PLACE_CUDA_LIBRARY "/lib/" GS_CUDA_LIBRARY_NAME ".0"
#define GS_PLACE_NVTX_LIBRARY "/lib/" GS_NVTX_OWN_LIBRARY

/* What the Vulkan loader takes for XDG_DATA_DIRS where that is not set. */
#define GS_DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"

/* The path of `place`, such as "/lib", whether or not it exists. False, with errno, on failure. */
bool gs_installed_path(const char *place, char path[GS_PATH_SIZE]);

#endif
