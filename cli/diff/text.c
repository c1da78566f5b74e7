/* The views for people: text and Markdown. */
#include <string.h>

#include "cli/common/kernel_names.h"
#include "cli/common/terminal.h"
#include "cli/diff/views.h"
#include "cli/report/views.h"

enum column {
    COLUMN_BASE,
    COLUMN_NEW,
    COLUMN_CHANGE,
    COLUMN_INTERVAL,
    COLUMN_VERDICT,
    COLUMN_HASH,
    COLUMN_COUNT,
};

enum {
    CELL_GAP = 2,
};

struct cells {
    char texts[COLUMN_COUNT][GS_DIFF_TEXT_SIZE];
};

struct table {
    FILE *out;
    const struct gs_diff *diff;
    struct gs_terminal terminal;
    size_t widths[COLUMN_COUNT];
    size_t name_width;
    gs_kernel_names kernels;
};

static const struct cells headings = {{"Base", "New", "Change", "Interval", "Verdict", "Hash"}};

static struct cells cells_of(const struct gs_change *row)
{
    struct cells cells = {{"-", "-"}};
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        if (row->sides[side])
            gs_format_time(row->sides[side]->median.time_ns, cells.texts[COLUMN_BASE + side]);
    if (gs_change_has_both_sides(row))
        gs_format_change(row->change, cells.texts[COLUMN_CHANGE]);
    gs_format_interval(row, cells.texts[COLUMN_INTERVAL]);
    snprintf(cells.texts[COLUMN_VERDICT], GS_DIFF_TEXT_SIZE, "%s",
             row->verdict == GS_VERDICT_SAME      ? "~"
             : row->verdict == GS_VERDICT_UNKNOWN ? "?"
                                                  : gs_verdict_name(row->verdict));
    if (gs_change_subject(row)->has_shader)
        gs_format_short_hash(true, gs_change_subject(row)->shader.hash, cells.texts[COLUMN_HASH]);
    return cells;
}

static bool is_finding(const struct gs_change *row)
{
    return row->verdict == GS_VERDICT_SLOWER || row->verdict == GS_VERDICT_FASTER;
}

static const char *name_of(const struct table *table, const struct gs_change *row)
{
    if (row == &table->diff->comparison.total)
        return gs_diff_total_name(table->diff);
    return gs_kernel_name(&table->kernels, gs_change_subject(row)->name);
}

static const char *legend_of(const struct gs_diff *diff)
{
    if (diff->comparison.total.verdict == GS_VERDICT_UNKNOWN)
        return "Times are median self time per call.";
    return "Times are median self time per call; a change is the mean over the runs.\n"
           "~ is within noise, or under 2%; the interval says how much could hide there.";
}

static void widen(struct table *table, struct cells cells)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (gs_safe_width(cells.texts[column]) > table->widths[column])
            table->widths[column] = gs_safe_width(cells.texts[column]);
}

static void lay_out(struct table *table)
{
    widen(table, headings);
    widen(table, cells_of(&table->diff->comparison.total));
    GS_ARRAY_FOR_EACH (row, &table->diff->comparison.rows)
        widen(table, cells_of(row));
    size_t used = 0;
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        used += table->widths[column] + CELL_GAP;
    table->name_width = gs_width_left(&table->terminal, used);
}

static void print_cells(const struct table *table, struct cells cells, const char *name)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        gs_print_cell(table->out, cells.texts[column], table->widths[column]);
    gs_print_safe(table->out, name, table->name_width);
}

static void print_row(const struct table *table, const struct gs_change *row)
{
    const struct gs_terminal *terminal = &table->terminal;
    const char *name = name_of(table, row);
    if (is_finding(row))
        fputs(row->verdict == GS_VERDICT_SLOWER ? terminal->alert : terminal->accent, table->out);
    print_cells(table, cells_of(row), name);
    fputs(terminal->plain, table->out);
    char remarks[GS_DIFF_TEXT_SIZE];
    if (*gs_diff_remarks(table->diff, row, remarks)) {
        bool fits = gs_safe_width(name) + strlen(remarks) + strlen("  ()") <= table->name_width;
        fprintf(table->out, "%s  %s(%s)%s", fits ? "" : "\n", terminal->dim, remarks,
                terminal->plain);
    }
    fputc('\n', table->out);
}

static void print_side(FILE *out, const struct gs_diff *diff, enum gs_side side)
{
    size_t runs = diff->comparison.sides[side].run_count;
    gs_report_print_label(out, headings.texts[COLUMN_BASE + side]);
    gs_print_safe(out, diff->sides[side].source, GS_ANY_WIDTH);
    fprintf(out, "  (%zu run%s)\n", runs, gs_plural(runs));
    gs_recorded_print(out, &diff->sides[side].recorded, "");
}

bool gs_diff_print_text(FILE *out, const struct gs_diff *diff)
{
    struct table table = {out, diff, .terminal = gs_terminal_of(out)};
    lay_out(&table);
    table.kernels = gs_diff_kernel_names(diff, table.name_width);
    print_side(out, diff, GS_SIDE_BASE);
    print_side(out, diff, GS_SIDE_NEW);
    fprintf(out, "\n%s", table.terminal.bold);
    print_cells(&table, headings, "Name");
    fprintf(out, "%s\n", table.terminal.plain);
    GS_ARRAY_FOR_EACH (row, &diff->comparison.rows)
        print_row(&table, row);
    fputc('\n', out);
    print_row(&table, &diff->comparison.total);

    char tally[GS_DIFF_TEXT_SIZE];
    fprintf(out, "\n%s\n", gs_diff_tally(diff, tally));
    fprintf(out, "%s%s%s\n", table.terminal.dim, legend_of(diff), table.terminal.plain);
    GS_ARRAY_FOR_EACH (warning, &diff->warnings) {
        fprintf(out, "%sWarning:%s ", table.terminal.alert, table.terminal.plain);
        gs_print_safe(out, *warning, GS_ANY_WIDTH);
        fputc('\n', out);
    }
    gs_kernel_names_finish(&table.kernels);
    return true;
}

/* Only in a code span does a forge leave @mentions, #numbers and addresses alone. */
static void print_code(FILE *out, const char *text, bool is_in_table)
{
    size_t fence = 1;
    for (const char *at = text; *(at += strcspn(at, "`")); at += strspn(at, "`"))
        fence = strspn(at, "`") >= fence ? strspn(at, "`") + 1 : fence;
    const char *padding = fence > 1 || !*text ? " " : "";
    for (size_t i = 0; i < fence; i++)
        fputc('`', out);
    fputs(padding, out);
    for (bool follows_backslash = false; *text; text = gs_print_safe_character(out, text)) {
        /* Some parsers take \\| for an escaped backslash and the end of the cell. */
        if (is_in_table && *text == '|')
            fputs(follows_backslash ? " \\" : "\\", out);
        follows_backslash = *text == '\\';
    }
    fputs(padding, out);
    for (size_t i = 0; i < fence; i++)
        fputc('`', out);
}

static void print_prose(FILE *out, const char *text)
{
    for (; *text; text = gs_print_safe_character(out, text)) {
        bool may_start_link = strchr(".:", *text) && text[1] && text[1] != ' ';
        if (may_start_link || strchr("\\`*_~[]<>&!|#@$", *text))
            fputc('\\', out);
    }
}

static void print_markdown_row(const struct table *table, const struct gs_change *row)
{
    FILE *out = table->out;
    fputs("| ", out);
    if (row == &table->diff->comparison.total)
        fprintf(out, "**%s**", name_of(table, row));
    else
        print_code(out, name_of(table, row), true);
    struct cells cells = cells_of(row);
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        const char *text = cells.texts[column];
        const char *mark = column == COLUMN_HASH && *text                ? "`"
                           : column == COLUMN_VERDICT && is_finding(row) ? "**"
                                                                         : "";
        fprintf(out, " | %s%s%s", mark, text, mark);
    }
    char remarks[GS_DIFF_TEXT_SIZE];
    fprintf(out, " | %s |\n", gs_diff_remarks(table->diff, row, remarks));
}

bool gs_diff_print_markdown(FILE *out, const struct gs_diff *diff)
{
    struct table table = {out, diff, .name_width = GS_ANY_WIDTH};
    table.kernels = gs_diff_kernel_names(diff, table.name_width);
    char tally[GS_DIFF_TEXT_SIZE];
    fprintf(out, "**%s**\n\n", gs_diff_tally(diff, tally));
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        size_t runs = diff->comparison.sides[side].run_count;
        fprintf(out, "- %s: ", headings.texts[COLUMN_BASE + side]);
        print_code(out, diff->sides[side].source, false);
        fprintf(out, " (%zu run%s)", runs, gs_plural(runs));
        char recorded[2 * GS_RECORDED_TEXT_SIZE];
        if (*gs_format_recorded(&diff->sides[side].recorded, recorded)) {
            fputs(", recorded ", out);
            print_code(out, recorded, false);
        }
        fputc('\n', out);
    }
    fputs("\n| Name", out);
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        fprintf(out, " | %s", headings.texts[column]);
    fputs(" | Remarks |\n|---|--:|--:|--:|--:|---|---|---|\n", out);
    GS_ARRAY_FOR_EACH (row, &diff->comparison.rows)
        print_markdown_row(&table, row);
    print_markdown_row(&table, &diff->comparison.total);
    fprintf(out, "\n%s\n", legend_of(diff));
    GS_ARRAY_FOR_EACH (warning, &diff->warnings) {
        fputs("\n> Warning: ", out);
        print_prose(out, *warning);
        fputc('\n', out);
    }
    gs_kernel_names_finish(&table.kernels);
    return true;
}
