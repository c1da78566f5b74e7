#include "cli/doctor/frame_job.h"

#include <inttypes.h>
#include <string.h>

#include "cli/common/messages.h"
#include "cli/doctor/remedies.h"
#include "reader/reader.h"

/* A frame is one batch, whose span comes before those of its work. */
struct reading {
    struct gs_readings *shares;
    enum gs_loss loss;
    uint64_t frame_end_ns;
    uint64_t frame_ns;
    uint64_t pass_end_ns;
    size_t pass_count;
    uint64_t parts_ns[GS_PART_COUNT];
};

static void end_frame(const struct reading *reading)
{
    for (size_t part = 0; reading->frame_ns > 0 && part < GS_PART_COUNT; part++)
        gs_readings_add(&reading->shares[part],
                        (double)reading->parts_ns[part] / (double)reading->frame_ns);
}

static void take_span(struct reading *reading, const struct gs_event *span)
{
    if (span->category == GS_CATEGORY_GPU_SUBMIT) {
        end_frame(reading);
        *reading = (struct reading){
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

static bool take_event(void *context, const struct gs_event *event)
{
    struct reading *reading = context;
    if (gs_event_has_work(event))
        take_span(reading, event);
    else if (event->kind == GS_EVENT_RECORD && reading->loss == GS_LOSS_NONE)
        reading->loss = gs_first_loss(event);
    return true;
}

static struct gs_finding read_trace(const struct gs_lab *lab, const struct gs_trial *trial,
                                    enum gs_detail detail, struct gs_frame_samples *samples)
{
    const char *level = gs_detail_name(detail);
    struct reading reading = {.shares = samples->shares[detail]};
    struct gs_reader *reader = gs_reader_create(take_event, &reading);
    bool is_complete =
        reader && gs_reader_read(reader, gs_intern_format("%s/%s.pftrace", lab->traces, level)) ==
                      GS_READ_COMPLETE;
    gs_reader_destroy(reader);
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

static const struct gs_trial *try_frame(struct gs_lab *lab, const struct gs_doctor_api *api,
                                        size_t device, bool by_pass, uint64_t length_ns)
{
    char gpuspan[GS_PATH_SIZE];
    const char *const argv[] = {gs_checkup_path(api->frame_probe),
                                gs_intern_format("%zu", device),
                                by_pass ? "passes" : "shaders",
                                gs_intern_format("%" PRIu64, length_ns),
                                realpath("/proc/self/exe", gpuspan) ? gpuspan : "gpuspan",
                                lab->traces_pattern,
                                NULL};
    return gs_lab_run(lab, NULL, argv, length_ns);
}

void gs_examine_frame(struct gs_lab *lab, struct gs_api_checkup *checkup, size_t device,
                      uint64_t length_ns)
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
    const struct gs_trial *trial = try_frame(lab, checkup->api, device, samples.by_pass, length_ns);
    frame->finding = gs_judge_frame_job(lab, checkup->api, trial);
    for (enum gs_detail detail = 0; detail < GS_FRAME_LEVELS && !frame->finding.problem; detail++)
        frame->finding = read_trace(lab, trial, detail, &samples);
    if (frame->finding.problem)
        return;
    read_rounds(trial, &samples);
    gs_frame_judge(&samples, frame);
}
