/* The commands that get no span of their own, and why. A test fails on a command in the headers
 * that is neither hooked nor here. */
#ifndef GPUSPAN_OPENCL_UNRECORDED_H
#define GPUSPAN_OPENCL_UNRECORDED_H

// clang-format off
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

#endif
