/* What is known of each timed command. */
#ifndef GPUSPAN_LAYER_RECORD_ACTIONS_H
#define GPUSPAN_LAYER_RECORD_ACTIONS_H

#include "model/vulkan_commands.h"

#define GS_SIZE_COUNT 3

enum gs_command {
#define GS_COMMAND_ENUMERATOR(name, ...) GS_COMMAND_##name,
    GS_ACTIONS(GS_COMMAND_ENUMERATOR) GS_COMMAND_COUNT,
};

struct gs_command_info {
    const char *name;
    const char *size_names[GS_SIZE_COUNT]; /* NULL after the last */
};

extern const struct gs_command_info gs_commands[GS_COMMAND_COUNT];

#endif
