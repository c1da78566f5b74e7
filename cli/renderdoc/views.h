/* Prints a capture beside a trace, as text, CSV or JSON. Only the main thread may call these, and
 * they block as their stream does. The owner of a check finishes its summary, join and warnings. */
#ifndef GPUSPAN_CLI_RENDERDOC_VIEWS_H
#define GPUSPAN_CLI_RENDERDOC_VIEWS_H

#include "analysis/capture/join.h"
#include "analysis/summary.h"
#include "cli/common/cell.h"
#include "cli/common/texts.h"

struct gs_cross_check {
    const char *capture;
    const char *trace;
    const char *renderdoc_version;
    unsigned replays;
    uint64_t top; /* lines in each table of the text */
    struct gs_summary summary;
    bool is_complete;
    struct gs_capture_join join;
    struct gs_texts warnings;
};

/* Fills in the warnings, from the summary and from the join, which may be empty. */
void gs_cross_check_warn(struct gs_cross_check *check);
void gs_cross_check_say_warnings(const struct gs_cross_check *check);

/* Returns false if memory ran out. CSV and JSON hold every action. */
bool gs_cross_check_print(FILE *out, const struct gs_cross_check *check,
                          enum gs_view_format format);

#endif
