#include "cli/diff/diff.h"

#include <inttypes.h>
#include <math.h>

#include "base/order.h"
#include "cli/common/messages.h"

#define MAX_TICK_NS 1e9
#define MAX_NOTICES 8

void gs_diff_init(struct gs_diff *diff, bool is_paired, char *const sources[GS_SIDE_COUNT])
{
    *diff = (struct gs_diff){
        .sides = {{.source = sources[GS_SIDE_BASE]}, {.source = sources[GS_SIDE_NEW]}}};
    diff->comparison.is_paired = is_paired;
}

static uint64_t tick_of(const struct gs_event *device)
{
    const struct gs_arg *arg = gs_event_find_arg(device, "resolution_ns");
    if (!arg)
        return 1;
    double tick_ns =
        arg->type == GS_ARG_DOUBLE ? arg->as_double : (double)gs_arg_integer(device, arg->name);
    return tick_ns > 1 ? (uint64_t)ceil(fmin(tick_ns, MAX_TICK_NS)) : 1;
}

static void note_devices(struct gs_diff_side *side, const struct gs_record_list *list,
                         uint64_t *tick_ns)
{
    GS_ARRAY_FOR_EACH (device, &list->kept) {
        const char *driver = gs_arg_text(*device, "driver");
        *tick_ns = gs_max(*tick_ns, tick_of(*device));
        gs_texts_add(&side->devices, "%s%s%s", gs_arg_text(*device, "name"), *driver ? ", " : "",
                     driver);
        if (gs_queue_api_from_name(gs_arg_text(*device, "api")) == GS_QUEUE_API_VULKAN &&
            gs_arg_number(*device, "isolated") == 1)
            gs_texts_add(&side->settings, "--isolate");
    }
}

static void note_process(struct gs_diff_side *side, const struct gs_record_list *list)
{
    if (list->kept.count == 0)
        return;
    const struct gs_event *process = list->kept.items[0];
    if (gs_arg_number(process, "every") != GS_NONE)
        gs_texts_add(&side->settings, "--every %" PRIu64, gs_arg_number(process, "every"));
    if (*gs_arg_text(process, "detail"))
        gs_texts_add(&side->settings, "--detail %s", gs_arg_text(process, "detail"));
    if (*gs_arg_text(process, "rank") && list->kept.count == 1)
        gs_texts_add(&side->ranks, "%s", gs_arg_text(process, "rank"));
}

/* Notes what `report` would say of this run. */
static void note_caveats(struct gs_diff *diff, enum gs_side side, const struct gs_report *report)
{
    const struct gs_record_list *records = report->summary.records;
    struct gs_texts *warnings = &diff->run_warnings;
    /* Some quote a count, and would be new in each run. */
    bool is_first = diff->comparison.sides[side].run_count == 0;
    for (size_t i = 0; i < report->warnings.count && is_first; i++)
        gs_texts_add(warnings, "%s", report->warnings.items[i]);
    if (records[GS_RECORD_KIND_FAILED].kept.count || records[GS_RECORD_KIND_IN_FLIGHT].kept.count)
        gs_texts_add(warnings, "GPU commands failed in a %s run; 'gpuspan report' lists them.",
                     gs_side_name(side));
    GS_ARRAY_FOR_EACH (row, &report->table.rows)
        if (!(*row)->is_exact)
            gs_texts_add(warnings, "with this many calls, a run's medians may be off by 0.8%%.");
    if (report->summary.losses.by_reason[GS_LOSS_MIN_DURATION] > 0)
        gs_texts_add(warnings, "calls under --min-duration are left out, which can hide a change, "
                               "or pass for one in calls or shaders.");
    if (records[GS_RECORD_KIND_NOTICE].kept.count > 0 && warnings->count < MAX_NOTICES)
        gs_texts_add(warnings, "%s",
                     gs_arg_text(records[GS_RECORD_KIND_NOTICE].kept.items[0], "text"));
}

static bool add_run(struct gs_diff *diff, enum gs_side which, const struct gs_report *report)
{
    struct gs_diff_side *side = &diff->sides[which];
    struct gs_run run = {&report->table, &report->usages, report->summary.frames, 1};
    gs_recorded_add(&side->recorded, &report->summary);
    side->incomplete_runs += !report->complete;
    side->dropped += report->summary.losses.by_kind[GS_LOSS_KIND_DROPPED];
    side->untimed += report->summary.losses.by_kind[GS_LOSS_KIND_UNTIMED];
    note_process(side, &report->summary.records[GS_RECORD_KIND_PROCESS]);
    note_devices(side, &report->summary.records[GS_RECORD_KIND_DEVICE], &run.tick_ns);
    note_caveats(diff, which, report);
    return !side->devices.failed && !side->settings.failed && !side->ranks.failed &&
           gs_comparison_add_run(&diff->comparison, which, &run);
}

enum gs_load_result gs_diff_load_run(struct gs_diff *diff, enum gs_side side,
                                     const struct gs_run_source *source)
{
    char *paths[] = {(char *)source->path};
    struct gs_report report = {GS_SUBJECT_RUN,
                               paths,
                               1,
                               source->frames,
                               .order = GS_MEASURE_SELF,
                               .hides_progress = !source->shows_progress,
                               .left_out = source->may_be_no_trace ? &diff->run_warnings : NULL};
    bool has_loaded = gs_report_load(&report);
    enum gs_load_result result = GS_LOAD_FAILED;
    if (has_loaded && report.table.rows.count == 0)
        result = report.is_left_out ? GS_LOAD_DONE : GS_LOAD_NO_WORK;
    else if (has_loaded && gs_check_memory(add_run(diff, side, &report)))
        result = GS_LOAD_DONE;
    gs_report_finish(&report);
    return result;
}
