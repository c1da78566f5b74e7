#include "cli/doctor/checkup.h"

#include <math.h>

#include "cli/common/paths.h"

#define PROBES "/lib/gpuspan/probes/"
#define LAUNCHER .kind = GS_WAY_LAUNCHER, .id = "launcher", .title = "gpuspan run"

const struct gs_doctor_api gs_doctor_apis[GS_DOCTOR_API_COUNT] = {
    {
        .bit = GS_API_VULKAN,
        .id = "vulkan",
        .title = "Vulkan",
        .pair = "timestamp pair",
        .kernel = "dispatch",
        .probe = PROBES "vulkan",
        .frame_probe = PROBES "vulkan_frame",
        .tracer = GS_PLACE_VULKAN_LAYER,
        .driver_variables = {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT",
                             "VK_LOADER_DRIVERS_DISABLE"},
        .get_loader = "Install the Vulkan loader (Debian: libvulkan1).",
        .get_driver = "Install your GPU's Vulkan driver (Debian: mesa-vulkan-drivers).",
        .mend_driver = "Update the driver, or turn off other layers. To use one driver alone, set "
                       "VK_DRIVER_FILES to its manifest.",
        .ways =
            {
                {LAUNCHER, .part = GS_PLACE_IMPLICIT_MANIFEST},
                {GS_WAY_IMPLICIT_LAYER, "implicit_layer", "GPUSPAN=1", "GPUSPAN", "1",
                 .part = GS_PLACE_IMPLICIT_MANIFEST},
                {GS_WAY_EXPLICIT_LAYER, "explicit_layer", "VK_INSTANCE_LAYERS",
                 "VK_INSTANCE_LAYERS", GS_VULKAN_LAYER_NAME, .part = GS_PLACE_EXPLICIT_MANIFEST},
            },
    },
    {
        .bit = GS_API_OPENCL,
        .id = "opencl",
        .title = "OpenCL",
        .pair = "kernel",
        .probe = PROBES "opencl",
        .tracer = GS_PLACE_OPENCL_LAYER,
        .driver_variables = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"},
        .get_loader = "Install an OpenCL loader (Debian: ocl-icd-libopencl1).",
        .get_driver = "Install your GPU's OpenCL driver, or for the CPU Debian's pocl-opencl-icd.",
        .mend_driver = "Update the driver, or turn off other layers. To use one driver alone, set "
                       "OCL_ICD_VENDORS to a folder with its .icd file.",
        .ways =
            {
                {LAUNCHER},
                {GS_WAY_OPENCL_LAYER, "layer", "OPENCL_LAYERS", "OPENCL_LAYERS",
                 .value = GS_PLACE_OPENCL_LAYER},
                {GS_WAY_SHIM, "shim", "the shim, in LD_LIBRARY_PATH", "LD_LIBRARY_PATH",
                 GS_PLACE_SHIM_FOLDER, .part = GS_PLACE_SHIM},
            },
    },
    {
        .bit = GS_API_CUDA,
        .id = "cuda",
        .title = "CUDA",
        .pair = "event pair",
        .kernel = "kernel",
        .probe = PROBES "cuda",
        .tracer = GS_PLACE_CUDA_LIBRARY,
        .driver_variables = {"CUDA_VISIBLE_DEVICES"},
        .get_loader = "With an NVIDIA GPU, install its driver, or give the container --gpus all.",
        .get_driver = "With an NVIDIA GPU, install its driver, and check that nvidia-smi lists it.",
        .mend_driver = "See whether nvidia-smi works. Update the driver, and restart the machine.",
        .ways =
            {
                {LAUNCHER},
                {GS_WAY_LINKED, "linked", "linking gpuspan::cuda, with GPUSPAN=1", "GPUSPAN", "1",
                 PROBES "cuda_linked", .part = PROBES "cuda_linked"},
            },
    },
};

size_t gs_checkup_count(const struct gs_checkup *checkup, enum gs_health health)
{
    size_t count = 0;
    for (size_t i = 0; i < checkup->finding_count; i++)
        count += checkup->findings[i].health == health;
    for (size_t i = 0; i < checkup->api_count; i++) {
        const struct gs_api_checkup *api = &checkup->apis[i];
        count += api->finding.health == health;
        for (size_t device = 0; device < api->device_count; device++) {
            count += api->devices[device].finding.health == health;
            count += api->devices[device].frame.finding.health == health;
        }
        for (size_t way = 0; way < api->way_count; way++)
            count += api->ways[way].finding.health == health;
    }
    return count;
}

uint64_t gs_device_floor_ns(const struct gs_device_checkup *device)
{
    double floor_ns = (double)device->empty_pair.p95_ns;
    for (size_t i = 0; i < device->timing_count; i++)
        floor_ns = fmax(floor_ns, ceil(device->timings[i].resolution_ns));
    return (uint64_t)floor_ns;
}
