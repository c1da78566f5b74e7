/* The caveats below a report: losses, failures, notices and warnings. */
#include <inttypes.h>
#include <string.h>

#include "analysis/short_names.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/views.h"

enum {
    MAX_NOTICES = 20,
    MAX_FAILURES = 20,
    MAX_IN_FLIGHT = 100,
};

static void print_alert(FILE *out, const char *label)
{
    struct gs_terminal terminal = gs_terminal_of(out);
    fprintf(out, "%s%s%s", terminal.alert, label, terminal.plain);
}

static void print_warning(FILE *out, const char *sentence)
{
    static const char label[] = "Warning: ";
    print_alert(out, label);
    gs_print_wrapped(out, sentence, strlen(label), gs_terminal_of(out).width);
}

static void print_reason(FILE *out, uint64_t count, enum gs_loss_kind kind, const char *why)
{
    char text[GS_UNIT_TEXT_SIZE];
    if (count > 0)
        fprintf(out, "  %s %s: %s\n", gs_format_count(count, text), gs_loss_kind_name(kind), why);
}

/* The reader of another tool's file makes up a process record, with no version of ours. */
static bool has_foreign_process(const struct gs_report *report)
{
    GS_ARRAY_FOR_EACH (process, &report->summary.records[GS_RECORD_KIND_PROCESS].kept)
        if (gs_arg_number(*process, "format") != GS_NONE && !*gs_arg_text(*process, "version"))
            return true;
    return false;
}

static void print_losses(FILE *out, const struct gs_report *report, bool show_zeros)
{
    const struct gs_loss_counts *losses = &report->summary.losses;
    uint64_t dropped = losses->by_kind[GS_LOSS_KIND_DROPPED];
    uint64_t untimed = losses->by_kind[GS_LOSS_KIND_UNTIMED];
    uint64_t filtered = losses->by_kind[GS_LOSS_KIND_FILTERED];
    bool any = dropped || untimed || filtered;
    if (!any && !show_zeros)
        return;

    struct gs_terminal terminal = gs_terminal_of(out);
    bool is_foreign = has_foreign_process(report);
    if (!any && is_foreign) {
        fprintf(out, "%sThe file's format doesn't say whether any work was lost.%s\n", terminal.dim,
                terminal.plain);
        return;
    }
    char text[GS_UNIT_TEXT_SIZE];
    fputs(dropped || untimed ? terminal.alert : terminal.dim, out);
    fputs(is_foreign ? "At least " : "", out);
    fprintf(out, "%s dropped", gs_format_count(dropped, text));
    fprintf(out, ", %s untimed", gs_format_count(untimed, text));
    if (filtered)
        fprintf(out, ", %s filtered", gs_format_count(filtered, text));
    fprintf(out, "%s%s\n", any && report->frames ? " in the whole trace" : "", terminal.plain);

    for (enum gs_loss_kind kind = 0; kind < GS_LOSS_KIND_COUNT; kind++) {
        uint64_t explained = 0;
        for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++) {
            if (gs_loss_kind(loss) != kind)
                continue;
            print_reason(out, losses->by_reason[loss], kind, gs_loss_explanation(loss));
            explained += losses->by_reason[loss];
        }
        if (losses->by_kind[kind] > explained)
            print_reason(out, losses->by_kind[kind] - explained, kind,
                         "for reasons that this version of gpuspan doesn't know");
    }
}

static void print_notice(FILE *out, const struct gs_event *notice)
{
    print_alert(out, "Notice: ");
    gs_print_safe(out, gs_arg_text(notice, "text"), GS_ANY_WIDTH);
}

static void print_calls(FILE *out, uint64_t calls, const char *name, const char *hash)
{
    char text[GS_UNIT_TEXT_SIZE];
    fprintf(out, "%s call%s of ", gs_format_count(calls, text), gs_plural(calls));
    gs_print_safe(out, name, GS_ANY_WIDTH);
    fputs(*hash ? ", hash " : "", out);
    gs_print_safe(out, hash, GS_ANY_WIDTH);
}

static void print_failure(FILE *out, const struct gs_event *failure)
{
    fputs("  ", out);
    print_calls(out, gs_arg_number(failure, "calls"), gs_arg_text(failure, "name"),
                gs_arg_text(failure, "hash"));
    fprintf(out, ", with status %" PRId64, gs_arg_integer(failure, "status"));
}

static void print_in_flight(FILE *out, const struct gs_event *record)
{
    if (gs_arg_number(record, "calls") != GS_NONE) {
        fputs("    ", out);
        print_calls(out, gs_arg_number(record, "calls"), gs_arg_text(record, "name"),
                    gs_arg_text(record, "shader"));
        return;
    }
    fprintf(out, "  submit %" PRIu64, gs_arg_number(record, "submit"));
    if (gs_arg_number(record, "frame") != GS_NONE)
        fprintf(out, " of frame %" PRIu64, gs_arg_number(record, "frame"));
    fputs(" on ", out);
    gs_print_safe(out, gs_arg_text(record, "queue"), GS_ANY_WIDTH);
}

static void print_hidden(FILE *out, const struct gs_record_list *list, size_t shown)
{
    uint64_t hidden = list->kept.count - shown + list->left_out;
    if (hidden > 0)
        fprintf(out, "  and %" PRIu64 " more: see --format json\n", hidden);
}

static bool have_same(const struct gs_event *a, const struct gs_event *b, const char *key)
{
    return strcmp(gs_arg_text(a, key), gs_arg_text(b, key)) == 0;
}

/* In CUDA each launch is a submit, so one line stands for a run of launches of one kernel. Returns
 * the index of the record after the run. */
static size_t print_launches(FILE *out, const struct gs_record_list *list, size_t next)
{
    const struct gs_event *first = list->kept.items[next];
    uint64_t calls = 0;
    for (; next < list->kept.count && have_same(list->kept.items[next], first, "queue"); next++) {
        const struct gs_event *record = list->kept.items[next];
        if (gs_arg_number(record, "calls") == GS_NONE)
            continue;
        if (!have_same(record, first, "name") || !have_same(record, first, "shader"))
            break;
        calls += gs_arg_number(record, "calls");
    }

    const char *name = gs_arg_text(first, "name");
    const char *hash = gs_arg_text(first, "shader");
    struct gs_bytes outline = {0};
    gs_cxx_outline(name, &outline);
    gs_bytes_append(&outline, "", 1);
    fputs("    ", out);
    print_calls(out, calls, *hash && !outline.failed ? (const char *)outline.items : name, hash);
    gs_bytes_finish(&outline);
    return next;
}

static void print_all_in_flight(FILE *out, const struct gs_record_list *list)
{
    static const char cuda_prefix[] = "CUDA ";
    size_t next = 0;
    for (size_t lines = 0; next < list->kept.count && lines < MAX_IN_FLIGHT; lines++) {
        const struct gs_event *record = list->kept.items[next];
        const char *queue = gs_arg_text(record, "queue");
        if (strncmp(queue, cuda_prefix, strlen(cuda_prefix)) != 0) {
            print_in_flight(out, list->kept.items[next++]);
        } else if (gs_arg_number(record, "calls") != GS_NONE) {
            next = print_launches(out, list, next);
        } else {
            fputs("  ", out);
            gs_print_safe(out, queue, GS_ANY_WIDTH);
            fputs(", oldest first", out);
            next++;
        }
        fputc('\n', out);
    }
    print_hidden(out, list, next);
}

static void print_records(FILE *out, const struct gs_record_list *list, size_t limit,
                          void (*print)(FILE *, const struct gs_event *))
{
    size_t shown = list->kept.count < limit ? list->kept.count : limit;
    for (size_t i = 0; i < shown; i++) {
        print(out, list->kept.items[i]);
        fputc('\n', out);
    }
    print_hidden(out, list, shown);
}

static void print_compile_time(FILE *out, const struct gs_report *report)
{
    char time[GS_UNIT_TEXT_SIZE];
    char sentence[160];
    if (report->table.compile_ns == 0 || report->subject == GS_SUBJECT_EVENTS ||
        report->subject == GS_SUBJECT_PAGE)
        return;
    snprintf(sentence, sizeof sentence,
             "First calls spent about %s compiling. That counts as busy, but in no self time.",
             gs_format_time(report->table.compile_ns, time));
    gs_print_wrapped(out, sentence, 0, gs_terminal_of(out).width);
}

void gs_report_print_caveats(FILE *out, const struct gs_report *report, bool show_zeros)
{
    print_compile_time(out, report);
    gs_report_print_recorder(out, report);
    print_losses(out, report, show_zeros);

    const struct gs_record_list *records = report->summary.records;
    if (records[GS_RECORD_KIND_FAILED].kept.count > 0)
        print_alert(out, "Failed:\n");
    print_records(out, &records[GS_RECORD_KIND_FAILED], MAX_FAILURES, print_failure);
    print_records(out, &records[GS_RECORD_KIND_NOTICE], MAX_NOTICES, print_notice);
    if (records[GS_RECORD_KIND_IN_FLIGHT].kept.count > 0)
        print_alert(out, "In flight when the device was lost:\n");
    print_all_in_flight(out, &records[GS_RECORD_KIND_IN_FLIGHT]);

    struct gs_warnings warnings;
    gs_report_warnings(report, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        print_warning(out, warnings.sentences[i]);
    if (!report->complete)
        print_warning(out, "the trace is incomplete: the program was killed or is still running, "
                           "or the file was cut. Later work is missing from all these counts.");
}
