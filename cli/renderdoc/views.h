/* A capture beside a trace, as text, CSV and JSON. */
#ifndef GPUSPAN_CLI_RENDERDOC_VIEWS_H
#define GPUSPAN_CLI_RENDERDOC_VIEWS_H

#include <stdio.h>

#include "analysis/capture/join.h"
#include "analysis/summary.h"

enum {
    GS_CROSS_CHECK_MAX_WARNINGS = GS_LOSS_COUNT + 8,
    GS_CROSS_CHECK_WARNING_SIZE = 256,
};

struct gs_cross_check {
    const char *capture;
    const char *trace;
    const char *renderdoc_version;
    unsigned replays;
    uint64_t top; /* lines in each table of the text */
    struct gs_summary summary;
    bool is_complete;
    struct gs_capture_join join;
    char warnings[GS_CROSS_CHECK_MAX_WARNINGS][GS_CROSS_CHECK_WARNING_SIZE];
    size_t warning_count;
};

/* Fills in the warnings, from the summary and from the join, which may be empty. */
void gs_cross_check_warn(struct gs_cross_check *check);
void gs_cross_check_say_warnings(const struct gs_cross_check *check);

/* Each returns false if memory ran out. */
bool gs_cross_check_print_text(FILE *out, const struct gs_cross_check *check);
bool gs_cross_check_print_csv(FILE *out, const struct gs_cross_check *check);
bool gs_cross_check_print_json(FILE *out, const struct gs_cross_check *check);

static inline bool gs_has_ratio(uint64_t captured_ns, uint64_t traced_ns)
{
    return captured_ns != GS_NONE && captured_ns != 0 && traced_ns != GS_NONE;
}

/* "draw", "dispatch" or "copy". */
static inline const char *gs_action_kind(const struct gs_action_identity *identity)
{
    return gs_category_name(identity->category) + sizeof "gpu." - 1;
}

#endif
