#include "cli/renderdoc/capture_environment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/common/messages.h"

#define CAPTURE_FOLDER "/lib/gpuspan/capture"
#define CAPTURE_LAYERS CAPTURE_FOLDER "/vulkan/implicit_layer.d"

bool gs_capture_environment(gs_variable_sink *sink)
{
    /* Layers stack in the order in which they are found. The loader searches these folders before
     * /etc and the data folders, where RenderDoc registers. */
    if (!gs_emit_search_path(sink, "XDG_CONFIG_DIRS", CAPTURE_FOLDER, "/etc/xdg"))
        return false;
    if (getenv("VK_IMPLICIT_LAYER_PATH") &&
        !gs_emit_search_path(sink, "VK_IMPLICIT_LAYER_PATH", CAPTURE_LAYERS, NULL))
        return false;
    if (gs_variable("VK_LOADER_LAYERS_DISABLE") &&
        !gs_emit_list(sink, "VK_LOADER_LAYERS_ENABLE",
                      "VK_LAYER_GPUSPAN_capture,VK_LAYER_RENDERDOC_Capture", ",",
                      gs_variable("VK_LOADER_LAYERS_ENABLE")))
        return false;
    return gs_emit(sink, "GPUSPAN_DISABLE", "1") && gs_emit(sink, "GPUSPAN_CAPTURE", "1") &&
           gs_emit(sink, "ENABLE_VULKAN_RENDERDOC_CAPTURE", "1");
}

bool gs_capture_check_layer(void)
{
    static const char *const places[] = {CAPTURE_LAYERS "/VkLayer_gpuspan_capture.json",
                                         CAPTURE_FOLDER "/libVkLayer_gpuspan_capture.so"};
    for (size_t i = 0; i < GS_COUNT_OF(places); i++) {
        char path[GS_PATH_SIZE];
        if (!gs_find_for_list(places[i], path))
            return false;
        if (access(path, R_OK) != 0) {
            gs_say("can't read %s: %s. Install gpuspan again", path, strerror(errno));
            return false;
        }
    }
    return true;
}
