#include "cli/doctor/job_trace.h"

#include <string.h>

#include "reader/reader.h"

struct reading {
    struct gs_job_trace trace;
    struct gs_distribution kernels;
};

static const char *text_of(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = gs_event_find_arg(event, name);
    return arg && arg->type == GS_ARG_TEXT ? gs_intern_format("%s", arg->as_text) : NULL;
}

static double number_of(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = gs_event_find_arg(event, name);
    if (arg && arg->type == GS_ARG_DOUBLE)
        return arg->as_double;
    return arg && arg->type == GS_ARG_UINT ? (double)arg->as_uint : 0;
}

enum gs_loss gs_first_loss(const struct gs_event *record)
{
    enum gs_loss loss = GS_LOSS_NONE;
    for (size_t i = 0; i < record->arg_count && loss == GS_LOSS_NONE; i++)
        loss = gs_loss_from_name(record->args[i].name);
    return loss;
}

static void take_record(struct gs_job_trace *trace, const struct gs_event *record)
{
    if (strcmp(record->name, GS_RECORD_DEVICE) == 0) {
        trace->timing.resolution_ns = number_of(record, "resolution_ns");
        trace->timing.clock = text_of(record, "clock");
        trace->timing.clock_error_ns = (uint64_t)number_of(record, "clock_error_ns");
        const char *architecture = text_of(record, "architecture");
        trace->timing.runs_draws_together = architecture && strcmp(architecture, "immediate") != 0;
    }
    if (strcmp(record->name, GS_RECORD_NOTICE) == 0 && !trace->notice)
        trace->notice = text_of(record, "text");
    if (trace->loss == GS_LOSS_NONE)
        trace->loss = gs_first_loss(record);
}

static bool take_event(void *context, const struct gs_event *event)
{
    struct reading *reading = context;
    if (event->kind == GS_EVENT_RECORD)
        take_record(&reading->trace, event);
    if (!gs_event_has_work(event) || event->category != GS_CATEGORY_GPU_DISPATCH || !event->shader)
        return true;
    if (event->track->timing)
        reading->trace.timing.method = gs_intern_format("%s", event->track->timing);
    return gs_distribution_add(&reading->kernels, event->end_ns - event->start_ns);
}

struct gs_job_trace gs_job_trace_read(const char *folder)
{
    struct reading reading = {0};
    struct gs_reader *reader = gs_reader_create(take_event, &reading);
    if (!reader)
        return reading.trace;
    reading.trace.is_complete = gs_reader_read(reader, folder) == GS_READ_COMPLETE;
    gs_reader_destroy(reader);
    reading.trace.kernels = reading.kernels.count;
    if (reading.trace.is_complete && reading.kernels.count > 0)
        reading.trace.timing.empty_kernel_ns =
            gs_distribution_percentiles(&reading.kernels).median_ns;
    gs_distribution_finish(&reading.kernels);
    return reading.trace;
}

bool gs_job_trace_is_whole(const struct gs_job_trace *trace)
{
    return trace->is_complete && trace->kernels == GS_PROBE_LAUNCHES &&
           trace->loss == GS_LOSS_NONE && trace->timing.method && trace->timing.clock;
}
