/* The table of shaders. The name comes last, so that no name can push a number out of line. */
#include <string.h>

#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/row_names.h"
#include "cli/report/views.h"

enum {
    GAP = 2,
    BAR_WIDTH = 10,
    MAX_WORD_WIDTH = 12, /* of an API or a kind */
    MIN_NAME_WIDTH = 16,
    WANTED_NAME_WIDTH = 32,
    MEMBERS_UNDER_TOP = 4, /* of each pass, where the rows are limited too */
};

static const char other_names[] = " (and others)";

static const enum gs_measure columns[] = {
    GS_MEASURE_SELF, GS_MEASURE_TOTAL, GS_MEASURE_CALLS, GS_MEASURE_MEDIAN,
    GS_MEASURE_P95,  GS_MEASURE_MIN,   GS_MEASURE_MAX,
};

/* In columns; 0 for what is left out. */
struct layout {
    struct gs_terminal terminal;
    size_t share;
    size_t bar;
    size_t measures[GS_MEASURE_COUNT];
    size_t compile;
    size_t bytes;
    size_t bandwidth;
    size_t api;
    size_t kind;
    size_t hash;
    size_t name;
};

static const char *format_measure(const struct gs_row *row, enum gs_measure measure,
                                  char text[GS_UNIT_TEXT_SIZE])
{
    if (!gs_row_has(row, measure))
        return "-";
    return measure == GS_MEASURE_CALLS ? gs_format_count(row->measures[measure], text)
                                       : gs_format_time(row->measures[measure], text);
}

static const char *format_compile(const struct gs_row *row, char text[GS_UNIT_TEXT_SIZE])
{
    return row->compile_ns ? gs_format_time(row->compile_ns, text) : "-";
}

static size_t shown_members(const struct gs_report *report, const struct gs_row *pass)
{
    return report->top > 0 && pass->members.count > MEMBERS_UNDER_TOP ? MEMBERS_UNDER_TOP - 1
                                                                      : pass->members.count;
}

static const char *format_bytes(const struct gs_row *row, char text[GS_UNIT_TEXT_SIZE])
{
    return row->has_bytes ? gs_format_bytes(row->bytes, text) : "-";
}

static const char *format_bandwidth(const struct gs_row *row, char text[GS_UNIT_TEXT_SIZE])
{
    double bytes_per_second;
    return gs_row_bandwidth(row, &bytes_per_second) ? gs_format_bandwidth(bytes_per_second, text)
                                                    : "-";
}

static void widen(size_t *width, const char *text)
{
    size_t needed = gs_safe_width(text);
    if (needed > *width)
        *width = needed;
}

static size_t width_before_name(const struct layout *layout)
{
    size_t width = layout->share + GAP;
    for (enum gs_measure measure = 0; measure < GS_MEASURE_COUNT; measure++)
        width += layout->measures[measure] ? layout->measures[measure] + GAP : 0;
    const size_t others[] = {layout->bar, layout->compile, layout->bytes, layout->bandwidth,
                             layout->api, layout->kind,    layout->hash};
    for (size_t i = 0; i < GS_COUNT_OF(others); i++)
        width += others[i] ? others[i] + GAP : 0;
    return width;
}

/* A narrow terminal loses columns before it loses much of the name. */
static void fit_to_terminal(struct layout *layout, enum gs_measure order, bool needs_hash)
{
    size_t width = layout->terminal.width;
    size_t wanted = layout->name < WANTED_NAME_WIDTH ? layout->name : WANTED_NAME_WIDTH;
    layout->bar = BAR_WIDTH;
    size_t *const optional[] = {&layout->bar, &layout->bytes, &layout->kind, &layout->hash};
    for (size_t i = 0; i < GS_COUNT_OF(optional) - needs_hash; i++)
        if (width_before_name(layout) + wanted > width)
            *optional[i] = 0;
    /* A compile time, a bandwidth, an API or a needed hash says more than these do, unless the rows
     * are in their order. */
    const enum gs_measure extremes[] = {GS_MEASURE_MIN, GS_MEASURE_P95};
    bool has_better = layout->compile || layout->bandwidth || layout->api || needs_hash;
    for (size_t i = 0; i < GS_COUNT_OF(extremes) && has_better; i++)
        if (width_before_name(layout) + wanted > width && extremes[i] != order)
            layout->measures[extremes[i]] = 0;
    size_t used = width_before_name(layout);
    layout->name = used + MIN_NAME_WIDTH < width ? width - used : MIN_NAME_WIDTH;
}

static bool has_several_apis(const struct gs_shader_table *table)
{
    for (size_t i = 1; i < table->rows.count; i++)
        if (strcmp(table->rows.items[i]->api, table->rows.items[0]->api) != 0)
            return true;
    return false;
}

static void limit_word(size_t *width)
{
    if (*width > MAX_WORD_WIDTH)
        *width = MAX_WORD_WIDTH;
}

static struct layout lay_out(FILE *out, const struct gs_report *report,
                             const gs_kernel_names *names, bool needs_hash)
{
    struct layout layout = {.terminal = gs_terminal_of(out), .share = strlen("100.0%")};
    widen(&layout.api, "api");
    widen(&layout.kind, "kind");
    for (enum gs_measure measure = 0; measure < GS_MEASURE_COUNT; measure++)
        widen(&layout.measures[measure], gs_measure_name(measure));
    for (size_t i = 0; i < gs_report_shown_rows(report); i++) {
        const struct gs_row *row = report->table.rows.items[i];
        char text[GS_UNIT_TEXT_SIZE];
        for (enum gs_measure measure = 0; measure < GS_MEASURE_COUNT; measure++)
            widen(&layout.measures[measure], format_measure(row, measure, text));
        if (row->compile_ns) {
            widen(&layout.compile, "compile");
            widen(&layout.compile, format_compile(row, text));
        }
        for (size_t j = 0; j < shown_members(report, row); j++) {
            const struct gs_pass_member *member = row->members.items[j];
            widen(&layout.measures[GS_MEASURE_CALLS], gs_format_count(member->calls, text));
            widen(&layout.kind, member->row->kind);
            if (member->row->has_shader)
                layout.hash = GS_SHORT_HASH_DIGITS;
        }
        if (row->has_bytes) {
            widen(&layout.bytes, "bytes");
            widen(&layout.bytes, format_bytes(row, text));
            widen(&layout.bandwidth, "bandwidth");
            widen(&layout.bandwidth, format_bandwidth(row, text));
        }
        widen(&layout.api, row->api);
        widen(&layout.kind, row->kind);
        widen(&layout.name, gs_row_name(names, row));
        if (row->has_shader)
            layout.hash = GS_SHORT_HASH_DIGITS;
    }
    if (report->order != GS_MEASURE_TOTAL)
        layout.measures[GS_MEASURE_TOTAL] = 0;
    if (!has_several_apis(&report->table))
        layout.api = 0;
    limit_word(&layout.api);
    limit_word(&layout.kind);
    if (layout.terminal.width == GS_ANY_WIDTH)
        layout.name = GS_ANY_WIDTH;
    else
        fit_to_terminal(&layout, report->order, needs_hash);
    return layout;
}

static void print_right(FILE *out, const char *text, size_t width)
{
    if (width > 0)
        gs_print_cell(out, text, width);
}

static void print_left(FILE *out, const char *text, size_t width)
{
    if (width == 0)
        return;
    size_t used = gs_safe_width(text);
    gs_print_safe(out, text, width);
    fprintf(out, "%*s", (int)(used < width ? width - used : 0) + GAP, "");
}

static void print_bar(FILE *out, double share, const struct layout *layout)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    if (layout->bar == 0)
        return;
    size_t left = (size_t)(share * (double)layout->bar * 8 + 0.5);
    fputs(layout->terminal.accent, out);
    for (size_t i = 0; i < layout->bar; i++) {
        size_t filled = left < 8 ? left : 8;
        fputs(eighths[filled], out);
        left -= filled;
    }
    fprintf(out, "%s%*s", layout->terminal.plain, GAP, "");
}

static void print_heading(FILE *out, const struct layout *layout)
{
    fputs(layout->terminal.bold, out);
    print_right(out, "share", layout->share);
    print_left(out, "", layout->bar);
    for (size_t i = 0; i < GS_COUNT_OF(columns); i++)
        print_right(out, gs_measure_name(columns[i]), layout->measures[columns[i]]);
    print_right(out, "compile", layout->compile);
    print_right(out, "bytes", layout->bytes);
    print_right(out, "bandwidth", layout->bandwidth);
    print_left(out, "api", layout->api);
    print_left(out, "kind", layout->kind);
    print_left(out, "hash", layout->hash);
    fprintf(out, "name%s\n", layout->terminal.plain);
}

static void print_identity(FILE *out, const struct gs_row *row, const char *name,
                           const struct layout *layout)
{
    char text[GS_UNIT_TEXT_SIZE];
    fputs(layout->terminal.dim, out);
    print_left(out, row->api, layout->api);
    print_left(out, row->kind, layout->kind);
    print_left(out, gs_format_short_hash(row->has_shader, row->shader.hash, text), layout->hash);
    fputs(layout->terminal.plain, out);

    size_t indent = row->is_part ? GAP : 0;
    size_t width = layout->name == GS_ANY_WIDTH ? GS_ANY_WIDTH : layout->name - indent;
    fprintf(out, "%*s", (int)indent, "");
    gs_print_safe(out, name, width);
    if (row->has_other_names && gs_safe_width(name) + strlen(other_names) <= width)
        fprintf(out, "%s%s%s", layout->terminal.dim, other_names, layout->terminal.plain);
    fputc('\n', out);
}

static void print_row(FILE *out, const struct gs_row *row, const char *name, double share,
                      const struct layout *layout)
{
    char text[GS_UNIT_TEXT_SIZE];
    print_right(out, gs_row_has(row, GS_MEASURE_SELF) ? gs_format_share(share, text) : "-",
                layout->share);
    print_bar(out, share, layout);
    for (size_t i = 0; i < GS_COUNT_OF(columns); i++)
        print_right(out, format_measure(row, columns[i], text), layout->measures[columns[i]]);
    print_right(out, format_compile(row, text), layout->compile);
    print_right(out, format_bytes(row, text), layout->bytes);
    print_right(out, format_bandwidth(row, text), layout->bandwidth);
    print_identity(out, row, name, layout);
}

static void print_member(FILE *out, const struct gs_pass_member *member,
                         const struct layout *layout)
{
    char text[GS_UNIT_TEXT_SIZE];
    print_right(out, "", layout->share);
    print_left(out, "", layout->bar);
    for (size_t i = 0; i < GS_COUNT_OF(columns); i++)
        print_right(out, columns[i] == GS_MEASURE_CALLS ? gs_format_count(member->calls, text) : "",
                    layout->measures[columns[i]]);
    print_right(out, "", layout->compile);
    print_right(out, "", layout->bytes);
    print_right(out, "", layout->bandwidth);
    print_identity(out, member->row, member->row->name, layout);
}

static void print_members(FILE *out, const struct gs_report *report, const struct gs_row *pass,
                          const struct layout *layout)
{
    size_t shown = shown_members(report, pass);
    for (size_t i = 0; i < shown; i++)
        print_member(out, pass->members.items[i], layout);
    if (shown == pass->members.count && !pass->has_unlisted_members)
        return;
    char text[GS_UNIT_TEXT_SIZE];
    fprintf(out, "%*s%sand %s more%s\n", (int)(width_before_name(layout) + GAP), "",
            layout->terminal.dim,
            pass->has_unlisted_members ? "some"
                                       : gs_format_count(pass->members.count - shown, text),
            layout->terminal.plain);
}

void gs_report_print_table(FILE *out, const struct gs_report *report)
{
    const struct gs_shader_table *table = &report->table;
    gs_kernel_names names = gs_row_names(report, GS_ANY_WIDTH);
    struct layout layout = lay_out(out, report, &names, false);
    if (layout.name != GS_ANY_WIDTH) {
        if (!gs_row_names_are_distinct(report, layout.name))
            layout = lay_out(out, report, &names, true);
        gs_kernel_names_finish(&names);
        names = gs_row_names(report, layout.name);
    }

    size_t shown = gs_report_shown_rows(report);
    uint64_t hidden_ns = table->self_ns;
    uint64_t hidden_compile_ns = table->compile_ns;
    print_heading(out, &layout);
    for (size_t i = 0; i < shown; i++) {
        uint64_t self_ns = table->rows.items[i]->measures[GS_MEASURE_SELF];
        print_row(out, table->rows.items[i], gs_row_name(&names, table->rows.items[i]),
                  gs_shader_table_share(table, self_ns), &layout);
        print_members(out, report, table->rows.items[i], &layout);
        hidden_ns -= self_ns;
        hidden_compile_ns -= table->rows.items[i]->compile_ns;
    }
    gs_kernel_names_finish(&names);
    if (shown == table->rows.count)
        return;

    char text[GS_UNIT_TEXT_SIZE];
    size_t hidden = table->rows.count - shown;
    fputs(layout.terminal.dim, out);
    bool has_time = hidden_ns > 0 || hidden_compile_ns == 0;
    print_right(out,
                has_time ? gs_format_share(gs_shader_table_share(table, hidden_ns), text) : "-",
                layout.share);
    print_left(out, "", layout.bar);
    print_right(out, has_time ? gs_format_time(hidden_ns, text) : "-",
                layout.measures[GS_MEASURE_SELF]);
    fprintf(out, "in %s more row%s%s\n", gs_format_count(hidden, text), gs_plural(hidden),
            layout.terminal.plain);
}
