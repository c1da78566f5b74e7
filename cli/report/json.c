#include "cli/report/json.h"

#include <inttypes.h>
#include <math.h>

enum {
    SCHEMA = 1
};

static void print_value(struct gs_json *json, const struct gs_arg *arg)
{
    if (arg->type == GS_ARG_TEXT)
        gs_json_print_string(json, "", arg->as_text);
    else if (arg->type == GS_ARG_BOOL)
        fputs(gs_json_boolean(arg->as_bool), json->out);
    else if (arg->type == GS_ARG_UINT)
        fprintf(json->out, "%" PRIu64, arg->as_uint);
    else if (arg->type == GS_ARG_INT)
        fprintf(json->out, "%" PRId64, arg->as_int);
    else if (isfinite(arg->as_double))
        fprintf(json->out, "%.17g", arg->as_double);
    else
        fputs("null", json->out);
}

static void print_records(struct gs_json *json, const char *name, const struct gs_record_list *list)
{
    gs_json_open_list(json, name);
    for (size_t item = 0; item < list->kept.count; item++) {
        const struct gs_event *record = list->kept.items[item];
        gs_json_start_item(json);
        fputc('{', json->out);
        for (size_t i = 0; i < record->arg_count; i++) {
            gs_json_print_string(json, i ? ", " : "", record->args[i].name);
            fputs(": ", json->out);
            print_value(json, &record->args[i]);
        }
        fputc('}', json->out);
    }
    gs_json_close_list(json);
}

static void print_notices(struct gs_json *json, const struct gs_record_list *list)
{
    gs_json_open_list(json, "notices");
    for (size_t item = 0; item < list->kept.count; item++) {
        const struct gs_event *notice = list->kept.items[item];
        gs_json_start_item(json);
        gs_json_print_string(json, "", gs_arg_text(notice, "text"));
    }
    gs_json_close_list(json);
}

static void print_losses(struct gs_json *json, const struct gs_loss_counts *losses)
{
    for (enum gs_loss_kind kind = 0; kind < GS_LOSS_KIND_COUNT; kind++)
        fprintf(json->out, ",\n  \"%s\": %" PRIu64, gs_loss_kind_name(kind), losses->by_kind[kind]);
    gs_json_open_list(json, "losses");
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++) {
        if (losses->by_reason[loss] == 0)
            continue;
        gs_json_start_item(json);
        gs_json_print_string(json, "{\"kind\": ", gs_loss_kind_name(gs_loss_kind(loss)));
        gs_json_print_string(json, ", \"reason\": ", gs_loss_name(loss));
        fprintf(json->out, ", \"count\": %" PRIu64, losses->by_reason[loss]);
        gs_json_print_string(json, ", \"explanation\": ", gs_loss_explanation(loss));
        fputc('}', json->out);
    }
    gs_json_close_list(json);
}

struct gs_json gs_json_begin_report(FILE *out, const struct gs_report *report)
{
    struct gs_json json = {.out = out};
    const struct gs_summary *summary = &report->summary;
    fprintf(out, "{\n  \"schema\": %d,\n  \"complete\": %s,\n  \"frames\": %" PRIu64, SCHEMA,
            gs_json_boolean(report->complete), summary->frames);
    fprintf(out, ",\n  \"calls\": %" PRIu64 ",\n  \"self_ns\": %" PRIu64, report->table.calls,
            report->table.self_ns);
    fprintf(out, ",\n  \"outside_frames_ns\": %" PRIu64 ",\n  \"zones\": %" PRIu64,
            gs_report_outside_ns(report), report->zones);
    fprintf(out, ",\n  \"compile_ns\": %" PRIu64, report->table.compile_ns);
    gs_recorded_print_json(&json, &report->recorded, ",\n  ");
    print_losses(&json, &summary->losses);

    struct gs_warnings warnings;
    gs_report_warnings(report, &warnings);
    gs_json_print_strings(&json, "warnings", warnings.sentences, warnings.count);
    print_notices(&json, &summary->records[GS_RECORD_KIND_NOTICE]);
    print_records(&json, "in_flight", &summary->records[GS_RECORD_KIND_IN_FLIGHT]);
    print_records(&json, "failed", &summary->records[GS_RECORD_KIND_FAILED]);
    print_records(&json, "history", &summary->records[GS_RECORD_KIND_HISTORY]);
    gs_json_print_strings(&json, "traces", (const char *const *)report->paths, report->path_count);
    print_records(&json, "processes", &summary->records[GS_RECORD_KIND_PROCESS]);
    print_records(&json, "devices", &summary->records[GS_RECORD_KIND_DEVICE]);
    return json;
}
