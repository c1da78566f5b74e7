#include "cli/doctor/views.h"

#include <math.h>
#include <stdarg.h>

#include "base/text.h"
#include "cli/common/json.h"
#include "cli/common/units.h"

enum {
    SCHEMA = 1,
    WIDTH = 100,
    INDENT = 12,
};

static const struct {
    const char *label;
    const char *in_json;
} healths[] = {
    [GS_HEALTH_OK] = {"ok", "ok"},
    [GS_HEALTH_ABSENT] = {"absent", "absent"},
    [GS_HEALTH_WARNING] = {"warning", "warning"},
    [GS_HEALTH_FAILED] = {"FAILED", "failed"},
};

static void print_label(FILE *out, const char *label)
{
    bool is_alert =
        label == healths[GS_HEALTH_WARNING].label || label == healths[GS_HEALTH_FAILED].label;
    gs_print_styled(out, is_alert ? GS_STYLE_ALERT : GS_STYLE_NONE, "  %-*s ", INDENT - 3, label);
}

/* A word that is wider than a line, such as a path, stays whole. */
__attribute__((format(printf, 3, 4))) static void print_entry(FILE *out, const char *label,
                                                              const char *format, ...)
{
    char text[4 * GS_TEXT_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *safe = NULL;
    size_t size;
    FILE *stream = open_memstream(&safe, &size);
    if (stream) {
        gs_print_safe(stream, text, GS_ANY_WIDTH);
        fclose(stream);
    }
    size_t width = gs_terminal_of(out).width;
    print_label(out, label);
    gs_print_wrapped(out, safe ? safe : "", INDENT, width < WIDTH ? width : WIDTH);
    free(safe);
}

/* `subject` goes before the problem. */
static void print_finding(FILE *out, const char *subject, const struct gs_finding *finding)
{
    if (finding->health == GS_HEALTH_OK)
        return;
    print_entry(out, healths[finding->health].label, "%s%s", subject, finding->problem);
    print_entry(out, "", "Remedy: %s", finding->remedy);
    if (!finding->command)
        return;
    /* The command is not wrapped, so that it can be pasted. */
    gs_print_line(out, NULL, "%*s%s", INDENT + 2, "", finding->command);
}

static void print_timing(FILE *out, const struct gs_doctor_api *api, const struct gs_timing *timing)
{
    const char *error =
        timing->clock_error_ns
            ? gs_intern_format(" to within %s", GS_TIME_TEXT(timing->clock_error_ns))
            : "";
    print_entry(out, "", "%s: resolution %g ns, clock %s%s", timing->method, timing->resolution_ns,
                timing->clock, error);
    if (api->kernel)
        print_entry(out, "", "an empty %s reads %s", api->kernel,
                    GS_TIME_TEXT(timing->empty_kernel_ns));
}

static void print_slowdown(FILE *out, enum gs_detail detail, struct gs_median slowdown)
{
    fprintf(out, "%*s--detail %-6s  ", INDENT, "", gs_detail_name(detail));
    if (!isfinite(slowdown.low))
        fputs("~ (the CPU could not keep the GPU busy)\n", out);
    else if (gs_slowdown_is_decided(slowdown))
        fprintf(out, "%+.1f%% (%+.1f%% to %+.1f%%)\n", 100 * slowdown.value, 100 * slowdown.low,
                100 * slowdown.high);
    else
        fprintf(out, "~ (%+.0f%% to %+.0f%%)\n", 100 * slowdown.low, 100 * slowdown.high);
}

/* Medians of noisy shares are far from adding up, so they are not shown. */
static const char *share_text(struct gs_median share)
{
    return share.high - share.low <= 2 * GS_SHARE_TOLERANCE
               ? gs_intern_format("%ld%%", lround(100 * share.value))
               : "~";
}

static void print_shares(FILE *out, const struct gs_frame_checkup *frame)
{
    print_label(out, "shares");
    fprintf(out, "%39s", "saved if left out");
    for (enum gs_detail detail = 0; frame->levels[detail].agreement; detail++)
        fprintf(out, "%*s", detail ? 16 : 8, gs_detail_name(detail));
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++) {
        if (!gs_part_has_share(part, frame->by_pass))
            continue;
        fprintf(out, "\n%*s%-22s%17s", INDENT, "", gs_frame_parts[part].name,
                share_text(frame->saved[part]));
        int width = 8;
        for (const struct gs_level_checkup *level = frame->levels; level->agreement; level++) {
            const char *verdict = gs_agreement_name(level->agreements[part]);
            fprintf(out, "%*s %s", width, share_text(level->shares[part]), verdict);
            width = 15 - (int)strlen(verdict);
        }
    }
    fputc('\n', out);
}

static void print_frame(FILE *out, const struct gs_frame_checkup *frame)
{
    const char *time = isnan(frame->frame_ns.value)
                           ? "an unknown time"
                           : GS_TIME_TEXT(gs_rounded(frame->frame_ns.value));
    print_entry(out, "frame",
                "a GPU-bound frame of %u draws takes %s untraced. In %zu rounds, tracing added:",
                gs_frame_draws(), time, frame->round_count);
    bool has_verdict = false;
    bool has_undecided = false;
    for (enum gs_detail detail = 0; detail < GS_FRAME_LEVELS; detail++) {
        const struct gs_level_checkup *level = &frame->levels[detail];
        print_slowdown(out, detail, level->slowdown);
        has_undecided |= !gs_slowdown_is_decided(level->slowdown);
        for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++) {
            enum gs_agreement agreement = level->agreements[part];
            has_verdict |= agreement == GS_AGREEMENT_RIGHT || agreement == GS_AGREEMENT_WRONG;
            has_undecided |= agreement == GS_AGREEMENT_UNDECIDED;
        }
    }
    if (has_verdict)
        print_shares(out, frame);
    else
        print_entry(out, "shares", "all undecided");
    if (has_undecided)
        print_entry(out, "",
                    "Noise left figures undecided (~). Stop other programs, or raise --measure.");
}

static void print_device(FILE *out, const struct gs_api_checkup *checkup, size_t number)
{
    const struct gs_device_checkup *device = &checkup->devices[number];
    print_entry(out, gs_intern_format("device %zu", number), "%s%s", device->name,
                device->is_cpu ? ", on the CPU" : "");
    print_entry(out, "", "driver: %s", device->driver);
    for (size_t i = 0; i < device->timing_count; i++)
        print_timing(out, checkup->api, &device->timings[i]);
    if (device->is_measured)
        print_entry(out, "", "an empty %s reads %s (p95 %s): believe none below %s",
                    checkup->api->pair, GS_TIME_TEXT(device->empty_pair.median_ns),
                    GS_TIME_TEXT(device->empty_pair.p95_ns),
                    GS_TIME_TEXT(gs_device_floor_ns(device)));
    print_finding(out, gs_intern_format("device %zu: ", number), &device->finding);
    if (device->frame.round_count > 0)
        print_frame(out, &device->frame);
    print_finding(out,
                  gs_intern_format("device %zu%s: ", number,
                                   device->frame.round_count ? "" : ", measuring a frame"),
                  &device->frame.finding);
}

static bool repeats(const struct gs_finding *finding, const struct gs_finding *before)
{
    return before->problem && strcmp(finding->problem, before->problem) == 0 &&
           strcmp(finding->remedy, before->remedy) == 0;
}

static void print_way(FILE *out, const struct gs_api_checkup *checkup, size_t number)
{
    const struct gs_way_checkup *way = &checkup->ways[number];
    const char *label = healths[way->finding.health].label;
    const char *subject =
        gs_intern_format("%s %s ", way->way->title, way->works ? "works, but" : "does not work:");
    if (way->finding.health == GS_HEALTH_OK)
        print_entry(out, label, "%s", way->way->title);
    else if (number > 0 && repeats(&way->finding, &way[-1].finding))
        print_entry(out, label, "%slikewise", subject);
    else
        print_finding(out, subject, &way->finding);
}

static void print_api(FILE *out, const struct gs_api_checkup *checkup)
{
    gs_print_styled(out, GS_STYLE_BOLD, "\n%s\n", checkup->api->title);
    if (checkup->loader)
        print_entry(out, "loader", "%s (%s)", checkup->loader,
                    checkup->loader_version ? checkup->loader_version : "version unknown");
    print_finding(out, "", &checkup->finding);
    for (size_t i = 0; i < checkup->device_count; i++)
        print_device(out, checkup, i);
    for (size_t i = 0; i < checkup->way_count; i++)
        print_way(out, checkup, i);
}

static void print_conclusion(FILE *out, const struct gs_checkup *checkup)
{
    size_t failures = gs_checkup_count(checkup, GS_HEALTH_FAILED);
    size_t warnings = gs_checkup_count(checkup, GS_HEALTH_WARNING);
    fprintf(out, "\n%zu failed, %zu warning%s.", failures, warnings, gs_plural(warnings));
    if (failures > 0) {
        fputc('\n', out);
        return;
    }
    char traced[WIDTH] = "";
    for (size_t i = 0; i < checkup->api_count; i++)
        if (checkup->apis[i].ways[0].works)
            gs_append(traced, sizeof traced, ", ", "%s", checkup->apis[i].api->title);
    if (*traced)
        fprintf(out, " 'gpuspan run' traces %s here.\n", traced);
    else
        fputs(" No device was found, so nothing could be traced.\n", out);
}

void gs_checkup_print_text(FILE *out, const struct gs_checkup *checkup)
{
    gs_print_styled(out, GS_STYLE_BOLD, "gpuspan " GPUSPAN_VERSION "\n");
    print_entry(out, "installed", "%s", checkup->installation);
    print_entry(out, "system", "%s", checkup->system);
    for (size_t i = 0; i < checkup->setting_count; i++)
        print_entry(out, i == 0 ? "variables" : "", "%s=%s", checkup->settings[i].variable,
                    checkup->settings[i].value);
    for (size_t i = 0; i < checkup->finding_count; i++)
        print_finding(out, "", &checkup->findings[i]);
    for (size_t i = 0; i < checkup->api_count; i++)
        print_api(out, &checkup->apis[i]);
    print_conclusion(out, checkup);
}

static void write_finding(struct gs_json *json, const struct gs_finding *finding)
{
    GS_JSON_MEMBERS(json, {"status", GS_AS_WORDS(healths[finding->health].in_json)},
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
