/* Prints what `gpuspan doctor` found as text. */
#include <math.h>
#include <stdarg.h>

#include "base/text.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/doctor/views.h"

enum {
    WIDTH = 100,
    INDENT = 12,
};

static const char *const health_labels[] = {
    [GS_HEALTH_OK] = "ok",
    [GS_HEALTH_ABSENT] = "absent",
    [GS_HEALTH_WARNING] = "warning",
    [GS_HEALTH_FAILED] = "FAILED",
};

static void print_label(FILE *out, const char *label)
{
    bool is_alert =
        label == health_labels[GS_HEALTH_WARNING] || label == health_labels[GS_HEALTH_FAILED];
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
    print_entry(out, health_labels[finding->health], "%s%s", subject, finding->problem);
    print_entry(out, "", "Remedy: %s", finding->remedy);
    if (!finding->command)
        return;
    /* On one line, to be pasted. */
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
    const char *label = health_labels[way->finding.health];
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
