/* The result of `diff` or `compare`, and the ways to print it. */
#ifndef GPUSPAN_CLI_DIFF_VIEWS_H
#define GPUSPAN_CLI_DIFF_VIEWS_H

#include <stdio.h>

#include "analysis/compare/comparison.h"
#include "cli/common/kernel_names.h"
#include "cli/common/units.h"
#include "cli/diff/texts.h"
#include "cli/report/recorded.h"

struct gs_diff_side {
    const char *source; /* the path or the command */
    gs_texts devices;   /* "llvmpipe (Mesa 22.3.6)" */
    gs_texts settings;  /* "--detail draw" */
    gs_texts ranks;     /* the first of each run */
    struct gs_recorded recorded;
    size_t incomplete_runs;
    uint64_t dropped; /* this and the next are summed over the runs */
    uint64_t untimed;
};

struct gs_diff {
    struct gs_comparison comparison;
    struct gs_diff_side sides[GS_SIDE_COUNT];
    size_t planned_runs; /* by `compare`; more than it has, if it was interrupted */
    gs_texts warnings;   /* sentences, which every view shows */
};

/* Each returns false if memory ran out. */
bool gs_diff_print_text(FILE *out, const struct gs_diff *diff);
bool gs_diff_print_markdown(FILE *out, const struct gs_diff *diff);
bool gs_diff_print_csv(FILE *out, const struct gs_diff *diff); /* and warnings on stderr */
bool gs_diff_print_json(FILE *out, const struct gs_diff *diff);
bool gs_diff_print_html(FILE *out, const struct gs_diff *diff);

/* The words that the views for people share. Each is our own text, and returns `text`. */
#define GS_DIFF_TEXT_SIZE 256
/* "+25.0%" */
const char *gs_format_change(double change, char text[GS_UNIT_TEXT_SIZE]);
/* "[+22.1%, +28.0%]", or nothing. */
const char *gs_format_interval(const struct gs_change *row, char text[GS_DIFF_TEXT_SIZE]);
/* "edited: fs; calls 10 -> 20; in 3 of 10 new runs", or nothing. */
const char *gs_diff_remarks(const struct gs_diff *diff, const struct gs_change *row,
                            char text[GS_DIFF_TEXT_SIZE]);
/* "1 slower, 3 within noise, 1 added." */
const char *gs_diff_tally(const struct gs_diff *diff, char text[GS_DIFF_TEXT_SIZE]);
/* "total per run" or "total per frame" */
const char *gs_diff_total_name(const struct gs_diff *diff);

/* Short names for its C++ kernels, to be cut at `width`. The caller finishes them. */
gs_kernel_names gs_diff_kernel_names(const struct gs_diff *diff, size_t width);

#endif
