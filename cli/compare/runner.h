/* One traced run of a shell command, made by `gpuspan run`. */
#ifndef GPUSPAN_CLI_COMPARE_RUNNER_H
#define GPUSPAN_CLI_COMPARE_RUNNER_H

#include "cli/common/stop_signals.h"
#include "cli/compare/options.h"

struct gs_runner {
    const struct gs_compare_options *options;
    struct gs_held_signals signals;
};

/* True if the command succeeded and `trace` was written. Otherwise it was interrupted and has
 * ended, or a message says why not. */
bool gs_runner_run(struct gs_runner *runner, enum gs_side side, const char *trace);

#endif
