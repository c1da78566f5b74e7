/* The frame rate that chosen events alone would allow, as text, CSV and JSON. */
#include <inttypes.h>

#include "cli/common/csv.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/json.h"

enum {
    NUMBER_WIDTH = 9,
    MAX_PROCESSES = 8,
};

static const char *format_fps(const struct gs_event_frame *frame, char text[GS_UNIT_TEXT_SIZE])
{
    if (frame->time_ns == 0)
        return "-";
    double fps = gs_event_fps(frame);
    snprintf(text, GS_UNIT_TEXT_SIZE, fps < 1 ? "%.3g" : "%.1f", fps);
    return text;
}

static void print_frames(FILE *out, const struct gs_event_process *process)
{
    struct gs_terminal terminal = gs_terminal_of(out);
    char text[GS_UNIT_TEXT_SIZE];
    fprintf(out, "%s    frame      calls       time        fps%s\n", terminal.bold, terminal.plain);
    GS_ARRAY_FOR_EACH (frame, &process->frames) {
        snprintf(text, sizeof text, "%" PRIu64, frame->number);
        gs_print_cell(out, frame->number == GS_NONE ? "none" : text, NUMBER_WIDTH);
        gs_print_cell(out, gs_format_count(frame->calls, text), NUMBER_WIDTH);
        gs_print_cell(out, gs_format_time(frame->time_ns, text), NUMBER_WIDTH);
        fprintf(out, "%*s\n", NUMBER_WIDTH, format_fps(frame, text));
    }
    fputc('\n', out);
}

static void print_middle(FILE *out, const struct gs_event_process *process)
{
    const struct gs_event_frame *middle = gs_middle_frame(process);
    struct gs_terminal terminal = gs_terminal_of(out);
    char fps[GS_UNIT_TEXT_SIZE];
    char time[GS_UNIT_TEXT_SIZE];
    char calls[GS_UNIT_TEXT_SIZE];
    if (middle->number != GS_NONE)
        fprintf(out, "Middle frame (%" PRIu64 "): ", middle->number);
    else
        fputs(process->frames.count == 1 ? "No frames, so the whole run as one: "
                                         : "Middle frame (the work in none): ",
              out);
    if (middle->time_ns == 0)
        fputs("these events took no time in it\n", out);
    else
        fprintf(out, "%s%s fps%s, from %s in %s call%s\n", terminal.bold, format_fps(middle, fps),
                terminal.plain, gs_format_time(middle->time_ns, time),
                gs_format_count(middle->calls, calls), gs_plural(middle->calls));
}

bool gs_report_print_events_text(FILE *out, const struct gs_report *report)
{
    gs_report_print_head(out, report);
    gs_report_print_frame_range(out, report);
    gs_report_print_label(out, "Events");
    const struct gs_event_names *wanted = &report->event_choice->wanted;
    for (size_t i = 0; i < wanted->count; i++)
        fprintf(out, "%s%s", wanted->names[i], i + 1 < wanted->count ? ", " : "\n\n");

    size_t count = report->event_rates.processes.count;
    for (size_t i = 0; i < count && i < MAX_PROCESSES; i++) {
        const struct gs_event_process *process = report->event_rates.processes.items[i];
        if (count > 1)
            gs_report_print_process(out, process->name, process->pid);
        if (process->frames.count > 1)
            print_frames(out, process);
        print_middle(out, process);
        fputc('\n', out);
    }
    if (count > MAX_PROCESSES)
        fprintf(out, "and %zu more: see --format csv\n\n", count - MAX_PROCESSES);
    gs_report_print_caveats(out, report, true);
    return true;
}

static void print_number(FILE *out, const struct gs_event_frame *frame, const char *none)
{
    if (frame->number == GS_NONE)
        fputs(none, out);
    else
        fprintf(out, "%" PRIu64, frame->number);
}

static void print_fps(FILE *out, const struct gs_event_frame *frame, const char *none)
{
    if (frame->time_ns == 0)
        fputs(none, out);
    else
        fprintf(out, "%.10g", gs_event_fps(frame));
}

bool gs_report_print_events_csv(FILE *out, const struct gs_report *report)
{
    fputs("process,pid,frame,calls,time_ns,fps,middle\n", out);
    GS_ARRAY_FOR_EACH (process, &report->event_rates.processes) {
        GS_ARRAY_FOR_EACH (frame, &(*process)->frames) {
            gs_csv_print_field(out, (*process)->name);
            fprintf(out, "%" PRIu32 ",", (*process)->pid);
            print_number(out, frame, "");
            fprintf(out, ",%" PRIu64 ",%" PRIu64 ",", frame->calls, frame->time_ns);
            print_fps(out, frame, "");
            fprintf(out, ",%s\n", gs_json_boolean(frame == gs_middle_frame(*process)));
        }
    }
    gs_report_print_beside_csv(report);
    return true;
}

static void print_json_frame(FILE *out, const char *before, const struct gs_event_frame *frame)
{
    fprintf(out, "%s{\"frame\": ", before);
    print_number(out, frame, "null");
    fprintf(out, ", \"calls\": %" PRIu64 ", \"time_ns\": %" PRIu64 ", \"fps\": ", frame->calls,
            frame->time_ns);
    print_fps(out, frame, "null");
    fputc('}', out);
}

bool gs_report_print_events_json(FILE *out, const struct gs_report *report)
{
    struct gs_json json = gs_json_begin_report(out, report);
    const struct gs_event_names *wanted = &report->event_choice->wanted;
    gs_json_open_list(&json, "events");
    for (size_t i = 0; i < wanted->count; i++) {
        gs_json_start_item(&json);
        gs_json_print_string(&json, "", wanted->names[i]);
    }
    gs_json_close_list(&json);

    gs_json_open_list(&json, "fps");
    GS_ARRAY_FOR_EACH (process, &report->event_rates.processes) {
        gs_json_start_item(&json);
        gs_json_print_string(&json, "{\"process\": ", (*process)->name);
        fprintf(out, ", \"pid\": %" PRIu32, (*process)->pid);
        print_json_frame(out, ",\n     \"middle\": ", gs_middle_frame(*process));
        fputs(",\n     \"frames\": [", out);
        for (size_t i = 0; i < (*process)->frames.count; i++)
            print_json_frame(out, i ? ",\n       " : "\n       ", &(*process)->frames.items[i]);
        fputs("]}", out);
    }
    gs_json_close_list(&json);
    return gs_json_end(&json);
}
