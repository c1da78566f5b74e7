#include "cli/doctor/examination.h"

#include <inttypes.h>
#include <string.h>

#include "cli/common/messages.h"
#include "cli/doctor/remedies.h"
#include "model/event_args.h"
#include "model/queue_kind.h"

struct job_reading {
    struct gs_job_trace trace;
    struct gs_distribution kernels;
};

/* Returns NULL for a text that is absent. */
static const char *intern_arg(const struct gs_event *event, const char *name)
{
    return gs_intern_text(gs_arg_text(event, name));
}

static double number_of(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = gs_event_find_arg(event, name);
    if (arg && arg->type == GS_ARG_DOUBLE)
        return arg->as_double;
    return arg && arg->type == GS_ARG_UINT ? (double)arg->as_uint : 0;
}

static void take_record(struct gs_job_trace *trace, const struct gs_event *record)
{
    if (strcmp(record->name, GS_RECORD_DEVICE) == 0) {
        trace->timing.resolution_ns = number_of(record, "resolution_ns");
        trace->timing.clock = intern_arg(record, "clock");
        trace->timing.clock_error_ns = (uint64_t)number_of(record, "clock_error_ns");
        trace->timing.runs_draws_together =
            gs_architecture_from_name(gs_arg_text(record, "architecture")) !=
            GS_ARCHITECTURE_IMMEDIATE;
    }
    if (strcmp(record->name, GS_RECORD_NOTICE) == 0 && !trace->notice)
        trace->notice = intern_arg(record, "text");
    if (trace->loss == GS_LOSS_NONE)
        trace->loss = gs_first_loss(record);
}

static bool take_job_event(void *context, const struct gs_event *event)
{
    struct job_reading *job = context;
    if (event->kind == GS_EVENT_RECORD)
        take_record(&job->trace, event);
    if (!gs_event_has_work(event) || event->category != GS_CATEGORY_GPU_DISPATCH || !event->shader)
        return true;
    if (event->track->timing)
        job->trace.timing.method = gs_intern_format("%s", event->track->timing);
    return gs_distribution_add(&job->kernels, event->end_ns - event->start_ns);
}

static struct gs_job_trace read_job_trace(const char *folder)
{
    struct job_reading job = {0};
    struct gs_job_trace *trace = &job.trace;
    trace->is_complete = gs_read_once(folder, take_job_event, &job) == GS_READ_COMPLETE;
    trace->kernels = job.kernels.count;
    trace->is_whole = trace->is_complete && trace->kernels == GS_PROBE_LAUNCHES &&
                      trace->loss == GS_LOSS_NONE && trace->timing.method && trace->timing.clock;
    if (trace->is_whole)
        trace->timing.empty_kernel_ns = gs_distribution_percentiles(&job.kernels).median_ns;
    gs_distribution_finish(&job.kernels);
    return *trace;
}

/* A frame is one batch, whose span comes before those of its work. */
struct frame_reading {
    struct gs_readings *shares;
    enum gs_loss loss;
    uint64_t frame_end_ns;
    uint64_t frame_ns;
    uint64_t pass_end_ns;
    size_t pass_count;
    uint64_t parts_ns[GS_PART_COUNT];
};

static void end_frame(const struct frame_reading *reading)
{
    for (size_t part = 0; reading->frame_ns > 0 && part < GS_PART_COUNT; part++)
        gs_readings_add(&reading->shares[part],
                        (double)reading->parts_ns[part] / (double)reading->frame_ns);
}

static void take_span(struct frame_reading *reading, const struct gs_event *span)
{
    if (span->category == GS_CATEGORY_GPU_SUBMIT) {
        end_frame(reading);
        *reading = (struct frame_reading){
            reading->shares, reading->loss, .frame_end_ns = span->end_ns,
            .frame_ns = gs_self_ns(span->start_ns, span->end_ns, reading->frame_end_ns)};
    } else if (span->category == GS_CATEGORY_GPU_PASS && reading->pass_count < GS_FRAME_PASSES) {
        reading->parts_ns[GS_PART_FIRST_PASS + reading->pass_count++] =
            gs_self_ns(span->start_ns, span->end_ns, reading->pass_end_ns);
        reading->pass_end_ns = span->end_ns;
    } else if (span->work.self_ns != GS_NONE) {
        for (size_t part = 0; part < GS_PART_COUNT; part++)
            if (strcmp(span->name, gs_frame_parts[part].name) == 0)
                reading->parts_ns[part] += span->work.self_ns;
    }
}

static bool take_frame_event(void *context, const struct gs_event *event)
{
    struct frame_reading *reading = context;
    if (gs_event_has_work(event))
        take_span(reading, event);
    else if (event->kind == GS_EVENT_RECORD && reading->loss == GS_LOSS_NONE)
        reading->loss = gs_first_loss(event);
    return true;
}

static struct gs_finding read_frame_trace(const struct gs_probe_runner *runner,
                                          const struct gs_trial *trial, enum gs_detail detail,
                                          struct gs_frame_samples *samples)
{
    const char *level = gs_detail_name(detail);
    struct frame_reading reading = {.shares = samples->shares[detail]};
    const char *path = gs_intern_format("%s/%s.pftrace", runner->traces, level);
    bool is_complete = gs_read_once(path, take_frame_event, &reading) == GS_READ_COMPLETE;
    end_frame(&reading);
    if (is_complete && reading.loss == GS_LOSS_NONE && reading.shares->count > 0)
        return (struct gs_finding){0};
    return gs_judge_frame_trace(trial, level, reading.loss);
}

static void read_rounds(const struct gs_trial *trial, struct gs_frame_samples *samples)
{
    for (const char *round = NULL; samples->round_count < GS_FRAME_MAX_ROUNDS &&
                                   (round = gs_trial_next(trial, GS_FACT_ROUND, round));) {
        double *times_ns = samples->rounds_ns[samples->round_count++];
        char *next = (char *)round;
        for (size_t variant = 0; variant < GS_VARIANT_COUNT; variant++)
            times_ns[variant] = (double)strtoull(next, &next, 10);
    }
}

/* Runs the frame untraced and at each level of detail, on a device where the launcher works. */
static void examine_frame(struct gs_probe_runner *runner, struct gs_api_checkup *checkup,
                          size_t device, uint64_t length_ns)
{
    static struct gs_frame_samples samples;
    memset(&samples, 0, sizeof samples);
    samples.by_pass = checkup->devices[device].timings[0].runs_draws_together;
    struct gs_frame_checkup *frame = &checkup->devices[device].frame;
    frame->finding = gs_check_part(checkup->api->frame_probe);
    if (frame->finding.health != GS_HEALTH_OK)
        return;

    gs_progress_count("Measuring what tracing does to a frame, devices", device,
                      checkup->device_count);
    const char *const *argv =
        GS_WORDS(gs_installed_path(checkup->api->frame_probe), gs_intern_format("%zu", device),
                 samples.by_pass ? "passes" : "shaders", gs_intern_format("%" PRIu64, length_ns),
                 gs_own_program(), gs_pattern_of_path(runner->traces));
    const struct gs_trial *trial = gs_probe_runner_run(runner, NULL, argv, length_ns);
    frame->finding = gs_judge_frame_job(checkup->api, trial);
    for (enum gs_detail detail = 0; detail < GS_FRAME_LEVELS && !frame->finding.problem; detail++)
        frame->finding = read_frame_trace(runner, trial, detail, &samples);
    if (frame->finding.problem)
        return;
    read_rounds(trial, &samples);
    gs_frame_judge(&samples, frame);
}

static const char *intern_or_null(const char *text)
{
    return text ? gs_intern_format("%s", text) : NULL;
}

static void list_devices(struct gs_probe_runner *runner, struct gs_api_checkup *checkup)
{
    const struct gs_trial *trial = gs_probe_runner_try(runner, checkup->api, NULL, "list", NULL);
    checkup->loader = intern_or_null(gs_trial_last(trial, GS_FACT_LOADER));
    checkup->loader_version = intern_or_null(gs_trial_last(trial, GS_FACT_VERSION));
    checkup->finding = gs_judge_listing(checkup->api, trial);
    if (checkup->finding.health != GS_HEALTH_OK)
        return;
    for (const char *name = NULL; checkup->device_count < GS_PROBE_MAX_DEVICES &&
                                  (name = gs_trial_next(trial, GS_FACT_DEVICE, name));) {
        const char *driver = gs_trial_next(trial, GS_FACT_DRIVER, name);
        const char *is_cpu = gs_trial_next(trial, GS_FACT_IS_CPU, name);
        checkup->devices[checkup->device_count++] =
            (struct gs_device_checkup){.name = intern_or_null(name),
                                       .driver = intern_or_null(driver),
                                       .is_cpu = is_cpu && *is_cpu == '1'};
    }
}

static const struct gs_trial *try_device(struct gs_probe_runner *runner,
                                         const struct gs_api_checkup *checkup,
                                         const struct gs_way *way, size_t device)
{
    gs_progress_count(gs_intern_format("Checking %s: %s, devices", checkup->api->title,
                                       way ? way->title : "untraced"),
                      device, checkup->device_count);
    return gs_probe_runner_try(runner, checkup->api, way, way ? "job" : "measure",
                               gs_intern_format("%zu", device));
}

static void measure_device(struct gs_probe_runner *runner, struct gs_api_checkup *checkup,
                           size_t number)
{
    struct gs_device_checkup *device = &checkup->devices[number];
    const struct gs_trial *trial = try_device(runner, checkup, NULL, number);
    device->finding = gs_judge_device(checkup->api, trial);
    if (device->finding.health == GS_HEALTH_FAILED)
        return;

    struct gs_distribution pairs = {0};
    bool has_all = true;
    for (const char *pair = NULL; has_all && (pair = gs_trial_next(trial, GS_FACT_PAIR, pair));)
        has_all = gs_distribution_add(&pairs, strtoull(pair, NULL, 10));
    device->is_measured = has_all && pairs.count > 0;
    if (device->is_measured)
        device->empty_pair = gs_distribution_percentiles(&pairs);
    gs_distribution_finish(&pairs);
}

static void note_timing(struct gs_device_checkup *device, const struct gs_timing *timing)
{
    for (size_t i = 0; i < device->timing_count; i++)
        if (strcmp(device->timings[i].method, timing->method) == 0)
            return;
    device->timings[device->timing_count++] = *timing;
}

/* Keeps the worst finding of any device. Returns false if it does not work on this one. */
static bool try_way_on(struct gs_probe_runner *runner, struct gs_api_checkup *checkup,
                       struct gs_way_checkup *result, size_t device)
{
    const struct gs_trial *trial = try_device(runner, checkup, result->way, device);
    struct gs_job_trace trace = read_job_trace(runner->traces);
    struct gs_finding finding = gs_judge_way(checkup, result->way, trial, &trace);
    if (trace.is_whole)
        note_timing(&checkup->devices[device], &trace.timing);
    if (finding.health > result->finding.health)
        result->finding = finding;
    return trace.is_whole && gs_trial_succeeded(trial);
}

static struct gs_finding check_parts(const struct gs_doctor_api *api, const struct gs_way *way)
{
    const char *const places[] = {GS_PLACE_WRITER, api->tracer, way->part};
    struct gs_finding finding = {0};
    for (size_t i = 0; i < GS_COUNT_OF(places) && places[i] && !finding.problem; i++)
        finding = gs_check_part(places[i]);
    return finding;
}

static void try_way(struct gs_probe_runner *runner, struct gs_api_checkup *checkup,
                    struct gs_way_checkup *result)
{
    result->finding = check_parts(checkup->api, result->way);
    if (result->finding.health != GS_HEALTH_OK)
        return;
    const char *failed = "";
    bool works_somewhere = false;
    for (size_t device = 0; device < checkup->device_count; device++) {
        if (!checkup->devices[device].is_measured)
            continue;
        if (try_way_on(runner, checkup, result, device))
            works_somewhere = true;
        else
            failed = gs_intern_format("%s%s device %zu", failed, *failed ? " and" : "on", device);
    }
    result->works = !*failed;
    if (works_somewhere && !result->works)
        result->finding.problem = gs_intern_format("%s, %s", failed, result->finding.problem);
}

/* Mesa installs lavapipe beside each GPU's driver, and nobody with a GPU runs a frame on it. */
static void measure_frames(struct gs_probe_runner *runner, struct gs_api_checkup *checkup,
                           uint64_t frame_ns)
{
    bool has_gpu = false;
    for (size_t i = 0; i < checkup->device_count; i++)
        has_gpu |= checkup->devices[i].is_measured && !checkup->devices[i].is_cpu;
    for (size_t i = 0; i < checkup->device_count; i++)
        if (checkup->devices[i].is_measured && !(has_gpu && checkup->devices[i].is_cpu))
            examine_frame(runner, checkup, i, frame_ns);
}

void gs_examine(struct gs_probe_runner *runner, struct gs_api_checkup *checkup, uint64_t frame_ns)
{
    checkup->finding = gs_check_part(checkup->api->probe);
    if (checkup->finding.health != GS_HEALTH_OK)
        return;
    gs_progress_count(gs_intern_format("Checking %s", checkup->api->title), 0, 1);
    list_devices(runner, checkup);

    bool has_measured = false;
    for (size_t device = 0; device < checkup->device_count; device++) {
        measure_device(runner, checkup, device);
        has_measured |= checkup->devices[device].is_measured;
    }
    for (size_t i = 0; has_measured && i < GS_MAX_WAYS && checkup->api->ways[i].id; i++) {
        checkup->ways[checkup->way_count++].way = &checkup->api->ways[i];
        try_way(runner, checkup, &checkup->ways[i]);
    }
    if (checkup->api->frame_probe && checkup->ways[0].works && frame_ns > 0)
        measure_frames(runner, checkup, frame_ns);
}
