/* What renderdoc/replay/replay.py writes: records that each start with their kind. A number is 64
 * bits in the machine's order, and bytes follow their count. */
#ifndef GPUSPAN_CLI_RENDERDOC_REPLAY_RECORDS_H
#define GPUSPAN_CLI_RENDERDOC_REPLAY_RECORDS_H

#include <stdio.h>

#include "cli/renderdoc/replay.h"
#include "model/vulkan_commands.h"

/* The commands that the layer times, as a list of strings. An action gives its place in it. */
#define GS_COMMAND_NAME(name, ...) "vk" #name,
#define GS_TIMED_COMMANDS GS_ACTIONS(GS_COMMAND_NAME)

/* True if they are whole. If not, `failure` is what the script said of it, or NULL. Finish `replay`
 * either way. */
bool gs_replay_read_records(FILE *file, struct gs_replay *replay, const char **failure);

#endif
