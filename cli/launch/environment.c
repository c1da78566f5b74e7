#include "cli/launch/environment.h"

#include <string.h>
#include <unistd.h>

#include "cli/common/installation.h"
#include "cli/common/messages.h"
#include "cli/launch/preload.h"
#include "model/nvtx_abi.h"

#define SHIM_LINK_NAME "libgpuspan_opencl_shim.so"
#define CUDA_INJECTION "CUDA_INJECTION64_PATH"

bool gs_launch_find_missing_file(unsigned apis, char path[GS_PATH_SIZE])
{
    static const struct {
        enum gs_api api;
        const char *place;
    } files[] = {
        {GS_API_VULKAN, GS_PLACE_IMPLICIT_MANIFEST}, {GS_API_VULKAN, GS_PLACE_VULKAN_LAYER},
        {GS_API_OPENCL, GS_PLACE_OPENCL_LAYER},      {GS_API_OPENCL, GS_PLACE_SHIM},
        {GS_API_NVTX, GS_PLACE_NVTX_LIBRARY},
    };
    for (size_t i = 0; i < GS_COUNT_OF(files); i++) {
        if ((apis & files[i].api) && gs_installed_path(files[i].place, path) &&
            access(path, R_OK) != 0)
            return true;
    }
    return false;
}

bool gs_launch_has_cuda(void)
{
    char library[GS_PATH_SIZE];
    return gs_installed_path(GS_PLACE_CUDA_LIBRARY, library) && access(library, R_OK) == 0;
}

static const char *other_tool(const char *name, const char *our_library)
{
    const char *path = gs_variable(name);
    return path && !strstr(path, our_library) ? path : NULL;
}

const char *gs_launch_other_cuda_tool(void)
{
    return other_tool(CUDA_INJECTION, GS_CUDA_LIBRARY_NAME);
}

static bool emit_vulkan_variables(gs_variable_sink *sink)
{
    if (!gs_emit_search_path(sink, "XDG_DATA_DIRS", "/share", GS_DEFAULT_DATA_DIRS))
        return false;
    /* Where this is set, newer loaders look for implicit layers nowhere else. */
    if (getenv("VK_IMPLICIT_LAYER_PATH") &&
        !gs_emit_search_path(sink, "VK_IMPLICIT_LAYER_PATH", GS_PLACE_IMPLICIT_LAYERS, NULL))
        return false;
    if (gs_options_disabled())
        return true;
    /* The loader takes even an empty disable variable for a yes. */
    if (getenv("GPUSPAN_DISABLE") && !gs_emit(sink, "GPUSPAN_DISABLE", NULL))
        return false;
    /* A filter such as ~implicit~ is meant for overlays, not for the tracer that was asked for. */
    return !gs_variable("VK_LOADER_LAYERS_DISABLE") ||
           gs_emit_list(sink, "VK_LOADER_LAYERS_ENABLE", GS_VULKAN_LAYER_NAME, ",",
                        gs_variable("VK_LOADER_LAYERS_ENABLE"));
}

static bool emit_preload(gs_variable_sink *sink, const char *shim)
{
    /* LD_PRELOAD splits at spaces. A bare name is found through LD_LIBRARY_PATH. */
    const char *entry = strchr(shim, ' ') ? SHIM_LINK_NAME : shim;
    /* Without this, any preload makes a program that was built with ASan refuse to start. */
    const char *asan_option = "verify_asan_link_order=0";
    return gs_emit_list(sink, "LD_PRELOAD", entry, ":", gs_variable("LD_PRELOAD")) &&
           gs_emit_list(sink, "ASAN_OPTIONS", asan_option, ":", gs_variable("ASAN_OPTIONS"));
}

static bool emit_opencl_variables(const struct gs_launch_options *options, gs_variable_sink *sink)
{
    char layer[GS_PATH_SIZE];
    char shim[GS_PATH_SIZE];
    if (!gs_find_for_list(GS_PLACE_OPENCL_LAYER, layer) || !gs_find_for_list(GS_PLACE_SHIM, shim))
        return false;
    if (!gs_emit_list(sink, "OPENCL_LAYERS", layer, ":", gs_variable("OPENCL_LAYERS")))
        return false;
    if (strchr(shim, ';')) {
        gs_say("LD_LIBRARY_PATH can't hold %s, so OpenCL is traced only under a loader with "
               "layers: move gpuspan to a path without ';'",
               shim);
        return true;
    }
    bool preload = options->preload || gs_launch_needs_preload(options->command);
    return gs_emit_search_path(sink, "LD_LIBRARY_PATH", GS_PLACE_SHIM_FOLDER, NULL) &&
           (!preload || emit_preload(sink, shim));
}

/* The variable holds one library, not a list. */
static bool emit_cuda_variables(gs_variable_sink *sink)
{
    char library[GS_PATH_SIZE];
    if (!gs_launch_has_cuda() || !gs_installed_path(GS_PLACE_CUDA_LIBRARY, library))
        return true;
    if (!gs_launch_other_cuda_tool())
        return gs_emit(sink, CUDA_INJECTION, library);
    gs_say(CUDA_INJECTION " names another tool, %s, so CUDA is traced only in code linked with "
                          "gpuspan. Unset it, or leave cuda out of --api",
           gs_launch_other_cuda_tool());
    return true;
}

static bool emit_nvtx_variables(gs_variable_sink *sink)
{
    char library[GS_PATH_SIZE];
    const char *tool = other_tool(GS_NVTX_TOOL_VARIABLE, GS_NVTX_OWN_LIBRARY);
    if (!tool)
        return !gs_installed_path(GS_PLACE_NVTX_LIBRARY, library) ||
               gs_emit(sink, GS_NVTX_TOOL_VARIABLE, library);
    gs_say(GS_NVTX_TOOL_VARIABLE " names another tool, %s, so NVTX ranges go there and not into "
                                 "the trace. Unset it, or leave nvtx out of --api",
           tool);
    return true;
}

static bool emit_option(gs_variable_sink *sink, const struct gs_option *option)
{
    const char *value = gs_variable(option->variable);
    if (!value)
        return true;
    if (option->kind != GS_VALUE_FILE && option->kind != GS_VALUE_FOLDER)
        return gs_emit(sink, option->variable, value);
    return gs_emit_path(sink, option->variable, value,
                        strcmp(option->variable, GS_OUTPUT_VARIABLE) == 0);
}

bool gs_launch_environment(const struct gs_launch_options *options, gs_variable_sink *sink)
{
    if (!emit_vulkan_variables(sink))
        return false;
    if ((options->tracing.apis & GS_API_OPENCL) && !emit_opencl_variables(options, sink))
        return false;
    if ((options->tracing.apis & GS_API_CUDA) && !emit_cuda_variables(sink))
        return false;
    if ((options->tracing.apis & GS_API_NVTX) && !emit_nvtx_variables(sink))
        return false;
    for (size_t i = 0; i < gs_option_count; i++) {
        if (!emit_option(sink, &gs_option_table[i]))
            return false;
    }
    return gs_emit(sink, "GPUSPAN", "1");
}
