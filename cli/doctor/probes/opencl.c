/* The OpenCL probe. Its job needs only OpenCL 1.0. */
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <inttypes.h>

#include "cli/doctor/probes/probe.h"

#define TEXT_SIZE 1024

struct machine {
    cl_uint count;
    cl_device_id devices[GS_PROBE_MAX_DEVICES];
    cl_platform_id platforms[GS_PROBE_MAX_DEVICES]; /* each device's */
};

void gs_probe_check(const char *function, int result)
{
    if (result != CL_SUCCESS)
        GS_GIVE_UP(GS_FACT_ERROR, "%s gave the error %d", function, result);
}

/* This uses cl_loader_info, which older headers lack. */
static void report_loader_version(void)
{
    enum {
        LOADER_VERSION = 2,
        LOADER_NAME = 3,
    };
    cl_int (*get_info)(cl_uint, size_t, void *, size_t *);
    *(void **)&get_info = GS_STEP(clGetExtensionFunctionAddress, "clGetICDLoaderInfoOCLICD");
    char name[TEXT_SIZE] = "";
    char version[TEXT_SIZE] = "";
    if (get_info && get_info(LOADER_NAME, sizeof name - 1, name, NULL) == CL_SUCCESS &&
        get_info(LOADER_VERSION, sizeof version - 1, version, NULL) == CL_SUCCESS)
        gs_probe_report(GS_FACT_VERSION, "%s %s", name, version);
}

static void add_devices(struct machine *machine, cl_platform_id platform)
{
    cl_uint room = GS_PROBE_MAX_DEVICES - machine->count;
    cl_uint count = 0;
    if (!room || GS_STEP(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, room,
                         machine->devices + machine->count, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < room; i++)
        machine->platforms[machine->count++] = platform;
}

static void open_machine(struct machine *machine)
{
    gs_probe_open("libOpenCL.so.1");
    cl_platform_id platforms[GS_PROBE_MAX_DEVICES];
    cl_uint count = 0;
    cl_int status = GS_STEP(clGetPlatformIDs, GS_PROBE_MAX_DEVICES, platforms, &count);
    report_loader_version();
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && count == 0))
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "the loader finds no driver");
    gs_probe_check("clGetPlatformIDs", status);

    machine->count = 0;
    for (cl_uint i = 0; i < count && i < GS_PROBE_MAX_DEVICES; i++)
        add_devices(machine, platforms[i]);
    if (machine->count == 0)
        GS_GIVE_UP(GS_FACT_NO_DRIVER, "no driver has a device");
}

void gs_probe_list(void)
{
    struct machine machine;
    open_machine(&machine);
    for (cl_uint i = 0; i < machine.count; i++) {
        char name[TEXT_SIZE] = "";
        char platform[TEXT_SIZE] = "unnamed";
        char version[TEXT_SIZE] = "of unknown version";
        cl_device_type type = 0;
        GS_STEP(clGetDeviceInfo, machine.devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        GS_STEP(clGetDeviceInfo, machine.devices[i], CL_DEVICE_NAME, TEXT_SIZE - 1, name, NULL);
        GS_STEP(clGetDeviceInfo, machine.devices[i], CL_DRIVER_VERSION, TEXT_SIZE - 1, version,
                NULL);
        GS_STEP(clGetPlatformInfo, machine.platforms[i], CL_PLATFORM_NAME, TEXT_SIZE - 1, platform,
                NULL);
        gs_probe_report_device(name, type & CL_DEVICE_TYPE_CPU);
        gs_probe_report(GS_FACT_DRIVER, "%s %s", platform, version);
    }
}

static cl_kernel build_kernel(cl_context context, cl_device_id device)
{
    const char *source = "__kernel void empty(void) {}";
    cl_int status;
    cl_program program = GS_STEP(clCreateProgramWithSource, context, 1, &source, NULL, &status);
    gs_probe_check("clCreateProgramWithSource", status);
    GS_TRY(clBuildProgram, program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = GS_STEP(clCreateKernel, program, "empty", &status);
    gs_probe_check("clCreateKernel", status);
    GS_TRY(clReleaseProgram, program);
    return kernel;
}

/* `event` may be NULL. */
static void launch(cl_command_queue queue, cl_kernel kernel, cl_event *event)
{
    const size_t one = 1;
    GS_TRY(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &one, &one, 0, NULL, event);
    GS_TRY(clFinish, queue);
}

/* OpenCL's only pair is a command's start and end, and drivers need not time a marker. So the
 * emptiest is that of an empty kernel. */
static void measure_empty_pairs(cl_context context, cl_device_id device, cl_kernel kernel)
{
    cl_int status;
    cl_command_queue queue =
        GS_STEP(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    if (!queue) {
        gs_probe_report(GS_FACT_UNTIMED, "the driver refuses a queue with profiling (%d)", status);
        return;
    }
    for (int i = 0; i < GS_PROBE_PAIRS; i++) {
        cl_event event;
        cl_ulong start;
        cl_ulong end;
        launch(queue, kernel, &event);
        GS_TRY(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start,
               NULL);
        GS_TRY(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        GS_TRY(clReleaseEvent, event);
        gs_probe_report(GS_FACT_PAIR, "%" PRIu64, end > start ? end - start : 0);
    }
    GS_TRY(clReleaseCommandQueue, queue);
}

void gs_probe_run(unsigned number, bool measures)
{
    struct machine machine;
    open_machine(&machine);
    gs_probe_check_device(number, machine.count);
    cl_device_id device = machine.devices[number];
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)machine.platforms[number], 0};
    cl_int status;
    cl_context context = GS_STEP(clCreateContext, properties, 1, &device, NULL, NULL, &status);
    gs_probe_check("clCreateContext", status);
    /* The queue has no profiling, like those of most programs. */
    cl_command_queue queue = GS_STEP(clCreateCommandQueue, context, device, 0, &status);
    gs_probe_check("clCreateCommandQueue", status);
    gs_probe_report_libraries();

    cl_kernel kernel = build_kernel(context, device);
    for (int i = 0; i < GS_PROBE_LAUNCHES; i++)
        launch(queue, kernel, NULL);
    if (measures)
        measure_empty_pairs(context, device, kernel);
    GS_TRY(clReleaseKernel, kernel);
    GS_TRY(clReleaseCommandQueue, queue);
    GS_TRY(clReleaseContext, context);
}
