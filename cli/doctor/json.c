#include "cli/common/json.h"

#include <inttypes.h>
#include <math.h>

#include "cli/common/units.h"
#include "cli/doctor/views.h"

enum {
    SCHEMA = 1
};

static void print_text(struct gs_json *json, const char *before, const char *text)
{
    if (text)
        gs_json_print_string(json, before, text);
    else
        fprintf(json->out, "%snull", before);
}

static void print_time(struct gs_json *json, const char *name, bool is_known, uint64_t time_ns)
{
    if (is_known)
        fprintf(json->out, ", \"%s\": %" PRIu64, name, time_ns);
    else
        fprintf(json->out, ", \"%s\": null", name);
}

static void print_finding(struct gs_json *json, const char *before,
                          const struct gs_finding *finding)
{
    static const char *const names[] = {
        [GS_HEALTH_OK] = "ok",
        [GS_HEALTH_ABSENT] = "absent",
        [GS_HEALTH_WARNING] = "warning",
        [GS_HEALTH_FAILED] = "failed",
    };
    fprintf(json->out, "%s\"status\": \"%s\"", before, names[finding->health]);
    print_text(json, ", \"problem\": ", finding->problem);
    print_text(json, ", \"remedy\": ", finding->remedy);
    print_text(json, ", \"command\": ", finding->command);
}

static void print_timing(struct gs_json *json, const struct gs_timing *timing)
{
    print_text(json, "{\"method\": ", timing->method);
    /* Vulkan's period is a float, whose further digits are noise. */
    fprintf(json->out, ", \"resolution_ns\": %.7g",
            isfinite(timing->resolution_ns) ? timing->resolution_ns : 0);
    print_text(json, ", \"clock\": ", timing->clock);
    print_time(json, "clock_error_ns", timing->clock_error_ns > 0, timing->clock_error_ns);
    print_time(json, "empty_kernel_ns", true, timing->empty_kernel_ns);
    fputc('}', json->out);
}

static void print_fraction(struct gs_json *json, const char *before, double fraction)
{
    if (isfinite(fraction))
        fprintf(json->out, "%s%.4f", before, fraction);
    else
        fprintf(json->out, "%snull", before);
}

static void print_median(struct gs_json *json, const char *name, struct gs_median median)
{
    fprintf(json->out, ", \"%s\": ", name);
    print_fraction(json, "{\"median\": ", median.value);
    print_fraction(json, ", \"low\": ", median.low);
    print_fraction(json, ", \"high\": ", median.high);
    fputc('}', json->out);
}

static void print_level(struct gs_json *json, const struct gs_frame_checkup *frame,
                        enum gs_detail detail)
{
    const struct gs_level_checkup *level = &frame->levels[detail];
    print_text(json, "\n          {\"detail\": ", gs_detail_name(detail));
    print_median(json, "slowdown", level->slowdown);
    fprintf(json->out, ", \"decided\": %s, \"shares\": [",
            gs_json_boolean(gs_slowdown_is_decided(level->slowdown)));
    size_t count = 0;
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++) {
        if (level->agreements[part] == GS_AGREEMENT_NOT_CHECKED)
            continue;
        fputs(count++ ? "," : "", json->out);
        print_text(json, "\n            {\"name\": ", gs_frame_parts[part].name);
        print_median(json, "share", level->shares[part]);
        print_median(json, "saved", frame->saved[part]);
        print_text(json, ", \"verdict\": ", gs_agreement_name(level->agreements[part]));
        fputc('}', json->out);
    }
    fputs("]}", json->out);
}

static void print_frame(struct gs_json *json, const struct gs_frame_checkup *frame)
{
    bool is_measured = frame->round_count > 0;
    if (!is_measured && !frame->finding.problem) {
        fputs("null", json->out);
        return;
    }
    print_finding(json, "{", &frame->finding);
    fprintf(json->out, ", \"rounds\": %zu", frame->round_count);
    print_time(json, "untraced_ns", frame->frame_ns.value > 0, gs_rounded(frame->frame_ns.value));
    print_text(json, ", \"recommended_detail\": ", frame->recommended);
    fputs(", \"levels\": [", json->out);
    for (enum gs_detail detail = 0; is_measured && detail < GS_FRAME_LEVELS; detail++) {
        fputs(detail ? "," : "", json->out);
        print_level(json, frame, detail);
    }
    fputs("]}", json->out);
}

static void print_device(struct gs_json *json, const struct gs_device_checkup *device)
{
    print_text(json, "\n       {\"name\": ", device->name);
    print_text(json, ", \"driver\": ", device->driver);
    fprintf(json->out, ", \"cpu\": %s", gs_json_boolean(device->is_cpu));
    print_finding(json, ", ", &device->finding);
    print_time(json, "empty_pair_ns", device->is_measured, device->empty_pair.median_ns);
    print_time(json, "empty_pair_p95_ns", device->is_measured, device->empty_pair.p95_ns);
    print_time(json, "floor_ns", device->is_measured, gs_device_floor_ns(device));
    fputs(", \"timings\": [", json->out);
    for (size_t i = 0; i < device->timing_count; i++) {
        fputs(i ? ", " : "", json->out);
        print_timing(json, &device->timings[i]);
    }
    fputs("],\n        \"frame\": ", json->out);
    print_frame(json, &device->frame);
    fputc('}', json->out);
}

static void print_api(struct gs_json *json, const struct gs_api_checkup *checkup)
{
    print_text(json, "{\"api\": ", checkup->api->id);
    print_text(json, ", \"loader\": ", checkup->loader);
    print_text(json, ", \"loader_version\": ", checkup->loader_version);
    print_finding(json, ", ", &checkup->finding);
    fputs(",\n     \"devices\": [", json->out);
    for (size_t i = 0; i < checkup->device_count; i++) {
        fputs(i ? "," : "", json->out);
        print_device(json, &checkup->devices[i]);
    }
    fputs("],\n     \"ways\": [", json->out);
    for (size_t i = 0; i < checkup->way_count; i++) {
        const struct gs_way_checkup *way = &checkup->ways[i];
        fprintf(json->out, "%s\n       {\"way\": \"%s\", \"works\": %s", i ? "," : "", way->way->id,
                gs_json_boolean(way->works));
        print_finding(json, ", ", &way->finding);
        fputc('}', json->out);
    }
    fputs("]}", json->out);
}

bool gs_checkup_print_json(FILE *out, const struct gs_checkup *checkup)
{
    struct gs_json json = {.out = out};
    fprintf(out, "{\n  \"schema\": %d,\n  \"failed\": %zu,\n  \"warnings\": %zu", SCHEMA,
            gs_checkup_count(checkup, GS_HEALTH_FAILED),
            gs_checkup_count(checkup, GS_HEALTH_WARNING));
    print_text(&json, ",\n  \"version\": ", GPUSPAN_VERSION);
    print_text(&json, ",\n  \"installation\": ", checkup->installation);
    print_text(&json, ",\n  \"system\": ", checkup->system);
    fputs(",\n  \"variables\": {", out);
    for (size_t i = 0; i < checkup->setting_count; i++) {
        print_text(&json, i ? ", " : "", checkup->settings[i].variable);
        print_text(&json, ": ", checkup->settings[i].value);
    }
    fputc('}', out);

    gs_json_open_list(&json, "setup");
    for (size_t i = 0; i < checkup->finding_count; i++) {
        gs_json_start_item(&json);
        print_finding(&json, "{", &checkup->findings[i]);
        fputc('}', out);
    }
    gs_json_close_list(&json);
    gs_json_open_list(&json, "apis");
    for (size_t i = 0; i < checkup->api_count; i++) {
        gs_json_start_item(&json);
        print_api(&json, &checkup->apis[i]);
    }
    gs_json_close_list(&json);
    return gs_json_end(&json);
}
