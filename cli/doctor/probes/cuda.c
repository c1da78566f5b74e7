/* The CUDA probe. It uses the driver's API, and only symbols that every driver of CUDA 12 has.
 * With GS_PROBE_IS_LINKED it is built as a program that links gpuspan::cuda. */
#include <cuda.h>

#include "cli/doctor/probes/cuda_kernel.h"
#include "cli/doctor/probes/probe.h"

/* Newer headers rename it to a symbol that drivers before 12.8 lack. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *, CUevent, CUevent); // NOLINT: older headers declare it too

/* The linker sends the call to gpuspan's wrapper, which finds the driver itself. */
#ifdef GS_PROBE_IS_LINKED
#define TRY_WRAPPED(function, ...) \
    (gs_probe_report(GS_FACT_STEP, #function), gs_probe_check(#function, function(__VA_ARGS__)))
#else
#define TRY_WRAPPED GS_TRY
#endif

void gs_probe_check(const char *function, int result)
{
    if (result == CUDA_SUCCESS)
        return;
    const char *name = NULL;
    GS_CALL(cuGetErrorName, result, &name);
    GS_GIVE_UP(GS_FACT_ERROR, "%s gave %s (%d)", function, name ? name : "an error", result);
}

/* Returns the number of devices. */
static unsigned open_driver(void)
{
    gs_probe_open("libcuda.so.1");
    int version;
    if (GS_STEP(cuDriverGetVersion, &version) == CUDA_SUCCESS)
        gs_probe_report(GS_FACT_VERSION, "%d.%d", version / 1000, version % 1000 / 10);

    CUresult result = GS_STEP(cuInit, 0);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "that library is the toolkit's stub, not a driver");
    int count = 0;
    if (result != CUDA_ERROR_NO_DEVICE) {
        gs_probe_check("cuInit", result);
        GS_TRY(cuDeviceGetCount, &count);
    }
    if (count <= 0)
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "the driver has no device");
    return (unsigned)count;
}

void gs_probe_list(void)
{
    unsigned count = open_driver();
    int version;
    GS_TRY(cuDriverGetVersion, &version);
    for (unsigned i = 0; i < count && i < GS_PROBE_MAX_DEVICES; i++) {
        CUdevice device;
        char name[256] = "";
        int major;
        int minor;
        GS_TRY(cuDeviceGet, &device, (int)i);
        GS_TRY(cuDeviceGetName, name, sizeof name - 1, device);
        GS_TRY(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
        GS_TRY(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
        gs_probe_report_device(name, false);
        gs_probe_report(GS_FACT_DRIVER, "CUDA %d.%d, compute capability %d.%d", version / 1000,
                        version % 1000 / 10, major, minor);
    }
}

/* The events end with the context. */
static void measure_empty_pairs(void)
{
    CUevent start;
    CUevent end;
    GS_TRY(cuEventCreate, &start, CU_EVENT_DEFAULT);
    GS_TRY(cuEventCreate, &end, CU_EVENT_DEFAULT);
    for (int i = 0; i < GS_PROBE_PAIRS; i++) {
        /* On an idle stream, the time to report a step between the two would be in the pair. */
        GS_TRY(cuEventRecord, start, NULL);
        GS_TRY_QUIETLY(cuEventRecord, end, NULL);
        GS_TRY(cuEventSynchronize, end);
        float elapsed_ms;
        GS_TRY(cuEventElapsedTime, &elapsed_ms, start, end);
        gs_probe_report(GS_FACT_PAIR, "%.0f", elapsed_ms > 0 ? elapsed_ms * 1e6 : 0);
    }
}

void gs_probe_run(unsigned number, bool measures)
{
    gs_probe_check_device(number, open_driver());
    CUdevice device;
    CUcontext context;
    GS_TRY(cuDeviceGet, &device, (int)number);
    GS_TRY(cuDevicePrimaryCtxRetain, &context, device);
    GS_TRY(cuCtxSetCurrent, context);
    gs_probe_report_libraries();

    CUmodule module;
    CUfunction kernel;
    GS_TRY(cuModuleLoadData, &module, GS_PROBE_KERNEL_PTX);
    GS_TRY(cuModuleGetFunction, &kernel, module, GS_PROBE_KERNEL_NAME);
    for (int i = 0; i < GS_PROBE_LAUNCHES; i++) {
        TRY_WRAPPED(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
        TRY_WRAPPED(cuCtxSynchronize, );
    }
    if (measures)
        measure_empty_pairs();
    TRY_WRAPPED(cuDevicePrimaryCtxRelease_v2, device);
}
