/* The two runs of `gpuspan renderdoc -- COMMAND`. */
#ifndef GPUSPAN_CLI_RENDERDOC_RUNS_H
#define GPUSPAN_CLI_RENDERDOC_RUNS_H

#include "cli/common/output_file.h"

struct gs_renderdoc_runs {
    char **command;   /* A NULL ends it. */
    const char *stem; /* It may be NULL. */
    bool force;
    bool isolates;
    bool opens_port;
    uint64_t wanted_frame; /* It may be GS_NONE. */

    /* The runs fill in the rest. */
    struct gs_output_file trace;
    struct gs_output_file capture;
    uint64_t frame; /* This one was captured, or GS_NONE for the whole run. */
};

/* Call it on the main thread. It blocks, and prints why if it returns false. After a stop signal,
 * this process dies of it. */
bool gs_renderdoc_run_twice(struct gs_renderdoc_runs *runs);

#endif
