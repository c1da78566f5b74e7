/* The text view: what was traced, the table, and the caveats. */
#include <inttypes.h>
#include <string.h>

#include "cli/common/messages.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/views.h"

enum {
    LABEL_WIDTH = 10,
    MAX_LISTED = 8,
};

struct page {
    FILE *out;
    struct gs_terminal terminal;
};

void gs_report_print_label(FILE *out, const char *label)
{
    struct gs_terminal terminal = gs_terminal_of(out);
    fprintf(out, "%s%-*s%s", terminal.dim, LABEL_WIDTH, label, terminal.plain);
}

void gs_report_print_process(FILE *out, const char *name, uint32_t pid)
{
    gs_report_print_label(out, "Process");
    gs_print_safe(out, name, GS_ANY_WIDTH);
    fprintf(out, ", pid %" PRIu32 "\n", pid);
}

static void print_paths(const struct page *page, const struct gs_report *report)
{
    gs_report_print_label(page->out, "Trace");
    gs_print_safe(page->out, report->paths[0], GS_ANY_WIDTH);
    if (report->path_count > 1)
        fprintf(page->out, " and %zu more", report->path_count - 1);
    if (!report->complete)
        fprintf(page->out, " %s(incomplete)%s", page->terminal.alert, page->terminal.plain);
    fputc('\n', page->out);
}

static void print_program(const struct page *page, const struct gs_event *process)
{
    size_t width = page->terminal.width;
    if (width != GS_ANY_WIDTH && width > LABEL_WIDTH)
        width -= LABEL_WIDTH;
    gs_print_safe(page->out, gs_arg_text(process, "command_line"), width);
}

static void print_device(const struct page *page, const struct gs_event *device)
{
    gs_print_safe(page->out, gs_arg_text(device, "name"), GS_ANY_WIDTH);
    const char *driver = gs_arg_text(device, "driver");
    fputs(*driver ? ", " : "", page->out);
    gs_print_safe(page->out, driver, GS_ANY_WIDTH);
}

/* One line for each different value of `key`: the ranks of a job all say the same. */
static void print_distinct(const struct page *page, const char *label,
                           const struct gs_record_list *list, const char *key,
                           void (*print)(const struct page *, const struct gs_event *))
{
    const char *listed[MAX_LISTED];
    size_t count = 0;
    for (size_t item = 0; item < list->kept.count; item++) {
        const struct gs_event *record = list->kept.items[item];
        const char *value = gs_arg_text(record, key);
        bool is_new = *value != '\0';
        for (size_t i = 0; i < count; i++)
            is_new = is_new && strcmp(listed[i], value) != 0;
        if (!is_new)
            continue;
        gs_report_print_label(page->out, count == 0 ? label : "");
        if (count == MAX_LISTED) {
            fputs("and others\n", page->out);
            return;
        }
        listed[count++] = value;
        print(page, record);
        fputc('\n', page->out);
    }
}

static void print_totals(const struct page *page, const struct gs_report *report)
{
    const struct gs_shader_table *table = &report->table;
    uint64_t frames = report->summary.frames;
    uint64_t outside_ns = gs_report_outside_ns(report);
    char time[GS_UNIT_TEXT_SIZE];
    char count[GS_UNIT_TEXT_SIZE];
    gs_report_print_label(page->out, "GPU time");
    fprintf(page->out, "%s%s%s in %s call%s", page->terminal.bold,
            gs_format_time(table->self_ns, time), page->terminal.plain,
            gs_format_count(table->calls, count), gs_plural(table->calls));
    if (frames > 0)
        fprintf(page->out, " over %s frame%s, %s a frame", gs_format_count(frames, count),
                gs_plural(frames), gs_format_time((table->self_ns - outside_ns) / frames, time));
    if (frames > 0 && outside_ns > 0)
        fprintf(page->out, " and %s outside them", gs_format_time(outside_ns, time));
    fputc('\n', page->out);
    gs_report_print_frame_range(page->out, report);
}

void gs_report_print_frame_range(FILE *out, const struct gs_report *report)
{
    if (!report->frames)
        return;
    gs_report_print_label(out, "Frames");
    fprintf(out, "%" PRIu64, report->frames->first);
    if (report->frames->last == UINT64_MAX)
        fputs(" to the end", out);
    else if (report->frames->last != report->frames->first)
        fprintf(out, " to %" PRIu64, report->frames->last);
    fputc('\n', out);
}

void gs_report_print_head(FILE *out, const struct gs_report *report)
{
    struct page page = {out, gs_terminal_of(out)};
    const struct gs_record_list *records = report->summary.records;
    print_paths(&page, report);
    print_distinct(&page, "Program", &records[GS_RECORD_KIND_PROCESS], "command_line",
                   print_program);
    print_distinct(&page, "Device", &records[GS_RECORD_KIND_DEVICE], "name", print_device);
    gs_recorded_print(out, &report->recorded, "Recorded");
}

void gs_report_print_beside_csv(const struct gs_report *report)
{
    gs_flush_results();
    gs_recorded_print(stderr, &report->recorded, "Recorded");
    if (report->subject == GS_SUBJECT_RANKS)
        gs_report_print_rank_caveats(stderr, report);
    gs_report_print_caveats(stderr, report, true);
}

bool gs_report_print_text(FILE *out, const struct gs_report *report)
{
    gs_report_print_head(out, report);
    if (report->table.rows.count > 0 || report->zones == 0) {
        print_totals(&(struct page){out, gs_terminal_of(out)}, report);
        fputc('\n', out);
        if (report->table.rows.count > 0)
            gs_report_print_table(out, report);
        else
            fputs("No GPU work was timed.\n", out);
    }
    fputc('\n', out);
    gs_report_print_zone_hint(out, report);
    gs_report_print_caveats(out, report, true);
    return true;
}
