/* Prints a concluded comparison, which it borrows. Only the main thread may call these, and
 * printing blocks as the stream does. */
#ifndef GPUSPAN_CLI_DIFF_VIEWS_H
#define GPUSPAN_CLI_DIFF_VIEWS_H

#include "cli/common/units.h"
#include "cli/diff/diff.h"

/* Returns false if memory ran out. With CSV, the warnings go to stderr. */
bool gs_diff_print(FILE *out, const struct gs_diff *diff, enum gs_view_format format);

/* Returns `text`, such as "+25.0%". */
const char *gs_format_change(double change, char text[GS_UNIT_TEXT_SIZE]);
/* Returns the shader's name, or for the total "total per run" or "total per frame". */
const char *gs_diff_row_name(const struct gs_diff *diff, const struct gs_change *row);

#endif
