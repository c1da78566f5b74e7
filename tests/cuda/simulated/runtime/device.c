/* The runtime's start, its choice of context, and its errors. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "tests/cuda/simulated/runtime/runtime.h"

struct gs_sim_driver gs_sim_drivers[2];
static _Thread_local cudaError_t last_error;
static CUresult start_status;

static void look_up(void *library, const char *name, void **plain, void **per_thread)
{
    *plain = *per_thread = dlsym(library, name);
    for (int is_blocking = 0; is_blocking < 2; is_blocking++) {
        char twin_name[64];
        snprintf(twin_name, sizeof twin_name, "%s%s", name, is_blocking ? "_ptds" : "_ptsz");
        void *twin = dlsym(library, twin_name);
        if (twin)
            *per_thread = twin;
    }
}

static void start_runtime(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
#define TEXT(function) #function
#define LOOK_UP(function)                                                  \
    look_up(library, TEXT(function), (void **)&gs_sim_drivers[0].function, \
            (void **)&gs_sim_drivers[1].function);
    GS_SIM_DRIVER_FUNCTIONS(LOOK_UP)
    dlerror();
    start_status = gs_sim_drivers->cuInit(0);
}

static int current_device(void)
{
    return gs_sim_thread.context ? gs_sim_context_device(gs_sim_thread.context) : 0;
}

static CUresult use_primary_context(int device)
{
    CUcontext context;
    CUresult status = gs_sim_drivers->cuDevicePrimaryCtxRetain(&context, device);
    return status ? status : gs_sim_drivers->cuCtxSetCurrent(context);
}

int gs_sim_runtime_enter(struct gs_sim_call *call, enum gs_sim_need need)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    if (gs_sim_is_forked())
        return cudaErrorInitializationError;
    int status = gs_sim_enter(call);
    if (status)
        return status;
    pthread_once(&started, start_runtime);
    if (start_status || need == GS_SIM_NEEDS_DRIVER || gs_sim_context_id(gs_sim_thread.context))
        return start_status;
    return use_primary_context(current_device());
}

cudaError_t gs_sim_runtime_leave(struct gs_sim_call *call, int status)
{
    if (status != cudaSuccess && status != cudaErrorNotReady)
        last_error = (cudaError_t)status;
    return (cudaError_t)gs_sim_leave(call, status);
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

static const char *name_error(cudaError_t error)
{
#define NAME(code) \
    case code:     \
        return #code
    switch (error) {
        NAME(cudaSuccess);
        NAME(cudaErrorInvalidValue);
        NAME(cudaErrorMemoryAllocation);
        NAME(cudaErrorInitializationError);
        NAME(cudaErrorCudartUnloading);
        NAME(cudaErrorInvalidConfiguration);
        NAME(cudaErrorInvalidDeviceFunction);
        NAME(cudaErrorNoDevice);
        NAME(cudaErrorInvalidDevice);
        NAME(cudaErrorInvalidKernelImage);
        NAME(cudaErrorInvalidResourceHandle);
        NAME(cudaErrorNotReady);
        NAME(cudaErrorLaunchFailure);
        NAME(cudaErrorStreamCaptureUnsupported);
        NAME(cudaErrorStreamCaptureImplicit);
    default:
        return "unrecognized error code";
    }
}

const char *cudaGetErrorName(cudaError_t error)
{
    return name_error(error);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return name_error(error);
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

/* CUPTI has no record for a call without parameters. */
typedef struct {
    int unused;
} cudaDeviceReset_v3020_params, cudaDeviceSynchronize_v3020_params, cudaProfilerStart_v4000_params,
    cudaProfilerStop_v4000_params;

GS_SIM_RUNTIME_NO_CONTEXT(cudaGetDeviceCount, v3020, (int *count), (count),
                          (*count = GS_SIM_DEVICE_COUNT, cudaSuccess))
GS_SIM_RUNTIME_NO_CONTEXT(cudaGetDevice, v3020, (int *device), (device),
                          (*device = current_device(), cudaSuccess))
GS_SIM_RUNTIME_NO_CONTEXT(cudaSetDevice, v3020, (int device), (device), use_primary_context(device))
GS_SIM_RUNTIME_NO_CONTEXT(cudaDeviceReset, v3020, (void), (0),
                          driver->cuDevicePrimaryCtxReset(current_device()))
GS_SIM_RUNTIME(cudaDeviceSynchronize, v3020, (void), (0), driver->cuCtxSynchronize())
GS_SIM_RUNTIME(cudaProfilerStart, v4000, (void), (0), driver->cuProfilerStart())
GS_SIM_RUNTIME(cudaProfilerStop, v4000, (void), (0), driver->cuProfilerStop())
