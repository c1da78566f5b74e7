/* A report, and the ways to print it. */
#ifndef GPUSPAN_CLI_REPORT_VIEWS_H
#define GPUSPAN_CLI_REPORT_VIEWS_H

#include <stdio.h>

#include "analysis/frames/event_rates.h"
#include "analysis/frames/table.h"
#include "analysis/rank_table.h"
#include "analysis/shader_table.h"
#include "analysis/summary.h"
#include "analysis/tree_lines.h"
#include "cli/report/event_choice.h"
#include "cli/report/recorded.h"
#include "model/options.h"

#define GS_REPORT_MAX_WARNINGS 12

enum gs_report_subject {
    GS_SUBJECT_SHADERS,
    GS_SUBJECT_FRAMES,
    GS_SUBJECT_TREE,
    GS_SUBJECT_PAGE, /* the first three together */
    GS_SUBJECT_RANKS,
    GS_SUBJECT_EVENTS,
    GS_SUBJECT_COUNT,
};

struct gs_report {
    /* The request. */
    enum gs_report_subject subject;
    char *const *paths;
    size_t path_count;
    const struct gs_frame_range *frames; /* NULL for all */
    size_t top;                          /* rows, or 0 for all */
    size_t slow_frames;                  /* to explain; with 0, frames are only counted */
    enum gs_measure order;
    struct gs_tree_choice tree_choice;
    bool keeps_every_frame;
    enum gs_rank_order rank_order;
    struct gs_event_choice *event_choice; /* loading notes what it matched */

    /* What was loaded. */
    struct gs_shader_table table;
    struct gs_summary summary;
    struct gs_recorded recorded;
    struct gs_frame_table frame_table;
    struct gs_tree_view *tree; /* NULL unless the subject has it */
    struct gs_tree_lines tree_lines;
    struct gs_rank_table rank_table; /* this and the next only as the subject */
    struct gs_event_rates event_rates;
    uint64_t zones; /* in the whole trace */
    bool complete;
};

static inline size_t gs_report_top_of(const struct gs_report *report, size_t count)
{
    return report->top > 0 && report->top < count ? report->top : count;
}

static inline size_t gs_report_shown_rows(const struct gs_report *report)
{
    return gs_report_top_of(report, report->table.rows.count);
}

/* The part of the table's self time that is in none of the frames counted. */
static inline uint64_t gs_report_outside_ns(const struct gs_report *report)
{
    const struct gs_frame_table *frames = &report->frame_table;
    return frames->spanless_ns + (report->frames ? 0 : frames->frameless_ns);
}

/* Each returns false if memory ran out. */
bool gs_report_print_text(FILE *out, const struct gs_report *report);
bool gs_report_print_csv(FILE *out, const struct gs_report *report); /* and caveats on stderr */
bool gs_report_print_json(FILE *out, const struct gs_report *report);
bool gs_report_print_ranking_json(FILE *out, const struct gs_report *report); /* for the page */
bool gs_report_print_frames_text(FILE *out, const struct gs_report *report);
bool gs_report_print_frames_csv(FILE *out, const struct gs_report *report); /* likewise */
bool gs_report_print_frames_json(FILE *out, const struct gs_report *report);
bool gs_report_print_tree_text(FILE *out, const struct gs_report *report);
bool gs_report_print_tree_json(FILE *out, const struct gs_report *report);
bool gs_report_print_ranks_text(FILE *out, const struct gs_report *report);
bool gs_report_print_ranks_csv(FILE *out, const struct gs_report *report); /* likewise */
bool gs_report_print_ranks_json(FILE *out, const struct gs_report *report);
bool gs_report_print_events_text(FILE *out, const struct gs_report *report);
bool gs_report_print_events_csv(FILE *out, const struct gs_report *report); /* likewise */
bool gs_report_print_events_json(FILE *out, const struct gs_report *report);
bool gs_report_print_html(FILE *out, const struct gs_report *report);

/* The parts of the text views. */
void gs_report_print_head(FILE *out,
                          const struct gs_report *report); /* what was traced, and when */
void gs_report_print_label(FILE *out, const char *label);  /* starts such a line */
/* "Process   game, pid 42" */
void gs_report_print_process(FILE *out, const char *name, uint32_t pid);
void gs_report_print_zone_hint(FILE *out, const struct gs_report *report); /* if it has zones */
void gs_report_print_outside(FILE *out, const struct gs_report *report);   /* if any is frameless */
void gs_report_print_recorder(FILE *out, const struct gs_report *report);  /* if it has one */
void gs_report_print_frame_range(FILE *out, const struct gs_report *report); /* if --frames */
void gs_report_print_rank_caveats(FILE *out, const struct gs_report *report);
void gs_report_print_table(FILE *out, const struct gs_report *report);
/* After a CSV: on stderr, what a text view has around its table. */
void gs_report_print_beside_csv(const struct gs_report *report);
/* What a reader of the numbers must know. Losses of zero are shown if `show_zeros`. */
void gs_report_print_caveats(FILE *out, const struct gs_report *report, bool show_zeros);

/* "3..5 9 …": the ranks that lack a kernel. The caller frees it. NULL if memory ran out. */
char *gs_report_missing_ranks(const struct gs_rank_table *table,
                              const struct gs_rank_kernel *kernel, size_t max_gaps);

struct gs_warnings {
    const char *sentences[GS_REPORT_MAX_WARNINGS];
    size_t count;
    /* Room for those with numbers in them. */
    char upper_bounds[320];
    char name_hashes[320];
    char late_spans[320];
};

void gs_report_warnings(const struct gs_report *report, struct gs_warnings *warnings);

#endif
