/* The tree as text: numbers in columns, and names indented by their depth. */
#include <inttypes.h>
#include <string.h>

#include "analysis/short_names.h"
#include "cli/common/kernel_names.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/views.h"

enum {
    PERCENT_WIDTH = 6,
    TIME_WIDTH = 7,
    KIND_WIDTH = 8,
    GAP = 2,
    INDENT = 2,
};

struct page {
    FILE *out;
    struct gs_terminal terminal;
    const struct gs_report *report;
    size_t calls_width;
    gs_kernel_names kernels;
};

static const char *format_calls(const struct gs_tree_node *node, char text[GS_UNIT_TEXT_SIZE])
{
    if (node->depth == 0)
        return "";
    if (node->calls >= 99.95 || node->calls == (double)gs_rounded(node->calls))
        return gs_format_count(gs_rounded(node->calls), text);
    if (node->calls < 0.005)
        return "<0.01";
    snprintf(text, GS_UNIT_TEXT_SIZE, "%.*f", node->calls < 9.995 ? 2 : 1, node->calls);
    return text;
}

static void print_time(const struct page *page, double time_ns)
{
    char text[GS_UNIT_TEXT_SIZE];
    gs_print_cell(page->out, gs_format_time(gs_rounded(time_ns), text), TIME_WIDTH);
}

static void print_time_of(const struct page *page, const struct gs_tree_node *node,
                          uint64_t time_ns)
{
    char text[GS_UNIT_TEXT_SIZE];
    gs_print_cell(page->out, node->lacks_time ? "-" : gs_format_time(time_ns, text), TIME_WIDTH);
}

static bool is_kernel(const struct gs_tree_line *line)
{
    return gs_api_has_cxx_names(line->track->queue_api) &&
           strcmp(line->node->category, "gpu.dispatch") == 0;
}

/* Our own categories lose their "cpu." or "gpu.", which the track says. Another tool's may be
 * too long to be told from its cut form. */
static const char *kind_of(const struct gs_tree_node *node)
{
    const char *category = node->category;
    if (node->depth == 0)
        return strcmp(category, "gpu") == 0 ? "GPU" : "CPU";
    bool is_ours = strncmp(category, "cpu.", 4) == 0 || strncmp(category, "gpu.", 4) == 0;
    if (is_ours)
        return category + 4;
    return gs_safe_width(category) <= KIND_WIDTH ? category : "zone";
}

/* With no frames there is one value for each node, and so no min or max. */
static size_t width_before_name(const struct page *page, const struct gs_tree_track *track)
{
    size_t times = track->frames > 0 ? 3 : 1;
    return PERCENT_WIDTH + GAP + times * (TIME_WIDTH + GAP) + page->calls_width + GAP + KIND_WIDTH +
           GAP;
}

static void lay_out(struct page *page)
{
    const struct gs_tree_lines *lines = &page->report->tree_lines;
    page->calls_width = strlen("calls");
    for (size_t i = 0; i < lines->list.count; i++) {
        char text[GS_UNIT_TEXT_SIZE];
        size_t width = strlen(format_calls(lines->list.items[i].node, text));
        page->calls_width = width > page->calls_width ? width : page->calls_width;
    }
    size_t widest = 0;
    for (size_t i = 0; i < lines->list.count; i++) {
        const struct gs_tree_line *line = &lines->list.items[i];
        if (!is_kernel(line))
            continue;
        gs_kernel_names_add(&page->kernels, line->node->name);
        size_t used = width_before_name(page, line->track) + INDENT * line->node->depth;
        widest = used > widest ? used : widest;
    }
    gs_kernel_names_shorten(&page->kernels, gs_width_left(&page->terminal, widest));
}

/* One process may have written several of the files. */
static bool share_heading(const struct gs_tree_track *a, const struct gs_tree_track *b)
{
    return a->process.id == b->process.id && a->frames == b->frames && a->frame_ns == b->frame_ns;
}

static void print_heading(const struct page *page, const struct gs_tree_track *track)
{
    FILE *out = page->out;
    char text[GS_UNIT_TEXT_SIZE];
    if (page->report->summary.records[GS_RECORD_KIND_PROCESS].kept.count > 1) {
        fputc('\n', out);
        gs_report_print_process(out, track->process.name, track->process.pid);
    }
    gs_report_print_label(out, "Frames");
    if (track->frames > 0)
        fprintf(out, "%s%s%s, ", page->terminal.bold, gs_format_count(track->frames, text),
                page->terminal.plain);
    gs_format_time(gs_rounded(track->frame_ns), text);
    if (track->frames > 0)
        fprintf(out, "%s on average; times and calls are per frame\n\n", text);
    else if (page->report->summary.recorder.processes > 0)
        fprintf(out, "none; times and calls are for the %s recorded\n\n", text);
    else
        fprintf(out, "none; times and calls are for the whole run of %s\n\n", text);

    fputs(page->terminal.bold, out);
    gs_print_cell(out, track->frames > 0 ? "frame" : "run", PERCENT_WIDTH);
    gs_print_cell(out, "time", TIME_WIDTH);
    gs_print_cell(out, "calls", page->calls_width);
    if (track->frames > 0) {
        gs_print_cell(out, "min", TIME_WIDTH);
        gs_print_cell(out, "max", TIME_WIDTH);
    }
    fprintf(out, "%-*sname%s\n", KIND_WIDTH + GAP, "kind", page->terminal.plain);
}

static void print_name(const struct page *page, const struct gs_tree_line *line)
{
    const struct gs_tree_node *node = line->node;
    char note[GS_UNIT_TEXT_SIZE * 2] = "";
    char text[GS_UNIT_TEXT_SIZE];
    if (line->too_deep > 0)
        snprintf(note, sizeof note, " (%s inside)", gs_format_count(line->too_deep, text));
    else if (line->has_namesake && node->depth == 0)
        snprintf(note, sizeof note, " tid %" PRIu32, line->track->tid);
    else if (line->has_namesake)
        snprintf(note, sizeof note, " %s", gs_format_short_hash(true, node->hash, text));

    size_t indent = INDENT * node->depth;
    size_t used = width_before_name(page, line->track) + indent + strlen(note);
    fprintf(page->out, "%*s", (int)indent, "");
    gs_print_safe(page->out,
                  is_kernel(line) ? gs_kernel_name(&page->kernels, node->name) : node->name,
                  gs_width_left(&page->terminal, used));
    fprintf(page->out, "%s%s%s\n", *note ? page->terminal.dim : "", note, page->terminal.plain);
}

static void print_line(const struct page *page, const struct gs_tree_line *line)
{
    FILE *out = page->out;
    const struct gs_tree_node *node = line->node;
    char text[GS_UNIT_TEXT_SIZE];
    fputs(node->depth == 0 ? page->terminal.bold : "", out);
    gs_print_cell(out, node->lacks_time ? "-" : gs_format_share(node->percent / 100, text),
                  PERCENT_WIDTH);
    print_time_of(page, node, gs_rounded(node->mean_ns));
    gs_print_cell(out, format_calls(node, text), page->calls_width);
    if (line->track->frames > 0) {
        print_time_of(page, node, node->min_ns);
        print_time_of(page, node, node->max_ns);
    }
    size_t width = gs_safe_width(kind_of(node));
    fputs(node->depth > 0 ? page->terminal.dim : "", out);
    gs_print_safe(out, kind_of(node), KIND_WIDTH);
    fprintf(out, "%s%*s", node->depth > 0 ? page->terminal.plain : "",
            (int)(width < KIND_WIDTH ? KIND_WIDTH - width : 0) + GAP, "");
    print_name(page, line);
}

static void print_short_children(const struct page *page, const struct gs_tree_line *line)
{
    FILE *out = page->out;
    char text[GS_UNIT_TEXT_SIZE];
    double frame_ns = line->track->frame_ns;
    fputs(page->terminal.dim, out);
    gs_print_cell(out, gs_format_share(frame_ns > 0 ? line->short_children_ns / frame_ns : 0, text),
                  PERCENT_WIDTH);
    print_time(page, line->short_children_ns);
    size_t used = PERCENT_WIDTH + GAP + TIME_WIDTH + GAP;
    size_t column = width_before_name(page, line->track) + INDENT * (line->node->depth + 1);
    fprintf(out, "%*s(%s shorter)%s\n", (int)(column - used), "",
            gs_format_count(line->short_children, text), page->terminal.plain);
}

/* Returns the index of the line after its descendants. */
static size_t print_branch(const struct page *page, size_t index)
{
    const struct gs_tree_lines *lines = &page->report->tree_lines;
    const struct gs_tree_line *line = &lines->list.items[index++];
    print_line(page, line);
    while (index < lines->list.count && lines->list.items[index].node->depth > line->node->depth)
        index = print_branch(page, index);
    if (line->short_children > 0)
        print_short_children(page, line);
    return index;
}

static void print_hidden(FILE *out, const struct gs_report *report)
{
    const struct gs_tree_lines *lines = &report->tree_lines;
    char count[GS_UNIT_TEXT_SIZE];
    char time[GS_UNIT_TEXT_SIZE];
    if (lines->too_deep > 0)
        fprintf(out, "--depth %zu hides %s line%s.\n", report->tree_choice.depth,
                gs_format_count(lines->too_deep, count), gs_plural(lines->too_deep));
    if (lines->too_short > 0)
        fprintf(out, "--min-time hides %s line%s under %s.\n",
                gs_format_count(lines->too_short, count), gs_plural(lines->too_short),
                gs_format_time(report->tree_choice.min_ns, time));
    /* A process with no frames has all of its work in the tree. */
    bool all_have_frames = report->summary.frames > 0;
    for (size_t i = 0; i < report->tree->track_count; i++)
        all_have_frames &= report->tree->tracks[i].frames > 0;
    if (all_have_frames)
        gs_report_print_outside(out, report);
}

bool gs_report_print_tree_text(FILE *out, const struct gs_report *report)
{
    struct page page = {.out = out, .terminal = gs_terminal_of(out), .report = report};
    const struct gs_tree_lines *lines = &report->tree_lines;
    lay_out(&page);
    gs_report_print_head(out, report);
    const struct gs_tree_track *previous = NULL;
    for (size_t next = 0; next < lines->list.count;) {
        const struct gs_tree_track *track = lines->list.items[next].track;
        if (!previous || !share_heading(previous, track))
            print_heading(&page, track);
        else
            fputc('\n', out);
        next = print_branch(&page, next);
        previous = track;
    }
    gs_kernel_names_finish(&page.kernels);

    fputc('\n', out);
    if (report->tree->track_count == 0)
        fputs(report->summary.frames > 0 ? "The frames hold no zones and no timed GPU work.\n"
                                         : "There are no zones and no timed GPU work.\n",
              out);
    print_hidden(out, report);
    gs_report_print_caveats(out, report, true);
    return true;
}
