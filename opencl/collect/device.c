#include "opencl/collect/device.h"

#include <stdlib.h>
#include <string.h>

#include "base/intern.h"

static const char *text_of(cl_device_id device, cl_device_info query)
{
    char text[1024] = "";
    gs_cl_next.clGetDeviceInfo(device, query, sizeof text - 1, text, NULL);
    return gs_intern_text(text);
}

static bool is_of_pocl(cl_device_id device)
{
    cl_platform_id platform = NULL;
    char name[64] = "";
    gs_cl_next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    if (platform)
        gs_cl_next.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return strcmp(name, "Portable Computing Language") == 0;
}

/* Sub-devices share their root's clock, and come and go. */
static cl_device_id root_of(cl_device_id device)
{
    cl_device_id parent = NULL;
    while (gs_cl_next.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id),
                                      &parent, NULL) == CL_SUCCESS &&
           parent && parent != device)
        device = parent;
    return device;
}

struct gs_cl_device *gs_cl_device_find(struct gs_cl_device **list, struct gs_trace *trace,
                                       cl_device_id handle)
{
    handle = root_of(handle);
    uint32_t number = 0;
    for (; *list; list = &(*list)->next, number++)
        if ((*list)->handle == handle)
            return *list;
    struct gs_cl_device *device = *list = calloc(1, sizeof *device);
    if (!device)
        return NULL;

    cl_device_type type = 0;
    size_t resolution_ns = 0;
    gs_cl_next.clGetDeviceInfo(handle, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    gs_cl_next.clGetDeviceInfo(handle, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution_ns,
                               &resolution_ns, NULL);
    device->handle = handle;
    device->compiler =
        (struct gs_cl_compiler){number, type & CL_DEVICE_TYPE_CPU && is_of_pocl(handle)};
    gs_mutex_init(&device->lock);
    device->record = (struct gs_device_record){
        .api = "opencl",
        .number = number,
        .name = text_of(handle, CL_DEVICE_NAME),
        .driver = text_of(handle, CL_DRIVER_VERSION),
        .architecture = type & CL_DEVICE_TYPE_CPU ? "software" : "immediate",
        .resolution_ns = (double)resolution_ns,
    };
    gs_record_device(trace, &device->record);
    return device;
}
