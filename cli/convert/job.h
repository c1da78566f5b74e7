/* From a source of events to one file, for `convert` and for the end of `run`. The caller holds
 * the stop signals. Whatever returns false has said why. */
#ifndef GPUSPAN_CLI_CONVERT_JOB_H
#define GPUSPAN_CLI_CONVERT_JOB_H

#include "cli/common/output_file.h"
#include "cli/convert/pass.h"

struct gs_conversion {
    struct gs_event_source *source;
    const struct gs_output_file *file;
    struct gs_output_format format;
    const struct gs_trim *trim; /* may be NULL */
    uint64_t max_size;          /* before compression; 0 for none. u_trace has none */

    /* These start as zeros. */
    struct gs_clocks clocks;
    struct gs_pass_result survey;
    struct gs_pass_result written;
};

/* Reads the source for what the result must say first. */
bool gs_conversion_survey(struct gs_conversion *conversion);
/* After the survey. Also says what the result lacks, where that can't say so itself. */
bool gs_conversion_write(struct gs_conversion *conversion, const struct gs_output_draft *draft);
void gs_conversion_finish(struct gs_conversion *conversion);

/* Says how to make a trace smaller, if Perfetto's UI may not load it at `size` bytes. */
void gs_warn_if_too_large_for_ui(const char *path, uint64_t size);

#endif
