/* Where a run's trace goes: a folder of parts while it runs, and one file after it. Only the main
 * thread may call these functions. They block on the disk, and print why if they return false. */
#ifndef GPUSPAN_CLI_RUN_OUTPUT_H
#define GPUSPAN_CLI_RUN_OUTPUT_H

#include "cli/common/output_file.h"
#include "cli/launch/environment.h"
#include "cli/run/parts.h"

struct gs_run_output {
    struct gs_output_file file;
    struct gs_output_format format; /* The parts are in its encoding. */
    struct gs_parts parts;
};

/* Chooses the file's name and creates the folder, which keeps other launchers from choosing it. */
bool gs_run_output_claim(struct gs_run_output *output, const struct gs_launch_options *options);

/* Makes every process write its part, named by its pid, in the folder. Tells the user of a flight
 * recorder's trigger, which is there too by default. */
bool gs_run_output_set_variables(const struct gs_run_output *output,
                                 const struct gs_options *tracing);

/* Publishes the parts as one file of at most `max_size` bytes. A part that an interruption left
 * without an end record gets one, and a notice. A failure leaves the parts untouched. */
bool gs_run_output_join(const struct gs_run_output *output, uint64_t max_size);

#endif
