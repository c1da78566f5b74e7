/* The ranks as text: their totals, then each kernel's slowest. */
#include <string.h>

#include "base/bytes.h"
#include "cli/common/kernel_names.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/views.h"

enum {
    MAX_LISTED_RANKS = 16,
    MAX_LISTED_GAPS = 3,
    MAX_RANK_WIDTH = 12,
    NUMBER_WIDTH = 7,
    CALLS_WIDTH = 9,
    EXCESS_WIDTH = 9,
    GAP = 2,
};

static void append(struct gs_bytes *text, const char *before, const char *name)
{
    gs_bytes_append(text, before, strlen(before));
    gs_bytes_append(text, name, strlen(name));
}

char *gs_report_missing_ranks(const struct gs_rank_table *table,
                              const struct gs_rank_kernel *kernel, size_t max_gaps)
{
    struct gs_bytes text = {0};
    struct gs_rank_gap gap;
    for (size_t cursor = 0, gaps = 0; gs_rank_next_gap(table, kernel, &cursor, &gap); gaps++) {
        append(&text, gaps ? " " : "", gaps < max_gaps ? gap.first->name : "…");
        if (gaps == max_gaps)
            break;
        if (gap.last != gap.first)
            append(&text, "..", gap.last->name);
    }
    gs_bytes_append(&text, "", 1);
    if (!text.failed)
        return (char *)text.items;
    gs_bytes_finish(&text);
    return NULL;
}

static size_t rank_width(const struct gs_rank_table *table)
{
    size_t width = strlen("rank");
    GS_ARRAY_FOR_EACH (rank, &table->ranks)
        if (gs_safe_width((*rank)->name) > width)
            width = gs_safe_width((*rank)->name);
    return width < MAX_RANK_WIDTH ? width : MAX_RANK_WIDTH;
}

static void print_rank(FILE *out, const struct gs_rank *rank, size_t width)
{
    size_t used = gs_safe_width(rank->name);
    fprintf(out, "%*s", (int)(used < width ? width - used : 0), "");
    gs_print_safe(out, rank->name, width);
    fprintf(out, "%*s", GAP, "");
}

static void print_time(FILE *out, uint64_t time_ns)
{
    char text[GS_UNIT_TEXT_SIZE];
    gs_print_cell(out, gs_format_time(time_ns, text), NUMBER_WIDTH);
}

static void print_calls(FILE *out, uint64_t calls)
{
    char text[GS_UNIT_TEXT_SIZE];
    gs_print_cell(out, gs_format_count(calls, text), CALLS_WIDTH);
}

static void print_excess(FILE *out, uint64_t time_ns, uint64_t median_ns)
{
    enum {
        RATIO_FOR_TIMES = 10
    };
    char text[GS_UNIT_TEXT_SIZE] = "-";
    double ratio = median_ns > 0 ? (double)time_ns / (double)median_ns : 0;
    if (ratio >= RATIO_FOR_TIMES)
        snprintf(text, sizeof text, "%.0fx", ratio);
    else if (median_ns > 0)
        snprintf(text, sizeof text, "%+.1f%%", (ratio - 1) * 100);
    gs_print_cell(out, text, EXCESS_WIDTH);
}

static int slower_first(const void *left, const void *right)
{
    const struct gs_rank *a = left;
    const struct gs_rank *b = right;
    if (a->self_ns != b->self_ns)
        return a->self_ns < b->self_ns ? 1 : -1;
    return a->place < b->place ? -1 : 1;
}

static void print_total(FILE *out, const struct gs_rank_table *table, const struct gs_rank *rank,
                        size_t width)
{
    struct gs_terminal terminal = gs_terminal_of(out);
    char text[GS_UNIT_TEXT_SIZE];
    print_rank(out, rank, width);
    print_time(out, rank->self_ns);
    print_excess(out, rank->self_ns, table->spread.median_ns);
    print_calls(out, rank->calls);
    gs_print_safe(out, *rank->host ? rank->host : "-", GS_ANY_WIDTH);
    fputs(rank->has_other_hosts ? " and others" : "", out);
    if (rank->processes > 1)
        fprintf(out, ", %s processes", gs_format_count(rank->processes, text));
    if (rank->unfinished > 0)
        fprintf(out, " %s(incomplete)%s", terminal.alert, terminal.plain);
    fputc('\n', out);
}

/* Of many ranks, the slowest and the fastest. */
static bool print_totals(FILE *out, const struct gs_rank_table *table, size_t width)
{
    size_t count = table->ranks.count;
    struct gs_rank *ranks = calloc(count, sizeof *ranks);
    if (!ranks)
        return false;
    for (size_t i = 0; i < count; i++)
        ranks[i] = *table->ranks.items[i];
    qsort(ranks, count, sizeof *ranks, slower_first);

    struct gs_terminal terminal = gs_terminal_of(out);
    char text[GS_UNIT_TEXT_SIZE];
    fprintf(out, "%s%*s     self  vs median      calls  host%s\n", terminal.bold, (int)width,
            "rank", terminal.plain);
    for (size_t i = 0; i < count; i++) {
        if (i == MAX_LISTED_RANKS / 2 && count > MAX_LISTED_RANKS) {
            i += count - MAX_LISTED_RANKS;
            fprintf(out, "%s(%s more: see --format csv)%s\n", terminal.dim,
                    gs_format_count(count - MAX_LISTED_RANKS, text), terminal.plain);
        }
        print_total(out, table, &ranks[i], width);
    }
    free(ranks);
    return true;
}

static bool print_missing(FILE *out, const struct gs_rank_table *table,
                          const struct gs_rank_kernel *kernel)
{
    size_t lacking = table->ranks.count - kernel->shares.count;
    if (lacking == 0)
        return true;
    char *missing = gs_report_missing_ranks(table, kernel, MAX_LISTED_GAPS);
    if (!missing)
        return false;
    struct gs_terminal terminal = gs_terminal_of(out);
    fprintf(out, " %s(not on rank%s ", terminal.dim, gs_plural(lacking));
    gs_print_safe(out, missing, GS_ANY_WIDTH);
    fprintf(out, ")%s", terminal.plain);
    free(missing);
    return true;
}

static void print_spread(FILE *out, const struct gs_rank_table *table,
                         const struct gs_rank_spread *spread, size_t width)
{
    print_rank(out, table->ranks.items[spread->slowest.place], width);
    print_time(out, spread->slowest.self_ns);
    print_excess(out, spread->slowest.self_ns, spread->median_ns);
    print_calls(out, spread->slowest.calls);
    print_time(out, spread->median_ns);
    print_time(out, spread->fastest.self_ns);
    print_rank(out, table->ranks.items[spread->fastest.place], width);
}

static bool print_kernels(FILE *out, const struct gs_report *report, size_t width)
{
    const struct gs_rank_table *table = &report->rank_table;
    struct gs_terminal terminal = gs_terminal_of(out);
    size_t used = 2 * width + (size_t)(3 * NUMBER_WIDTH + EXCESS_WIDTH + CALLS_WIDTH +
                                       GS_SHORT_HASH_DIGITS + 8 * GAP);
    size_t name_width = gs_width_left(&terminal, used);
    size_t shown = gs_report_top_of(report, table->kernels.count);
    gs_kernel_names names = {0};
    for (size_t i = 0; i < shown; i++) {
        const struct gs_row *row = table->kernels.items[i]->row;
        if (row->is_cxx_kernel)
            gs_kernel_names_add(&names, row->name);
    }
    gs_kernel_names_shorten(&names, name_width);

    fprintf(out,
            "\n%s%*s  slowest  vs median      calls   median  fastest  %*s  hash      name%s\n",
            terminal.bold, (int)width, "rank", (int)width, "rank", terminal.plain);
    bool has_memory = true;
    char text[GS_UNIT_TEXT_SIZE];
    for (size_t i = 0; i < shown && has_memory; i++) {
        const struct gs_rank_kernel *kernel = table->kernels.items[i];
        const struct gs_row *row = kernel->row;
        print_spread(out, table, &kernel->spread, width);
        fprintf(out, "%s%-*s%s  ", terminal.dim, GS_SHORT_HASH_DIGITS,
                gs_format_short_hash(row->has_shader, row->shader.hash, text), terminal.plain);
        gs_print_safe(out, gs_kernel_name(&names, row->name), name_width);
        has_memory = print_missing(out, table, kernel);
        fputc('\n', out);
    }
    gs_kernel_names_finish(&names);
    size_t hidden = table->kernels.count - shown;
    if (hidden > 0)
        fprintf(out, "%s(%s more row%s)%s\n", terminal.dim, gs_format_count(hidden, text),
                gs_plural(hidden), terminal.plain);
    return has_memory;
}

static void print_incomplete_ranks(FILE *out, const struct gs_rank_table *table)
{
    char text[GS_UNIT_TEXT_SIZE];
    size_t count = 0;
    GS_ARRAY_FOR_EACH (rank, &table->ranks) {
        if ((*rank)->unfinished == 0 || ++count > MAX_LISTED_RANKS)
            continue;
        fputs(count == 1 ? "Incomplete, and so may look fast: rank " : ", ", out);
        gs_print_safe(out, (*rank)->name, MAX_RANK_WIDTH);
    }
    if (count > MAX_LISTED_RANKS)
        fprintf(out, " and %s more", gs_format_count(count - MAX_LISTED_RANKS, text));
    fputs(count > 0 ? ".\n" : "", out);
}

void gs_report_print_rank_caveats(FILE *out, const struct gs_report *report)
{
    const struct gs_rank_table *table = &report->rank_table;
    char count[GS_UNIT_TEXT_SIZE];
    char time[GS_UNIT_TEXT_SIZE];
    print_incomplete_ranks(out, table);
    if (table->absent_ranks > 0)
        fprintf(out, "The trace lacks %s rank%s between its first and its last.\n",
                gs_format_count(table->absent_ranks, count), gs_plural(table->absent_ranks));
    if (table->unranked.processes > 0)
        fprintf(out, "Left out for having no rank: %s process%s with %s of GPU time.\n",
                gs_format_count(table->unranked.processes, count),
                table->unranked.processes == 1 ? "" : "es",
                gs_format_time(table->unranked.self_ns, time));
}

bool gs_report_print_ranks_text(FILE *out, const struct gs_report *report)
{
    const struct gs_rank_table *table = &report->rank_table;
    char count[GS_UNIT_TEXT_SIZE];
    char time[GS_UNIT_TEXT_SIZE];
    gs_report_print_head(out, report);
    gs_report_print_frame_range(out, report);
    gs_report_print_label(out, "Ranks");
    fprintf(out, "%s, with a median GPU time of %s\n\n", gs_format_count(table->ranks.count, count),
            gs_format_time(table->spread.median_ns, time));
    size_t width = rank_width(table);
    if (!print_totals(out, table, width))
        return false;
    if (table->kernels.count == 0)
        fputs("\nNo GPU work was timed on any rank.\n", out);
    else if (!print_kernels(out, report, width))
        return false;
    fputc('\n', out);
    gs_report_print_rank_caveats(out, report);
    gs_report_print_caveats(out, report, true);
    return true;
}
