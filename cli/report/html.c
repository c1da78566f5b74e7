/* The report as a page: the three JSON views and the caveats, cut to size, and the charts' data. */
#include <inttypes.h>
#include <math.h>

#include "cli/common/html.h"
#include "cli/common/terminal.h"
#include "cli/report/json.h"
#include "cli/report/row_names.h"

enum {
    MAX_TREE_LINES = 4000,
    MAX_PROCESSES = 16, /* with a chart of their frames */
    MAX_RECORDS = 64,
    BINS = 32,
};

/* Bins of equal ratio in 1 + time, so that an outlier leaves the rest its shape, and 0 has one. */
struct histogram {
    double min_ns;
    double log_range;
    uint64_t counts[BINS];
};

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static void add_to_bin(void *context, uint64_t value_ns, uint64_t count)
{
    struct histogram *histogram = context;
    double above_min = log1p(((double)value_ns - histogram->min_ns) / (histogram->min_ns + 1));
    size_t bin = above_min > 0 ? (size_t)(above_min / histogram->log_range * BINS) : 0;
    histogram->counts[at_most(bin, BINS - 1)] += count;
}

static void print_row(struct gs_json *json, const struct gs_row *row, const gs_kernel_names *names)
{
    const char *short_name = gs_row_name(names, row);
    double min_ns = (double)row->measures[GS_MEASURE_MIN];
    double max_ns = (double)row->measures[GS_MEASURE_MAX];
    struct histogram histogram = {min_ns, .log_range = log1p((max_ns - min_ns) / (min_ns + 1))};
    gs_distribution_each(&row->self_times, add_to_bin, &histogram);
    gs_json_start_item(json);
    for (size_t bin = 0; bin < BINS; bin++)
        fprintf(json->out, "%s%" PRIu64, bin ? "," : "{\"bins\": [", histogram.counts[bin]);
    fputc(']', json->out);
    if (short_name != row->name)
        gs_json_print_string(json, ", \"short_name\": ", short_name);
    fputc('}', json->out);
}

static void print_series(struct gs_json *json, const struct gs_frame_series *series)
{
    gs_json_start_item(json);
    fputc('[', json->out);
    for (size_t i = 0; i < series->points.count; i++) {
        const struct gs_frame_point *point = &series->points.items[i];
        fprintf(json->out,
                "%s[%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64
                ",%" PRIu64 ",%d]",
                i ? "," : "", point->first, point->last, point->frames, point->time_ns,
                point->gpu_busy_ns, point->slowest, point->slowest_ns, point->has_gap);
    }
    fputc(']', json->out);
}

/* The lists follow those of the JSON views, item for item. */
static bool print_charts(FILE *out, const struct gs_report *shown, const struct gs_report *whole)
{
    struct gs_json json = {.out = out};
    fprintf(out,
            "{\"all_rows\": %zu, \"all_processes\": %zu, \"order\": \"%s\", "
            "\"tree_min_ns\": %" PRIu64,
            whole->table.rows.count, whole->frame_table.processes.count,
            whole->order < GS_MEASURE_COUNT ? gs_measure_key(whole->order) : "name",
            shown->tree_choice.min_ns);
    fprintf(out, ", \"all_traces\": %zu, \"has_frame_range\": %s", whole->path_count,
            gs_json_boolean(whole->frames != NULL));

    char recorded[2 * GS_RECORDED_TEXT_SIZE];
    gs_json_print_string(&json, ", \"recorded\": ", gs_format_recorded(&whole->recorded, recorded));

    gs_kernel_names names = gs_row_names(shown, GS_ANY_WIDTH);
    gs_json_open_list(&json, "rows");
    for (size_t i = 0; i < gs_report_shown_rows(shown); i++)
        print_row(&json, shown->table.rows.items[i], &names);
    gs_json_close_list(&json);
    gs_kernel_names_finish(&names);

    gs_json_open_list(&json, "series");
    for (size_t i = 0; i < shown->frame_table.processes.count; i++)
        print_series(&json, &shown->frame_table.processes.items[i]->series);
    gs_json_close_list(&json);
    return gs_json_end(&json);
}

/* Hides ever longer lines until few enough are left. The caller frees the lines. */
static bool choose_tree_lines(struct gs_report *shown)
{
    struct gs_tree_choice *choice = &shown->tree_choice;
    while (gs_tree_lines_choose(&shown->tree_lines, shown->tree, *choice)) {
        if (shown->tree_lines.list.count <= MAX_TREE_LINES || choice->min_ns > UINT64_MAX / 2)
            return true;
        GS_ARRAY_FINISH(&shown->tree_lines.list);
        choice->hides_timeless = true;
        choice->min_ns = choice->min_ns > 0 ? choice->min_ns * 2 : 1;
    }
    return false;
}

/* It borrows everything from `whole`. */
static struct gs_report shorten(const struct gs_report *whole)
{
    struct gs_report shown = *whole;
    shown.top = at_most(gs_report_shown_rows(whole), GS_HTML_MAX_ROWS);
    shown.path_count = at_most(whole->path_count, MAX_RECORDS);
    shown.frame_table.processes.count = at_most(whole->frame_table.processes.count, MAX_PROCESSES);
    for (size_t kind = 0; kind < GS_COUNT_OF(shown.summary.records); kind++) {
        size_t *count = &shown.summary.records[kind].kept.count;
        *count = at_most(*count, MAX_RECORDS);
    }
    return shown;
}

static bool print_caveats(FILE *out, const struct gs_report *report)
{
    gs_report_print_caveats(out, report, false);
    return true;
}

static bool print_outside(FILE *out, const struct gs_report *report)
{
    gs_report_print_outside(out, report);
    return true;
}

static bool print_part(FILE *out, const char *id, bool (*print)(FILE *, const struct gs_report *),
                       const struct gs_report *report)
{
    FILE *part = gs_html_open_part(out, id);
    return part && gs_html_close_part(part, print(part, report));
}

bool gs_report_print_html(FILE *out, const struct gs_report *report)
{
    struct gs_report shown = shorten(report);
    gs_html_begin_page(out);
    bool succeeded = choose_tree_lines(&shown) &&
                     print_part(out, "caveats", print_caveats, report) &&
                     print_part(out, "outside", print_outside, report) &&
                     print_part(out, "shaders", gs_report_print_ranking_json, &shown) &&
                     print_part(out, "frames", gs_report_print_frames_json, &shown) &&
                     print_part(out, "tree", gs_report_print_tree_json, &shown);
    FILE *charts = succeeded ? gs_html_open_part(out, "charts") : NULL;
    succeeded = charts && gs_html_close_part(charts, print_charts(charts, &shown, report));
    if (succeeded)
        gs_html_end_page(out);
    free(shown.tree_lines.list.items);
    return succeeded;
}
