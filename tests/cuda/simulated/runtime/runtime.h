/* The simulated runtime. Like the real one, it finds the driver's functions by name, so --wrap
 * sees none of its calls. The two number their errors alike. */
#ifndef GPUSPAN_TESTS_CUDA_SIMULATED_RUNTIME_RUNTIME_H
#define GPUSPAN_TESTS_CUDA_SIMULATED_RUNTIME_RUNTIME_H

#include <cudaProfiler.h>

#include "tests/cuda/simulated/inside.h"

#pragma GCC visibility push(hidden)

// clang-format off
#define GS_SIM_DRIVER_FUNCTIONS(X)                                                                \
    X(cuInit) X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuDevicePrimaryCtxReset)                   \
    X(cuDevicePrimaryCtxRetain) X(cuEventCreate) X(cuEventDestroy) X(cuEventElapsedTime)          \
    X(cuEventQuery) X(cuEventRecord) X(cuEventSynchronize) X(cuGraphDestroy)                      \
    X(cuGraphExecDestroy) X(cuGraphGetNodes) X(cuGraphInstantiateWithFlags) X(cuGraphLaunch)      \
    X(cuKernelGetFunction) X(cuLaunchCooperativeKernel) X(cuLaunchKernel) X(cuLaunchKernelEx)     \
    X(cuLibraryGetKernel) X(cuLibraryLoadData) X(cuLibraryUnload) X(cuMemAlloc) X(cuMemFree)      \
    X(cuMemFreeHost) X(cuMemHostAlloc) X(cuMemcpy) X(cuMemcpy2DAsync) X(cuMemcpyAsync)            \
    X(cuMemcpyDtoD) X(cuMemcpyDtoDAsync) X(cuMemcpyDtoH) X(cuMemcpyDtoHAsync) X(cuMemcpyHtoD)     \
    X(cuMemcpyHtoDAsync) X(cuMemsetD8) X(cuMemsetD8Async) X(cuStreamBeginCapture)                 \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamEndCapture) X(cuStreamGetId)                   \
    X(cuStreamIsCapturing) X(cuStreamQuery) X(cuStreamSynchronize) X(cuStreamWaitEvent)           \
    X(cuThreadExchangeStreamCaptureMode) X(cuProfilerStart) X(cuProfilerStop)
// clang-format on

#define GS_SIM_MEMBER(function) __typeof__(function) *(function);
struct gs_sim_driver {
    GS_SIM_DRIVER_FUNCTIONS(GS_SIM_MEMBER)
};
/* For the legacy default stream, then for the per-thread one. */
extern struct gs_sim_driver gs_sim_drivers[2];

enum gs_sim_need {
    GS_SIM_NEEDS_DRIVER,
    GS_SIM_NEEDS_CONTEXT
};
int gs_sim_runtime_enter(struct gs_sim_call *call, enum gs_sim_need need);
cudaError_t gs_sim_runtime_leave(struct gs_sim_call *call, int status);

/* Defines an entry point, which CUPTI knows as `traced`, and which returns `body`. That may use
 * `driver` and `is_per_thread`. */
#define GS_SIM_RUNTIME_DEFINE(function, traced, per_thread, need, declaration, arguments, body) \
    cudaError_t function declaration                                                            \
    {                                                                                           \
        const bool is_per_thread = per_thread;                                                  \
        __attribute__((unused)) const struct gs_sim_driver *driver =                            \
            &gs_sim_drivers[is_per_thread];                                                     \
        traced##_params recorded = {GS_SIM_UNPACK arguments};                                   \
        struct gs_sim_call call = {.domain = CUPTI_CB_DOMAIN_RUNTIME_API,                       \
                                   .id = CUPTI_RUNTIME_TRACE_CBID_##traced,                     \
                                   .name = #function,                                           \
                                   .parameters = &recorded};                                    \
        int refusal = gs_sim_runtime_enter(&call, need);                                        \
        return gs_sim_runtime_leave(&call, refusal ? refusal : (int)(body));                    \
    }
#define GS_SIM_RUNTIME(function, version, ...) \
    GS_SIM_RUNTIME_DEFINE(function, function##_##version, false, GS_SIM_NEEDS_CONTEXT, __VA_ARGS__)
#define GS_SIM_RUNTIME_NO_CONTEXT(function, version, ...) \
    GS_SIM_RUNTIME_DEFINE(function, function##_##version, false, GS_SIM_NEEDS_DRIVER, __VA_ARGS__)
#define GS_SIM_RUNTIME_TWINS(function, version, suffix, twin_version, ...)           \
    GS_SIM_RUNTIME(function, version, __VA_ARGS__)                                   \
    GS_SIM_RUNTIME_DEFINE(function##suffix, function##suffix##_##twin_version, true, \
                          GS_SIM_NEEDS_CONTEXT, __VA_ARGS__)

#pragma GCC visibility pop

#endif
