/* Lists the functions that we hook, behind the layer and the shim alike. The hook of clNAME is
 * gs_cl_hook_NAME. It follows that function's rules on threads, blocking and ownership. */
#ifndef GPUSPAN_OPENCL_HOOKS_H
#define GPUSPAN_OPENCL_HOOKS_H

#include <CL/cl_icd.h>

#define GS_CL_WAIT_LIST cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define GS_CL_UNWRAP(...) __VA_ARGS__

// clang-format off
/* The hooked functions that a loader dispatches. */
#define GS_CL_HOOKS(X) \
    X(CreateCommandQueue) X(CreateCommandQueueWithProperties) X(SetCommandQueueProperty) \
    X(RetainCommandQueue) X(ReleaseCommandQueue) X(GetCommandQueueInfo) X(GetEventProfilingInfo) \
    X(CreateProgramWithSource) X(CreateProgramWithIL) X(CreateProgramWithBinary) \
    X(CreateProgramWithBuiltInKernels) X(SetProgramSpecializationConstant) X(GetProgramInfo) \
    X(BuildProgram) X(CompileProgram) X(LinkProgram) \
    X(CreateKernel) X(CreateKernelsInProgram) X(CloneKernel) \
    X(EnqueueNDRangeKernel) X(EnqueueTask) X(EnqueueNativeKernel) \
    X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueCopyBuffer) X(EnqueueFillBuffer) \
    X(EnqueueReadBufferRect) X(EnqueueWriteBufferRect) X(EnqueueCopyBufferRect) \
    X(EnqueueReadImage) X(EnqueueWriteImage) X(EnqueueCopyImage) X(EnqueueFillImage) \
    X(EnqueueCopyImageToBuffer) X(EnqueueCopyBufferToImage) \
    X(EnqueueMapBuffer) X(EnqueueMapImage) X(EnqueueUnmapMemObject) X(EnqueueMigrateMemObjects) \
    X(EnqueueSVMMemcpy) X(EnqueueSVMMemFill) X(EnqueueSVMMap) X(EnqueueSVMUnmap) \
    X(EnqueueSVMMigrateMem) \
    X(EnqueueAcquireGLObjects) X(EnqueueReleaseGLObjects) \
    X(EnqueueAcquireEGLObjectsKHR) X(EnqueueReleaseEGLObjectsKHR) \
    X(Flush) X(Finish) X(WaitForEvents) X(GetEventInfo) X(SetEventCallback) \
    X(GetExtensionFunctionAddress) X(GetExtensionFunctionAddressForPlatform)

/* The hooked functions that the program gets by address, and so calls past the loader. Types that
 * only some headers have are spelled as plain pointers. Of cl_khr_command_buffer, these are the
 * functions that are the same in all its provisional versions. */
#define GS_CL_EXTENSIONS(X) \
    X(CreateCommandQueueWithPropertiesKHR, cl_command_queue, \
      (cl_context context, cl_device_id device, const cl_queue_properties *properties, \
       cl_int *status_out)) \
    X(CreateProgramWithILKHR, cl_program, \
      (cl_context context, const void *il, size_t size, cl_int *status_out)) \
    X(CreateCommandBufferKHR, void *, \
      (cl_uint queue_count, const cl_command_queue *queues, const void *properties, \
       cl_int *status_out)) \
    X(CommandNDRangeKernelKHR, cl_int, \
      (void *handle, cl_command_queue queue, const void *properties, cl_kernel kernel, \
       cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local, \
       cl_uint wait_count, const void *wait_list, void *sync_point, void *mutable_command)) \
    X(RemapCommandBufferKHR, void *, \
      (void *original, cl_bool is_automatic, cl_uint queue_count, const cl_command_queue *queues, \
       cl_uint command_count, const void *commands, void *commands_out, cl_int *status_out)) \
    X(FinalizeCommandBufferKHR, cl_int, (void *handle)) \
    X(EnqueueCommandBufferKHR, cl_int, \
      (cl_uint queue_count, cl_command_queue *queues, void *handle, GS_CL_WAIT_LIST))

/* The extensions' commands that may move data. Each row is
 *
 *     X(name, whether it blocks, bytes, (parameters), (arguments)) */
#define GS_CL_EXTENSION_TRANSFERS(X) GS_CL_DISPATCHED_TRANSFERS(X) GS_CL_UNDISPATCHED_TRANSFERS(X)
/* A driver may copy or convert an object that it shares with another API. */
#define GS_CL_SHARING(X, name) \
    X(name, CL_FALSE, GS_NONE, (cl_uint count, const cl_mem *objects), (count, objects))
#define GS_CL_HOST_PIPE(X, name, host_type) \
    X(name, blocks, size, \
      (cl_program program, const char *symbol, cl_bool blocks, host_type host, size_t size), \
      (program, symbol, blocks, host, size))
#define GS_CL_MEMCPY(X, name) \
    X(name, blocks, size, (cl_bool blocks, void *to, const void *from, size_t size), \
      (blocks, to, from, size))
#define GS_CL_MEMFILL(X, name) \
    X(name, CL_FALSE, size, (void *to, const void *pattern, size_t pattern_size, size_t size), \
      (to, pattern, pattern_size, size))
#define GS_CL_SVM(X, vendor) \
    GS_CL_MEMCPY(X, EnqueueSVMMemcpy##vendor) \
    GS_CL_MEMFILL(X, EnqueueSVMMemFill##vendor) \
    X(EnqueueSVMMap##vendor, blocks, size, \
      (cl_bool blocks, cl_map_flags flags, void *memory, size_t size), \
      (blocks, flags, memory, size)) \
    X(EnqueueSVMUnmap##vendor, CL_FALSE, GS_NONE, (void *memory), (memory))

/* Loaders dispatch these too, so they are in GS_CL_HOOKS as well. */
#define GS_CL_DISPATCHED_TRANSFERS(X) \
    GS_CL_SHARING(X, EnqueueAcquireGLObjects) \
    GS_CL_SHARING(X, EnqueueReleaseGLObjects) \
    GS_CL_SHARING(X, EnqueueAcquireEGLObjectsKHR) \
    GS_CL_SHARING(X, EnqueueReleaseEGLObjectsKHR)

#define GS_CL_UNDISPATCHED_TRANSFERS(X) \
    GS_CL_SHARING(X, EnqueueAcquireExternalMemObjectsKHR) \
    GS_CL_SHARING(X, EnqueueReleaseExternalMemObjectsKHR) \
    GS_CL_SHARING(X, EnqueueAcquireVA_APIMediaSurfacesINTEL) \
    GS_CL_SHARING(X, EnqueueReleaseVA_APIMediaSurfacesINTEL) \
    GS_CL_SHARING(X, EnqueueAcquireGrallocObjectsIMG) \
    GS_CL_SHARING(X, EnqueueReleaseGrallocObjectsIMG) \
    X(EnqueueMigrateMemObjectEXT, CL_FALSE, GS_NONE, \
      (cl_uint count, const cl_mem *objects, cl_bitfield flags), (count, objects, flags)) \
    X(EnqueueCopyBufferP2PAMD, CL_FALSE, size, \
      (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), \
      (from, to, from_offset, to_offset, size)) \
    GS_CL_SVM(X, ARM) \
    X(EnqueueGenerateMipmapIMG, CL_FALSE, GS_NONE, \
      (cl_mem from, cl_mem to, cl_uint filter, const size_t *layers, const size_t *levels), \
      (from, to, filter, layers, levels)) \
    GS_CL_MEMCPY(X, EnqueueMemcpyINTEL) \
    GS_CL_MEMFILL(X, EnqueueMemFillINTEL) \
    X(EnqueueMemsetINTEL, CL_FALSE, size, (void *to, cl_int byte, size_t size), (to, byte, size)) \
    X(EnqueueMigrateMemINTEL, CL_FALSE, GS_NONE, \
      (const void *memory, size_t size, cl_mem_migration_flags flags), (memory, size, flags)) \
    GS_CL_HOST_PIPE(X, EnqueueReadHostPipeINTEL, void *) \
    GS_CL_HOST_PIPE(X, EnqueueWriteHostPipeINTEL, const void *) \
    X(EnqueueSVMMemcpyRectPOCL, blocks, volume(region), \
      (cl_bool blocks, void *to, const void *from, const size_t *to_origin, \
       const size_t *from_origin, const size_t *region, size_t to_row, size_t to_slice, \
       size_t from_row, size_t from_slice), \
      (blocks, to, from, to_origin, from_origin, region, to_row, to_slice, from_row, from_slice))

/* The commands that get no span of their own. A test fails on any command in the OpenCL headers
 * that is neither hooked nor listed here. */
#define GS_CL_UNRECORDED(X) \
    /* They only order other commands, so their time is a wait. */ \
    X(EnqueueBarrier) X(EnqueueBarrierWithWaitList) X(EnqueueMarker) X(EnqueueMarkerWithWaitList) \
    X(EnqueueWaitForEvents) X(EnqueueWaitSemaphoresKHR) X(EnqueueSignalSemaphoresKHR) \
    X(EnqueueWaitSignalAMD) X(EnqueueWriteSignalAMD) \
    /* The host frees memory or takes a hint, and the device does nothing. */ \
    X(EnqueueSVMFree) X(EnqueueSVMFreeARM) X(EnqueueMemAdviseINTEL) \
    /* They have no event. Their time is in the span of their command buffer. */ \
    X(CommandBarrierWithWaitListKHR) X(CommandCopyBufferKHR) X(CommandCopyBufferRectKHR) \
    X(CommandCopyBufferToImageKHR) X(CommandCopyImageKHR) X(CommandCopyImageToBufferKHR) \
    X(CommandFillBufferKHR) X(CommandFillImageKHR) X(CommandSVMMemcpyKHR) X(CommandSVMMemFillKHR) \
    /* Only Windows has them. */ \
    X(EnqueueAcquireD3D10ObjectsKHR) X(EnqueueReleaseD3D10ObjectsKHR) \
    X(EnqueueAcquireD3D11ObjectsKHR) X(EnqueueReleaseD3D11ObjectsKHR) \
    X(EnqueueAcquireDX9MediaSurfacesKHR) X(EnqueueReleaseDX9MediaSurfacesKHR) \
    X(EnqueueAcquireDX9ObjectsINTEL) X(EnqueueReleaseDX9ObjectsINTEL)
// clang-format on

#define GS_CL_DECLARE_HOOK(name) extern __typeof__(cl##name) gs_cl_hook_##name;
#define GS_CL_DECLARE_EXTENSION(name, result, parameters) \
    result CL_API_CALL gs_cl_hook_##name parameters;
#define GS_CL_DECLARE_TRANSFER(name, is_blocking, size, parameters, arguments)            \
    cl_int CL_API_CALL gs_cl_hook_##name(cl_command_queue queue, GS_CL_UNWRAP parameters, \
                                         GS_CL_WAIT_LIST);
GS_CL_HOOKS(GS_CL_DECLARE_HOOK)
GS_CL_EXTENSIONS(GS_CL_DECLARE_EXTENSION)
GS_CL_UNDISPATCHED_TRANSFERS(GS_CL_DECLARE_TRANSFER)

/* The shim calls this to put the hooks in front of `loader`, in which a function may be NULL. It
 * returns a table with NULL for each function that is not hooked. It returns NULL if a loader has
 * taken the hooks as a layer already, and the shim must stand down. */
__attribute__((visibility("default"))) const cl_icd_dispatch *
gpuspan_opencl_attach(const cl_icd_dispatch *loader);

#endif
