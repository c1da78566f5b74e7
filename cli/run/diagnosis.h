/* Whether a run traced anything, and if not, why. These block on the disk, on the main thread. */
#ifndef GPUSPAN_CLI_RUN_DIAGNOSIS_H
#define GPUSPAN_CLI_RUN_DIAGNOSIS_H

#include "base/os/child.h"
#include "cli/launch/environment.h"
#include "cli/run/parts.h"

/* Returns false if the parts hold no work, timed or lost, and so are not worth keeping. Parts that
 * can't be read are worth keeping. */
bool gs_diagnosis_has_work(const struct gs_parts *parts);

/* Prints the likely reason for a run without work. */
void gs_diagnosis_explain(const struct gs_launch_options *options, const struct gs_parts *parts,
                          const struct gs_child_exit *outcome);

#endif
