/* What every JSON view of a report starts with. */
#ifndef GPUSPAN_CLI_REPORT_JSON_H
#define GPUSPAN_CLI_REPORT_JSON_H

#include "cli/common/json.h"
#include "cli/report/views.h"

/* Opens the object, with the members that every view has. */
struct gs_json gs_json_begin_report(FILE *out, const struct gs_report *report);

#endif
