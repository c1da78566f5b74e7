/* The CUDA probe. It uses the driver's API, and only symbols that every driver of CUDA 12 has.
 * With GS_PROBE_IS_LINKED it is built as a program that links gpuspan::cuda. */
#include <cuda.h>

#include "cli/doctor/probes/cuda_kernel.h"
#include "cli/doctor/probes/probe.h"

/* Newer headers rename it to a symbol that drivers before 12.8 lack. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *, CUevent, CUevent); // NOLINT: older headers declare it too

/* Where the header has a macro for the latest version, this names the symbol itself. */
#define FUNCTIONS(X)                \
    X(cuCtxSetCurrent)              \
    X(cuCtxSynchronize)             \
    X(cuDeviceGet)                  \
    X(cuDeviceGetAttribute)         \
    X(cuDeviceGetCount)             \
    X(cuDeviceGetName)              \
    X(cuDevicePrimaryCtxRelease_v2) \
    X(cuDevicePrimaryCtxRetain)     \
    X(cuDriverGetVersion)           \
    X(cuEventCreate)                \
    X(cuEventElapsedTime)           \
    X(cuEventRecord)                \
    X(cuEventSynchronize)           \
    X(cuGetErrorName)               \
    X(cuInit)                       \
    X(cuLaunchKernel)               \
    X(cuModuleGetFunction)          \
    X(cuModuleLoadData)

#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
static struct {
    FUNCTIONS(DECLARE)
} api;

#define CALL(function, ...) (gs_probe_report(GS_FACT_STEP, #function), api.function(__VA_ARGS__))
#define TRY(function, ...) check(#function, CALL(function, __VA_ARGS__))

static void check(const char *function, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return;
    const char *name = NULL;
    api.cuGetErrorName(result, &name);
    GS_GIVE_UP(GS_FACT_ERROR, "%s gave %s (%d)", function, name ? name : "an error", result);
}

/* Returns the number of devices. */
static unsigned open_driver(void)
{
    void *driver = gs_probe_open("libcuda.so.1");
#define FIND(name) *(void **)&api.name = gs_probe_find(driver, #name);
    FUNCTIONS(FIND)
#ifdef GS_PROBE_IS_LINKED
    /* The linker sends these to gpuspan's wrappers, which find the driver themselves. */
    api.cuLaunchKernel = cuLaunchKernel;
    api.cuCtxSynchronize = cuCtxSynchronize;
    api.cuDevicePrimaryCtxRelease_v2 = cuDevicePrimaryCtxRelease_v2;
#endif
    int version;
    if (CALL(cuDriverGetVersion, &version) == CUDA_SUCCESS)
        gs_probe_report(GS_FACT_VERSION, "%d.%d", version / 1000, version % 1000 / 10);

    CUresult result = CALL(cuInit, 0);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "that library is the toolkit's stub, not a driver");
    int count = 0;
    if (result != CUDA_ERROR_NO_DEVICE) {
        check("cuInit", result);
        TRY(cuDeviceGetCount, &count);
    }
    if (count <= 0)
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "the driver has no device");
    return (unsigned)count;
}

void gs_probe_list(void)
{
    unsigned count = open_driver();
    int version;
    TRY(cuDriverGetVersion, &version);
    for (unsigned i = 0; i < count && i < GS_PROBE_MAX_DEVICES; i++) {
        CUdevice device;
        char name[256] = "";
        int major;
        int minor;
        TRY(cuDeviceGet, &device, (int)i);
        TRY(cuDeviceGetName, name, sizeof name - 1, device);
        TRY(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
        TRY(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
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
    TRY(cuEventCreate, &start, CU_EVENT_DEFAULT);
    TRY(cuEventCreate, &end, CU_EVENT_DEFAULT);
    for (int i = 0; i < GS_PROBE_PAIRS; i++) {
        /* On an idle stream, the time to report a step between the two would be in the pair. */
        TRY(cuEventRecord, start, NULL);
        check("cuEventRecord", api.cuEventRecord(end, NULL));
        TRY(cuEventSynchronize, end);
        float elapsed_ms;
        TRY(cuEventElapsedTime, &elapsed_ms, start, end);
        gs_probe_report(GS_FACT_PAIR, "%.0f", elapsed_ms > 0 ? elapsed_ms * 1e6 : 0);
    }
}

void gs_probe_run(unsigned number, bool measures)
{
    gs_probe_check_device(number, open_driver());
    CUdevice device;
    CUcontext context;
    TRY(cuDeviceGet, &device, (int)number);
    TRY(cuDevicePrimaryCtxRetain, &context, device);
    TRY(cuCtxSetCurrent, context);
    gs_probe_report_libraries();

    CUmodule module;
    CUfunction kernel;
    TRY(cuModuleLoadData, &module, GS_PROBE_KERNEL_PTX);
    TRY(cuModuleGetFunction, &kernel, module, GS_PROBE_KERNEL_NAME);
    for (int i = 0; i < GS_PROBE_LAUNCHES; i++) {
        TRY(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
        TRY(cuCtxSynchronize, );
    }
    if (measures)
        measure_empty_pairs();
    TRY(cuDevicePrimaryCtxRelease_v2, device);
}
