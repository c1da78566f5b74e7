/* The two runs of `gpuspan renderdoc -- COMMAND`. */
#ifndef GPUSPAN_CLI_RENDERDOC_RUNS_H
#define GPUSPAN_CLI_RENDERDOC_RUNS_H

#include "cli/common/output_file.h"
#include "cli/renderdoc/options.h"

struct gs_renderdoc_runs {
    struct gs_output_file trace;
    struct gs_output_file capture;
    uint64_t frame; /* that was captured, or GS_NONE for the whole run */
};

/* False after a message. After Ctrl-C or the like, this process dies of that signal. */
bool gs_renderdoc_run_twice(const struct gs_renderdoc_options *options,
                            struct gs_renderdoc_runs *runs);

#endif
