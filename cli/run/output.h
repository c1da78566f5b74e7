/* Where a run's trace goes: a folder of parts while it runs, and one file after it. */
#ifndef GPUSPAN_CLI_RUN_OUTPUT_H
#define GPUSPAN_CLI_RUN_OUTPUT_H

#include "cli/common/output_file.h"
#include "cli/common/output_format.h"
#include "cli/launch/options.h"

struct gs_run_output {
    struct gs_output_file file;
    struct gs_output_format format; /* the parts are in its encoding */
    char folder[GS_PATH_SIZE];
};

/* Chooses the file's name and creates the folder, which keeps other launchers from choosing the
 * same. False after a message. */
bool gs_run_output_claim(struct gs_run_output *output, const struct gs_launch_options *options);

/* Makes every process write its part, named by its pid, in the folder. Tells the user of a flight
 * recorder's trigger, which is there too by default. False after a message. */
bool gs_run_output_set_variables(const struct gs_run_output *output,
                                 const struct gs_options *tracing);

#endif
