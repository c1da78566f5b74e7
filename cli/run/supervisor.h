/* Runs the command, passes signals on, and waits until nothing is left to trace. */
#ifndef GPUSPAN_CLI_RUN_SUPERVISOR_H
#define GPUSPAN_CLI_RUN_SUPERVISOR_H

#include "base/os/child.h"
#include "cli/run/parts.h"

/* Call it on the main thread, with all signals held. It blocks to the end, and prints why if the
 * command can't be started. `argv` is the subcommand's, and `command` is a tail of it. */
struct gs_child_exit gs_supervise(char **argv, char **command, struct gs_parts *parts);

#endif
