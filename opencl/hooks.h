/* The one hook table, behind the layer and the shim alike. */
#ifndef GPUSPAN_OPENCL_HOOKS_H
#define GPUSPAN_OPENCL_HOOKS_H

#include <CL/cl_icd.h>
#include <stdbool.h>

// clang-format off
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
    X(Flush) X(Finish) X(WaitForEvents) \
    X(GetExtensionFunctionAddress) X(GetExtensionFunctionAddressForPlatform)
// clang-format on

#define GS_CL_DECLARE_HOOK(name) extern __typeof__(cl##name) gs_cl_hook_##name;
GS_CL_HOOKS(GS_CL_DECLARE_HOOK)

/* What lies below us. An entry is NULL where the loader offered none. */
extern cl_icd_dispatch gs_cl_next;
/* A loader takes what lies below for each entry that is NULL. */
extern cl_icd_dispatch gs_cl_hooks;

/* Fills in those two. False if the hooks stand in front of something already. */
bool gs_cl_hooks_attach(const cl_icd_dispatch *below, size_t entry_count);

/* Answers a clGet*Info query with these bytes. */
cl_int gs_cl_answer(const void *answer, size_t answer_size, size_t size, void *value,
                    size_t *size_out);

#endif
