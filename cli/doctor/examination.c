#include "cli/doctor/examination.h"

#include <string.h>

#include "cli/common/installation.h"
#include "cli/common/messages.h"
#include "cli/doctor/frame_job.h"
#include "cli/doctor/job_trace.h"
#include "cli/doctor/remedies.h"

static const char *lasting(const char *text)
{
    return text ? gs_intern_format("%s", text) : NULL;
}

static void list_devices(struct gs_lab *lab, struct gs_api_checkup *checkup)
{
    const struct gs_trial *trial = gs_lab_try(lab, checkup->api, NULL, "list", NULL);
    checkup->loader = lasting(gs_trial_last(trial, GS_FACT_LOADER));
    checkup->loader_version = lasting(gs_trial_last(trial, GS_FACT_VERSION));
    checkup->finding = gs_judge_listing(lab, checkup->api, trial);
    if (checkup->finding.health != GS_HEALTH_OK)
        return;
    for (const char *name = NULL; checkup->device_count < GS_PROBE_MAX_DEVICES &&
                                  (name = gs_trial_next(trial, GS_FACT_DEVICE, name));) {
        const char *driver = gs_trial_next(trial, GS_FACT_DRIVER, name);
        const char *is_cpu = gs_trial_next(trial, GS_FACT_IS_CPU, name);
        checkup->devices[checkup->device_count++] = (struct gs_device_checkup){
            .name = lasting(name), .driver = lasting(driver), .is_cpu = is_cpu && *is_cpu == '1'};
    }
}

static const struct gs_trial *try_device(struct gs_lab *lab, const struct gs_api_checkup *checkup,
                                         const struct gs_way *way, size_t device)
{
    gs_progress_count(gs_intern_format("Checking %s: %s, devices", checkup->api->title,
                                       way ? way->title : "untraced"),
                      device, checkup->device_count);
    return gs_lab_try(lab, checkup->api, way, way ? "job" : "measure",
                      gs_intern_format("%zu", device));
}

static void measure_device(struct gs_lab *lab, struct gs_api_checkup *checkup, size_t number)
{
    struct gs_device_checkup *device = &checkup->devices[number];
    const struct gs_trial *trial = try_device(lab, checkup, NULL, number);
    device->finding = gs_judge_device(lab, checkup->api, trial);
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

/* Keeps the worst finding of any device. False if it does not work on this one. */
static bool try_way_on(struct gs_lab *lab, struct gs_api_checkup *checkup,
                       struct gs_way_checkup *result, size_t device)
{
    const struct gs_trial *trial = try_device(lab, checkup, result->way, device);
    struct gs_job_trace trace = gs_job_trace_read(lab->traces);
    struct gs_finding finding = gs_judge_way(lab, checkup, result->way, trial, &trace);
    if (gs_job_trace_is_whole(&trace))
        note_timing(&checkup->devices[device], &trace.timing);
    if (finding.health > result->finding.health)
        result->finding = finding;
    return gs_job_trace_is_whole(&trace) && gs_trial_succeeded(trial);
}

static struct gs_finding check_parts(const struct gs_doctor_api *api, const struct gs_way *way)
{
    const char *const places[] = {GS_PLACE_WRITER, api->tracer, way->part};
    struct gs_finding finding = {0};
    for (size_t i = 0; i < GS_COUNT_OF(places) && places[i] && !finding.problem; i++)
        finding = gs_check_part(places[i]);
    return finding;
}

static void try_way(struct gs_lab *lab, struct gs_api_checkup *checkup,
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
        if (try_way_on(lab, checkup, result, device))
            works_somewhere = true;
        else
            failed = gs_intern_format("%s%s device %zu", failed, *failed ? " and" : "on", device);
    }
    result->works = !*failed;
    if (works_somewhere && !result->works)
        result->finding.problem = gs_intern_format("%s, %s", failed, result->finding.problem);
}

/* Mesa installs lavapipe beside each GPU's driver, and nobody with a GPU runs a frame on it. */
static void measure_frames(struct gs_lab *lab, struct gs_api_checkup *checkup, uint64_t frame_ns)
{
    bool has_gpu = false;
    for (size_t i = 0; i < checkup->device_count; i++)
        has_gpu |= checkup->devices[i].is_measured && !checkup->devices[i].is_cpu;
    for (size_t i = 0; i < checkup->device_count; i++)
        if (checkup->devices[i].is_measured && !(has_gpu && checkup->devices[i].is_cpu))
            gs_examine_frame(lab, checkup, i, frame_ns);
}

void gs_examine(struct gs_lab *lab, struct gs_api_checkup *checkup, uint64_t frame_ns)
{
    checkup->finding = gs_check_part(checkup->api->probe);
    if (checkup->finding.health != GS_HEALTH_OK)
        return;
    gs_progress_count(gs_intern_format("Checking %s", checkup->api->title), 0, 1);
    list_devices(lab, checkup);

    bool has_measured = false;
    for (size_t device = 0; device < checkup->device_count; device++) {
        measure_device(lab, checkup, device);
        has_measured |= checkup->devices[device].is_measured;
    }
    for (size_t i = 0; has_measured && i < GS_MAX_WAYS && checkup->api->ways[i].id; i++) {
        checkup->ways[checkup->way_count++].way = &checkup->api->ways[i];
        try_way(lab, checkup, &checkup->ways[i]);
    }
    if (checkup->api->frame_probe && checkup->ways[0].works && frame_ns > 0)
        measure_frames(lab, checkup, frame_ns);
}
