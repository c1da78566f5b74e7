/* When traces were made, and which part of their run they hold. */
#ifndef GPUSPAN_CLI_REPORT_RECORDED_H
#define GPUSPAN_CLI_REPORT_RECORDED_H

#include <stdio.h>

#include "analysis/summary.h"
#include "cli/common/json.h"

#define GS_RECORDED_TEXT_SIZE 512

/* All zeros knows nothing, as of another tool's trace. */
struct gs_recorded {
    uint64_t first_ns; /* this and the next are starts of processes, on the wall clock */
    uint64_t last_ns;
    char window[GS_RECORDED_TEXT_SIZE]; /* "the whole run; --frames 10-19": each that differs */
};

void gs_recorded_add(struct gs_recorded *recorded, const struct gs_summary *summary);

/* Whether an option limited any process. */
bool gs_recorded_has_limits(const struct gs_recorded *recorded);
/* False if either is unknown. */
bool gs_recorded_windows_differ(const struct gs_recorded *a, const struct gs_recorded *b);

/* "2026-03-01 14:05:09 CET; window: --frames 10-19", or nothing. Returns `text`. */
const char *gs_format_recorded(const struct gs_recorded *recorded,
                               char text[2 * GS_RECORDED_TEXT_SIZE]);
/* That as a line with a label, unless it is nothing. */
void gs_recorded_print(FILE *out, const struct gs_recorded *recorded, const char *label);
/* The further members `recorded` and `window`, each after `separator`. */
void gs_recorded_print_json(struct gs_json *json, const struct gs_recorded *recorded,
                            const char *separator);

#endif
