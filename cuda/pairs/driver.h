/* The driver's calls that event pairs need. They go to the driver, not the runtime, so that
 * cudaGetLastError stays the program's. */
#ifndef GPUSPAN_CUDA_PAIRS_DRIVER_H
#define GPUSPAN_CUDA_PAIRS_DRIVER_H

#include <cuda.h>
#include <stdbool.h>

/* X(member, symbol, parameters) */
#define GS_CUDA_DRIVER_CALLS(X)                                                            \
    X(get_version, "cuDriverGetVersion", (int *))                                          \
    X(get_error_name, "cuGetErrorName", (CUresult, const char **))                         \
    X(get_device_name, "cuDeviceGetName", (char *, int, CUdevice))                         \
    X(get_primary_state, "cuDevicePrimaryCtxGetState", (CUdevice, unsigned *, int *))      \
    X(get_current, "cuCtxGetCurrent", (CUcontext *))                                       \
    X(get_current_device, "cuCtxGetDevice", (CUdevice *))                                  \
    X(get_context_id, "cuCtxGetId", (CUcontext, unsigned long long *))                     \
    X(push_context, "cuCtxPushCurrent_v2", (CUcontext))                                    \
    X(pop_context, "cuCtxPopCurrent_v2", (CUcontext *))                                    \
    X(create_stream, "cuStreamCreate", (CUstream *, unsigned))                             \
    X(get_stream_context, "cuStreamGetCtx", (CUstream, CUcontext *))                       \
    X(get_stream_id, "cuStreamGetId", (CUstream, unsigned long long *))                    \
    X(is_capturing, "cuStreamIsCapturing", (CUstream, CUstreamCaptureStatus *))            \
    X(exchange_capture_mode, "cuThreadExchangeStreamCaptureMode", (CUstreamCaptureMode *)) \
    X(create_event, "cuEventCreate", (CUevent *, unsigned))                                \
    X(record_event, "cuEventRecord", (CUevent, CUstream))                                  \
    X(query_event, "cuEventQuery", (CUevent))                                              \
    X(get_elapsed_ms, "cuEventElapsedTime", (float *, CUevent, CUevent))

struct gs_cuda_driver {
#define GS_CUDA_DRIVER_MEMBER(member, symbol, parameters) CUresult(*member) parameters; // NOLINT
    GS_CUDA_DRIVER_CALLS(GS_CUDA_DRIVER_MEMBER)
#undef GS_CUDA_DRIVER_MEMBER
    /* NULL before CUDA 12.3. */
    CUresult (*get_function_name)(const char **, CUfunction);
    CUresult (*get_kernel_name)(const char **, CUkernel);
};

extern struct gs_cuda_driver gs_cuda_driver;

/* False if there is no driver, or one that is too old, which has been said. */
bool gs_cuda_driver_load(void);

const char *gs_cuda_error_name(CUresult error);
bool gs_cuda_is_primary_active(CUdevice device);

/* Negative if `to` came first. */
CUresult gs_cuda_elapsed_ns(CUevent from, CUevent to, int64_t *elapsed_ns);

#endif
