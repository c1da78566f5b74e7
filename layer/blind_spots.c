#include "layer/blind_spots.h"

#include <string.h>

#include "base/array.h"
#include "layer/create_info.h"
#include "writer/front_end/front_end.h"

void gs_warn_of_old_headers(struct gs_trace *trace, const VkDeviceCreateInfo *info)
{
    static struct {
        const char *extension;
        const char *consequence;
        atomic_bool is_said;
    } unknown[] = {
#ifndef VK_EXT_shader_object
        {"VK_EXT_shader_object", "work that uses shader objects has no hash", false},
#endif
#ifndef VK_EXT_frame_boundary
        {"VK_EXT_frame_boundary", "frames end at presents only", false},
#endif
#ifndef VK_EXT_device_generated_commands
        {"VK_EXT_device_generated_commands", "generated commands count as draws with no hash",
         false},
#endif
        {NULL, NULL, false},
    };
    for (size_t i = 0; unknown[i].extension; i++) {
        if (!gs_names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                              unknown[i].extension) ||
            atomic_exchange(&unknown[i].is_said, true))
            continue;
        gs_notice(trace,
                  "the program enables %s, which this build can't follow: %s. Build gpuspan "
                  "with Vulkan 1.4 headers",
                  unknown[i].extension, unknown[i].consequence);
    }
}

void gs_warn_of_unknown_action(struct gs_trace *trace, const char *name)
{
    static const char *const prefixes[] = {"vkCmdDraw", "vkCmdDispatch", "vkCmdTraceRays"};
    static atomic_bool is_said;
    for (size_t i = 0; i < GS_COUNT_OF(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) != 0 || atomic_exchange(&is_said, true))
            continue;
        gs_notice(trace,
                  "the program may use commands that are newer than this gpuspan, such as "
                  "%.64s; they are neither timed nor counted",
                  name);
    }
}
