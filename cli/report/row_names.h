/* What the table of shaders calls its rows: C++ kernels by short names, and all else as it is. */
#ifndef GPUSPAN_CLI_REPORT_ROW_NAMES_H
#define GPUSPAN_CLI_REPORT_ROW_NAMES_H

#include "cli/common/kernel_names.h"
#include "cli/report/views.h"

/* Of the rows that are shown, to be cut at `width`. The caller finishes them. */
gs_kernel_names gs_row_names(const struct gs_report *report, size_t width);
const char *gs_row_name(const gs_kernel_names *names, const struct gs_row *row);

/* False if two of its kernels would look alike at that width. */
bool gs_row_names_are_distinct(const struct gs_report *report, size_t width);

#endif
