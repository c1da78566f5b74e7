/* Whether only a preload can get the OpenCL shim into a command. */
#ifndef GPUSPAN_CLI_LAUNCH_PRELOAD_H
#define GPUSPAN_CLI_LAUNCH_PRELOAD_H

#include <stdbool.h>

/* Returns true if a program that the command names, or a library of one, gets past LD_LIBRARY_PATH
 * to an OpenCL loader that has no layers. It blocks to read files, and any thread may call it. */
bool gs_launch_needs_preload(char *const *command);

#endif
