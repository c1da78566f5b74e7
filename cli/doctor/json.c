/* Writes what `gpuspan doctor` found as JSON. */
#include "cli/common/json.h"

#include <math.h>

#include "cli/common/units.h"
#include "cli/doctor/views.h"

enum {
    SCHEMA = 1
};

static void write_finding(struct gs_json *json, const struct gs_finding *finding)
{
    static const char *const names[] = {
        [GS_HEALTH_OK] = "ok",
        [GS_HEALTH_ABSENT] = "absent",
        [GS_HEALTH_WARNING] = "warning",
        [GS_HEALTH_FAILED] = "failed",
    };
    GS_JSON_MEMBERS(json, {"status", GS_AS_WORDS(names[finding->health])},
                    {"problem", GS_AS_TEXT(finding->problem)},
                    {"remedy", GS_AS_TEXT(finding->remedy)},
                    {"command", GS_AS_TEXT(finding->command)});
}

static void write_median(struct gs_json *json, const char *key, struct gs_median median)
{
    GS_JSON_OBJECT(json, key, {"median", GS_AS_REAL(NUMBER, "%.4f", median.value)},
                   {"low", GS_AS_REAL(NUMBER, "%.4f", median.low)},
                   {"high", GS_AS_REAL(NUMBER, "%.4f", median.high)});
}

static void write_level(struct gs_json *json, const struct gs_frame_checkup *frame,
                        enum gs_detail detail)
{
    const struct gs_level_checkup *level = &frame->levels[detail];
    GS_JSON_OPEN(json, NULL, {"detail", GS_AS_WORDS(gs_detail_name(detail))});
    write_median(json, "slowdown", level->slowdown);
    gs_json_put(json, "decided", GS_AS_FLAG(gs_slowdown_is_decided(level->slowdown)));
    gs_json_open_list(json, "shares");
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++) {
        if (level->agreements[part] == GS_AGREEMENT_NOT_CHECKED)
            continue;
        GS_JSON_OPEN(json, NULL, {"name", GS_AS_WORDS(gs_frame_parts[part].name)});
        write_median(json, "share", level->shares[part]);
        write_median(json, "saved", frame->saved[part]);
        gs_json_put(json, "verdict", GS_AS_WORDS(gs_agreement_name(level->agreements[part])));
        gs_json_close(json);
    }
    gs_json_close(json);
    gs_json_close(json);
}

static void write_frame(struct gs_json *json, const struct gs_frame_checkup *frame)
{
    if (frame->round_count == 0 && !frame->finding.problem) {
        gs_json_put(json, "frame", GS_AS_WORDS(NULL));
        return;
    }
    double time_ns = frame->frame_ns.value;
    gs_json_open_object(json, "frame");
    write_finding(json, &frame->finding);
    GS_JSON_MEMBERS(json, {"rounds", GS_AS_COUNT(frame->round_count)},
                    {"untraced_ns", gs_present_if(time_ns > 0, GS_AS_TIME(gs_rounded(time_ns)))},
                    {"recommended_detail", GS_AS_WORDS(frame->recommended)});
    gs_json_open_list(json, "levels");
    for (enum gs_detail detail = 0; frame->round_count > 0 && detail < GS_FRAME_LEVELS; detail++)
        write_level(json, frame, detail);
    gs_json_close(json);
    gs_json_close(json);
}

static void write_timing(struct gs_json *json, const struct gs_timing *timing)
{
    /* Vulkan's period is a float, whose digits after the seventh are noise. */
    double resolution_ns = isfinite(timing->resolution_ns) ? timing->resolution_ns : 0;
    GS_JSON_OBJECT(json, NULL, {"method", GS_AS_TEXT(timing->method)},
                   {"resolution_ns", GS_AS_REAL(TIME, "%.7g", resolution_ns)},
                   {"clock", GS_AS_TEXT(timing->clock)},
                   {"clock_error_ns",
                    gs_present_if(timing->clock_error_ns, GS_AS_TIME(timing->clock_error_ns))},
                   {"empty_kernel_ns", GS_AS_TIME(timing->empty_kernel_ns)});
}

static void write_device(struct gs_json *json, const struct gs_device_checkup *device)
{
    bool is_measured = device->is_measured;
    GS_JSON_OPEN(json, NULL, {"name", GS_AS_TEXT(device->name)},
                 {"driver", GS_AS_TEXT(device->driver)}, {"cpu", GS_AS_FLAG(device->is_cpu)});
    write_finding(json, &device->finding);
    GS_JSON_MEMBERS(
        json,
        {"empty_pair_ns", gs_present_if(is_measured, GS_AS_TIME(device->empty_pair.median_ns))},
        {"empty_pair_p95_ns", gs_present_if(is_measured, GS_AS_TIME(device->empty_pair.p95_ns))},
        {"floor_ns", gs_present_if(is_measured, GS_AS_TIME(gs_device_floor_ns(device)))});
    gs_json_open_list(json, "timings");
    for (size_t i = 0; i < device->timing_count; i++)
        write_timing(json, &device->timings[i]);
    gs_json_close(json);
    write_frame(json, &device->frame);
    gs_json_close(json);
}

static void write_api(struct gs_json *json, const struct gs_api_checkup *checkup)
{
    GS_JSON_OPEN(json, NULL, {"api", GS_AS_WORDS(checkup->api->id)},
                 {"loader", GS_AS_TEXT(checkup->loader)},
                 {"loader_version", GS_AS_TEXT(checkup->loader_version)});
    write_finding(json, &checkup->finding);
    gs_json_open_list(json, "devices");
    for (size_t i = 0; i < checkup->device_count; i++)
        write_device(json, &checkup->devices[i]);
    gs_json_close(json);
    gs_json_open_list(json, "ways");
    for (size_t i = 0; i < checkup->way_count; i++) {
        const struct gs_way_checkup *way = &checkup->ways[i];
        GS_JSON_OPEN(json, NULL, {"way", GS_AS_WORDS(way->way->id)},
                     {"works", GS_AS_FLAG(way->works)});
        write_finding(json, &way->finding);
        gs_json_close(json);
    }
    gs_json_close(json);
    gs_json_close(json);
}

bool gs_checkup_print_json(FILE *out, const struct gs_checkup *checkup)
{
    struct gs_json json;
    if (!gs_json_begin(&json, out, NULL))
        return false;
    GS_JSON_MEMBERS(&json, {"schema", GS_AS_NUMBER(SCHEMA)},
                    {"failed", GS_AS_COUNT(gs_checkup_count(checkup, GS_HEALTH_FAILED))},
                    {"warnings", GS_AS_COUNT(gs_checkup_count(checkup, GS_HEALTH_WARNING))},
                    {"version", GS_AS_WORDS(GPUSPAN_VERSION)},
                    {"installation", GS_AS_TEXT(checkup->installation)},
                    {"system", GS_AS_TEXT(checkup->system)});
    gs_json_open_object(&json, "variables");
    for (size_t i = 0; i < checkup->setting_count; i++)
        gs_json_put(&json, checkup->settings[i].variable, GS_AS_TEXT(checkup->settings[i].value));
    gs_json_close(&json);

    gs_json_open_list(&json, "setup");
    for (size_t i = 0; i < checkup->finding_count; i++) {
        gs_json_open_object(&json, NULL);
        write_finding(&json, &checkup->findings[i]);
        gs_json_close(&json);
    }
    gs_json_close(&json);
    gs_json_open_list(&json, "apis");
    for (size_t i = 0; i < checkup->api_count; i++)
        write_api(&json, &checkup->apis[i]);
    gs_json_close(&json);
    return gs_json_end(&json);
}
