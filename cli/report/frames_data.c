/* The frames as JSON and as CSV. */
#include <inttypes.h>

#include "cli/common/csv.h"
#include "cli/report/json.h"

static void print_difference(struct gs_json *json, const struct gs_difference *difference)
{
    gs_json_print_string(json, "{\"kind\": ", gs_difference_kind(difference));
    if (difference->name)
        gs_json_print_string(json, ", \"name\": ", difference->name);
    else
        fprintf(json->out, ", \"name\": null, \"summed\": %" PRIu64, difference->summed);
    gs_json_print_hash(json, difference->has_hash, difference->hash);
    fprintf(json->out,
            ", \"frame\": %" PRIu64 ", \"time_ns\": %" PRIu64 ", \"typical_ns\": %" PRIu64
            ", \"calls\": %" PRIu64 ", \"typical_calls\": %" PRIu64 "}",
            difference->frame, difference->time_ns, difference->typical_ns, difference->calls,
            difference->typical_calls);
}

static void print_slow_frame(struct gs_json *json, const struct gs_slow_frame *slow)
{
    const struct gs_frame *frame = &slow->frame;
    fprintf(json->out, "{\"frame\": %" PRIu64 ", \"start_ns\": %" PRIu64, frame->number,
            frame->start_ns);
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++)
        fprintf(json->out, ", \"%s_ns\": %" PRIu64, gs_frame_measure_key(measure),
                gs_frame_measure(frame, measure));
    fprintf(json->out, ", \"gpu_calls\": %" PRIu64 ", \"differences\": [", frame->gpu_calls);
    for (size_t i = 0; i < slow->differences.count; i++) {
        fputs(i ? ",\n         " : "\n         ", json->out);
        print_difference(json, &slow->differences.items[i]);
    }
    fputs("]}", json->out);
}

static void print_process(struct gs_json *json, const struct gs_process_frames *process)
{
    gs_json_print_string(json, "{\"process\": ", process->name);
    fprintf(json->out,
            ", \"pid\": %" PRIu32 ", \"frames\": %" PRIu64 ", \"first_frame\": %" PRIu64
            ", \"last_frame\": %" PRIu64 ", \"gaps\": %" PRIu64 ", \"between_ns\": %" PRIu64
            ", \"every\": %" PRIu64 ", \"exact\": %s",
            process->pid, process->count, process->first, process->last, process->gaps,
            process->between_ns, process->every,
            gs_json_boolean(process->count <= GS_EXACT_FRAMES));
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++) {
        const struct gs_frame_statistics *of = &process->statistics[measure];
        fprintf(json->out,
                ",\n     \"%s\": {\"total_ns\": %" PRIu64 ", \"mean_ns\": %" PRIu64
                ", \"min_ns\": %" PRIu64 ", \"median_ns\": %" PRIu64 ", \"p95_ns\": %" PRIu64
                ", \"p99_ns\": %" PRIu64 ", \"max_ns\": %" PRIu64 "}",
                gs_frame_measure_key(measure), of->total_ns, of->mean_ns, of->min_ns,
                of->percentiles.median_ns, of->percentiles.p95_ns, of->percentiles.p99_ns,
                of->max_ns);
    }
    fputs(",\n     \"slowest\": [", json->out);
    for (size_t i = 0; i < process->slowest.count; i++) {
        fputs(i ? ",\n       " : "\n       ", json->out);
        print_slow_frame(json, &process->slowest.items[i]);
    }
    fputs("]}", json->out);
}

bool gs_report_print_frames_json(FILE *out, const struct gs_report *report)
{
    struct gs_json json = gs_json_begin_report(out, report);
    gs_json_open_list(&json, "by_frame");
    for (size_t i = 0; i < report->frame_table.processes.count; i++) {
        gs_json_start_item(&json);
        print_process(&json, report->frame_table.processes.items[i]);
    }
    gs_json_close_list(&json);
    return gs_json_end(&json);
}

static void print_row(FILE *out, const struct gs_process_frames *process,
                      const struct gs_frame *frame)
{
    gs_csv_print_field(out, process->name);
    fprintf(out, "%" PRIu32 ",%" PRIu64 ",%" PRIu64, process->pid, frame->number, frame->start_ns);
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++)
        fprintf(out, ",%" PRIu64, gs_frame_measure(frame, measure));
    fprintf(out, ",%" PRIu64 "\n", frame->gpu_calls);
}

bool gs_report_print_frames_csv(FILE *out, const struct gs_report *report)
{
    fputs("process,pid,frame,start_ns", out);
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++)
        fprintf(out, ",%s_ns", gs_frame_measure_key(measure));
    fputs(",gpu_calls\n", out);
    for (size_t i = 0; i < report->frame_table.processes.count; i++) {
        const struct gs_process_frames *process = report->frame_table.processes.items[i];
        for (size_t row = 0; row < process->rows.count; row++)
            print_row(out, process, &process->rows.items[row]);
    }
    gs_report_print_beside_csv(report);
    return true;
}
