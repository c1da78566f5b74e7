#include "cli/diff/load.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/first_calls.h"
#include "cli/common/messages.h"
#include "cli/diff/warnings.h"
#include "cli/report/views.h"
#include "cli/syntax/syntax.h"

#define MAX_TICK_NS 1e9
#define MAX_NOTICES 8

struct loading {
    struct gs_report report; /* its table and summary */
    struct gs_first_calls costs;
    gs_usages usages;
    bool has_events;
};

void gs_diff_init(struct gs_diff *diff, bool is_paired, char *const sources[GS_SIDE_COUNT])
{
    *diff = (struct gs_diff){
        .sides = {{.source = sources[GS_SIDE_BASE]}, {.source = sources[GS_SIDE_NEW]}}};
    diff->comparison.is_paired = is_paired;
}

void gs_diff_finish(struct gs_diff *diff)
{
    gs_comparison_finish(&diff->comparison);
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        gs_texts_finish(&diff->sides[side].devices);
        gs_texts_finish(&diff->sides[side].settings);
        gs_texts_finish(&diff->sides[side].ranks);
    }
    gs_texts_finish(&diff->warnings);
}

static bool is_wanted(const struct loading *loading, const struct gs_event *event)
{
    const struct gs_frame_range *frames = loading->report.frames;
    if (!frames || event->kind != GS_EVENT_SPAN)
        return true;
    uint64_t frame = gs_frame_of(event);
    return frame != GS_NONE && frame >= frames->first && frame <= frames->last;
}

static bool add_cost(void *context, const struct gs_cost *cost)
{
    struct loading *loading = context;
    return !cost->has_time || !is_wanted(loading, cost->span) ||
           (gs_shader_table_add(&loading->report.table, cost) &&
            gs_usages_add(&loading->usages, cost));
}

static bool add_event(void *context, const struct gs_event *event)
{
    struct loading *loading = context;
    loading->has_events = true;
    return gs_first_calls_add(&loading->costs, event) &&
           (!is_wanted(loading, event) || gs_summary_add(&loading->report.summary, event));
}

static uint64_t tick_of(const struct gs_event *device)
{
    for (size_t i = 0; i < device->arg_count; i++) {
        const struct gs_arg *arg = &device->args[i];
        if (strcmp(arg->name, "resolution_ns") != 0)
            continue;
        double tick_ns =
            arg->type == GS_ARG_DOUBLE ? arg->as_double : (double)gs_arg_integer(device, arg->name);
        return tick_ns > 1 ? (uint64_t)ceil(fmin(tick_ns, MAX_TICK_NS)) : 1;
    }
    return 1;
}

static bool note_devices(struct gs_diff_side *side, const struct gs_summary *summary,
                         uint64_t *tick_ns)
{
    const struct gs_record_list *list = &summary->records[GS_RECORD_KIND_DEVICE];
    for (size_t i = 0; i < list->kept.count; i++) {
        const struct gs_event *device = list->kept.items[i];
        const char *driver = gs_arg_text(device, "driver");
        *tick_ns = tick_of(device) > *tick_ns ? tick_of(device) : *tick_ns;
        if (!gs_texts_add(&side->devices, "%s%s%s", gs_arg_text(device, "name"),
                          *driver ? ", " : "", driver))
            return false;
        if (strcmp(gs_arg_text(device, "api"), "vulkan") == 0 &&
            gs_arg_number(device, "isolated") == 1 && !gs_texts_add(&side->settings, "--isolate"))
            return false;
    }
    return true;
}

static bool note_process(struct gs_diff_side *side, const struct gs_summary *summary)
{
    const struct gs_record_list *list = &summary->records[GS_RECORD_KIND_PROCESS];
    if (list->kept.count == 0)
        return true;
    const char *detail = gs_arg_text(list->kept.items[0], "detail");
    const char *rank = gs_arg_text(list->kept.items[0], "rank");
    uint64_t every = gs_arg_number(list->kept.items[0], "every");
    return (every == GS_NONE || gs_texts_add(&side->settings, "--every %" PRIu64, every)) &&
           (!*detail || gs_texts_add(&side->settings, "--detail %s", detail)) &&
           (!*rank || list->kept.count > 1 || gs_texts_add(&side->ranks, "%s", rank));
}

static bool has_approximate_median(const struct gs_shader_table *table)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (!table->rows.items[i]->is_exact)
            return true;
    return false;
}

/* What `report` would say of this run. */
static bool note_caveats(struct gs_diff *diff, enum gs_side side, const struct gs_report *report)
{
    const struct gs_record_list *records = report->summary.records;
    struct gs_warnings warnings;
    gs_report_warnings(report, &warnings);
    bool succeeded = true;
    /* Some quote a count, and would be new in each run. */
    bool is_first = diff->comparison.sides[side].run_count == 0;
    for (size_t i = 0; i < warnings.count && is_first; i++)
        succeeded &= gs_texts_add(&diff->warnings, "%s", warnings.sentences[i]);
    if (records[GS_RECORD_KIND_FAILED].kept.count + records[GS_RECORD_KIND_IN_FLIGHT].kept.count >
        0)
        succeeded &= gs_texts_add(&diff->warnings,
                                  "GPU commands failed in a %s run; 'gpuspan report' lists them.",
                                  gs_side_name(side));
    if (has_approximate_median(&report->table))
        succeeded &= gs_texts_add(&diff->warnings,
                                  "with this many calls, a run's medians may be off by 0.8%%.");
    if (report->summary.losses.by_reason[GS_LOSS_MIN_DURATION] > 0)
        succeeded &=
            gs_texts_add(&diff->warnings, "calls under --min-duration are left out, which can hide "
                                          "a change, or pass for one in calls or shaders.");
    if (records[GS_RECORD_KIND_NOTICE].kept.count > 0 && diff->warnings.count < MAX_NOTICES)
        succeeded &=
            gs_texts_add(&diff->warnings, "%s",
                         gs_arg_text(records[GS_RECORD_KIND_NOTICE].kept.items[0], "text"));
    return succeeded;
}

static bool add_run(struct gs_diff *diff, enum gs_side which, struct loading *loading)
{
    struct gs_report *report = &loading->report;
    struct gs_diff_side *side = &diff->sides[which];
    gs_recorded_add(&side->recorded, &report->summary);
    side->incomplete_runs += !report->complete;
    side->dropped += report->summary.losses.by_kind[GS_LOSS_KIND_DROPPED];
    side->untimed += report->summary.losses.by_kind[GS_LOSS_KIND_UNTIMED];
    struct gs_run run = {&report->table, &loading->usages, report->summary.frames, 1};
    return note_process(side, &report->summary) &&
           note_devices(side, &report->summary, &run.tick_ns) &&
           note_caveats(diff, which, report) &&
           gs_comparison_add_run(&diff->comparison, which, &run);
}

static enum gs_load_result unless_out_of_memory(bool succeeded)
{
    if (!succeeded)
        gs_say("out of memory");
    return succeeded ? GS_LOAD_DONE : GS_LOAD_FAILED;
}

static enum gs_load_result read_run(struct gs_diff *diff, enum gs_side side,
                                    const struct gs_run_source *source, struct gs_reader *reader,
                                    struct loading *loading)
{
    if (source->shows_progress)
        gs_progress_follow(reader);
    enum gs_read_status status = gs_reader_read(reader, source->path);
    loading->report.complete = status == GS_READ_COMPLETE;
    if (gs_read_succeeded(status) &&
        !(gs_first_calls_close(&loading->costs) &&
          gs_shader_table_rank(&loading->report.table, GS_MEASURE_SELF)))
        status = GS_READ_STOPPED;
    if (gs_read_succeeded(status))
        return loading->report.table.rows.count == 0
                   ? GS_LOAD_NO_WORK
                   : unless_out_of_memory(add_run(diff, side, loading));
    if (source->may_be_no_trace && !loading->has_events)
        return unless_out_of_memory(
            gs_texts_add(&diff->warnings, "left out %s", gs_reader_error(reader)));
    if (status != GS_READ_STOPPED)
        gs_say("%s", gs_reader_error(reader));
    else if (gs_shader_table_is_full(&loading->report.table))
        gs_say("%s: a run holds at most %d shaders, with %d MiB of names; choose fewer frames with "
               "--frames",
               source->path, GS_TABLE_MAX_ROWS, GS_TABLE_MAX_TEXT_MIB);
    else
        gs_say("%s: out of memory", source->path);
    return GS_LOAD_FAILED;
}

enum gs_load_result gs_diff_load_run(struct gs_diff *diff, enum gs_side side,
                                     const struct gs_run_source *source)
{
    struct loading loading = {.report.frames = source->frames};
    struct gs_reader *reader = gs_reader_create(add_event, &loading);
    enum gs_load_result result =
        unless_out_of_memory(reader && gs_first_calls_init(&loading.costs, add_cost, &loading));
    if (result == GS_LOAD_DONE)
        result = read_run(diff, side, source, reader, &loading);
    gs_first_calls_finish(&loading.costs);
    GS_STORE_FINISH(&loading.usages, NULL);
    gs_summary_finish(&loading.report.summary);
    gs_shader_table_finish(&loading.report.table);
    gs_reader_destroy(reader);
    return result;
}
