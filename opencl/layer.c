/* The two ways in: a loader's layer interface, and the shim's. */
#include <CL/cl_layer.h>

#include "base/os/library.h"
#include "opencl/attach.h"
#include "opencl/collect/collect.h"
#include "opencl/hooks.h"
#include "writer/front_end/front_end.h"

#define EXPORT __attribute__((visibility("default")))
#define ENTRY_COUNT (sizeof(cl_icd_dispatch) / sizeof(void *))

/* Newer loaders skip a layer without these two, which older headers lack. */
EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                    const cl_icd_dispatch *target_dispatch,
                                                    cl_uint *num_entries_ret,
                                                    const cl_icd_dispatch **layer_dispatch_ret,
                                                    const cl_properties *properties);
EXPORT cl_int CL_API_CALL clDeinitLayer(void);

const struct gs_front_end gs_front_end = {
    .api = GS_API_OPENCL, .name = "OpenCL", .find_writer = gs_linked_writer};

const cl_icd_dispatch *gpuspan_opencl_attach(const cl_icd_dispatch *loader)
{
    return gs_cl_hooks_attach(loader, ENTRY_COUNT) ? &gs_cl_hooks : NULL;
}

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                         void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "gpuspan";
    if (param_name == CL_LAYER_API_VERSION)
        return gs_cl_answer(&version, sizeof version, param_value_size, param_value,
                            param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return gs_cl_answer(name, sizeof name, param_value_size, param_value, param_value_size_ret);
    return CL_INVALID_VALUE;
}

static cl_int init_layer(const void *loader_code, cl_uint entry_count, const cl_icd_dispatch *below,
                         cl_uint *entry_count_out, const cl_icd_dispatch **table_out)
{
    static const cl_icd_dispatch no_hooks;
    if (!below || !entry_count_out || !table_out)
        return CL_INVALID_VALUE;
    if (entry_count > ENTRY_COUNT)
        entry_count = ENTRY_COUNT;
    *entry_count_out = entry_count;
    *table_out = &no_hooks;
    /* OpenCL 1.0's functions are enough to work with, and the least. */
    if (gs_options_disabled() ||
        entry_count * sizeof(void *) <= offsetof(cl_icd_dispatch, clGetExtensionFunctionAddress))
        return CL_SUCCESS;

    /* A second loader in the process gets the hooks too: objects find their own driver through
     * either. But in one chain twice, they would record everything twice. */
    if (below->clFinish != gs_cl_hook_Finish) {
        /* Programs dlclose the loader while their work is pending, and we still call it then. */
        gs_pin_library_at(loader_code);
        gs_cl_hooks_attach(below, entry_count);
        *table_out = &gs_cl_hooks;
    }
    return CL_SUCCESS;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                      cl_uint *num_entries_ret,
                                      const cl_icd_dispatch **layer_dispatch_ret)
{
    return init_layer(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                      layer_dispatch_ret);
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                             const cl_icd_dispatch *target_dispatch,
                                             cl_uint *num_entries_ret,
                                             const cl_icd_dispatch **layer_dispatch_ret,
                                             const cl_properties *properties)
{
    (void)properties;
    return init_layer(__builtin_return_address(0), num_entries, target_dispatch, num_entries_ret,
                      layer_dispatch_ret);
}

/* The loader unloads its drivers next. */
cl_int CL_API_CALL clDeinitLayer(void)
{
    gs_cl_collect_shut_down();
    return CL_SUCCESS;
}
