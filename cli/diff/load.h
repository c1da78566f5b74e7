/* Traces to the runs of a comparison. */
#ifndef GPUSPAN_CLI_DIFF_LOAD_H
#define GPUSPAN_CLI_DIFF_LOAD_H

#include "cli/diff/views.h"
#include "model/options.h"

struct gs_run_source {
    const char *path;                    /* a file, or a folder of parts */
    const struct gs_frame_range *frames; /* NULL for all */
    bool shows_progress;
    bool may_be_no_trace; /* then it is left out, with a warning */
};

enum gs_load_result {
    GS_LOAD_DONE,
    GS_LOAD_NO_WORK, /* for the caller to explain */
    GS_LOAD_FAILED,  /* after a message */
};

void gs_diff_init(struct gs_diff *diff, bool is_paired, char *const sources[GS_SIDE_COUNT]);
void gs_diff_finish(struct gs_diff *diff);

enum gs_load_result gs_diff_load_run(struct gs_diff *diff, enum gs_side side,
                                     const struct gs_run_source *source);

#endif
