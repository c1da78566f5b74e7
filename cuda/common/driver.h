/* The driver's functions, and what its errors mean. We call the driver and not the runtime, so that
 * cudaGetLastError stays the program's. Any thread may use this, outside CUPTI's callbacks.
 */
#ifndef GPUSPAN_CUDA_COMMON_DRIVER_H
#define GPUSPAN_CUDA_COMMON_DRIVER_H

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
    /* These two are NULL before CUDA 12.3. */
    CUresult (*get_function_name)(const char **, CUfunction);
    CUresult (*get_kernel_name)(const char **, CUkernel);
};

extern struct gs_cuda_driver gs_cuda_driver;

enum gs_cuda_driver_status {
    GS_CUDA_DRIVER_LOADED,
    GS_CUDA_DRIVER_ABSENT,
    GS_CUDA_DRIVER_TOO_OLD,
};

/* Fills in gs_cuda_driver. It blocks on the dynamic loader, and logs nothing. */
enum gs_cuda_driver_status gs_cuda_driver_open(void);
/* Tries that at its first call only, and logs a driver that is too old. */
bool gs_cuda_driver_load(void);

const char *gs_cuda_error_name(CUresult error);

/* Returns whether the error is about one call, and leaves its context as it was. */
static inline bool gs_cuda_is_transient_error(CUresult status)
{
    return status == CUDA_ERROR_INVALID_HANDLE || status == CUDA_ERROR_INVALID_VALUE ||
           status == CUDA_ERROR_OUT_OF_MEMORY || status == CUDA_ERROR_UNKNOWN;
}

/* Returns whether a context runs no more work after this error. The runtime numbers them alike.
 * Older headers lack the names of some that a newer driver gives. */
static inline bool gs_cuda_is_fatal(int status)
{
    switch (status) {
    case 214: /* ECC_UNCORRECTABLE */
    case 220: /* NVLINK_UNCORRECTABLE */
    case 226: /* CONTAINED */
    case 700: /* ILLEGAL_ADDRESS */
    case 702: /* LAUNCH_TIMEOUT */
    case 710: /* ASSERT */
    case 714: /* HARDWARE_STACK_ERROR */
    case 715: /* ILLEGAL_INSTRUCTION */
    case 716: /* MISALIGNED_ADDRESS */
    case 717: /* INVALID_ADDRESS_SPACE */
    case 718: /* INVALID_PC */
    case 719: /* LAUNCH_FAILED */
    case 721: /* TENSOR_MEMORY_LEAK */
    case 810: /* MPS_CLIENT_TERMINATED */
    case 911: /* EXTERNAL_DEVICE */
        return true;
    default:
        return false;
    }
}

#endif
