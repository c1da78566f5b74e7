/* The traces that a report reads when none is named. */
#ifndef GPUSPAN_CLI_REPORT_DEFAULT_H
#define GPUSPAN_CLI_REPORT_DEFAULT_H

#include "base/array.h"

typedef GS_ARRAY(char *) gs_paths;

/* The newest trace in the working directory that `gpuspan run` named, or if that is a rank's, each
 * rank's newest. False after a message. The caller frees the paths either way. */
bool gs_find_default_traces(gs_paths *paths);

#endif
