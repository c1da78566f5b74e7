/* Finds the traces that a report reads when none is named. It blocks on the disk, and only the main
 * thread may call it. */
#ifndef GPUSPAN_CLI_REPORT_DEFAULT_H
#define GPUSPAN_CLI_REPORT_DEFAULT_H

#include "base/os/file.h"

/* Finds the newest trace in the working directory that `gpuspan run` named, or if that is a rank's,
 * each rank's newest. If it returns false, it has printed why. Finish the list either way. */
bool gs_find_default_traces(struct gs_path_list *paths);

#endif
