#include "cli/report/report.h"

#include <inttypes.h>

#include "analysis/first_calls.h"
#include "base/order.h"
#include "cli/common/messages.h"

struct loading {
    struct gs_report *report;
    struct gs_first_calls costs;
    struct gs_tree *tree;              /* NULL unless the subject has it */
    struct gs_frame_range frames_seen; /* empty while first > last */
    bool matched_a_frame;
    bool has_events;
};

static bool is_in_frames(struct loading *loading, const struct gs_event *event)
{
    uint64_t frame = gs_frame_of(event);
    if (frame == GS_NONE)
        return false;
    loading->frames_seen.first = gs_min(loading->frames_seen.first, frame);
    loading->frames_seen.last = gs_max(loading->frames_seen.last, frame);
    const struct gs_frame_range *wanted = loading->report->frames;
    bool matches = frame >= wanted->first && frame <= wanted->last;
    loading->matched_a_frame |= matches;
    return matches;
}

static bool add_to_rates(struct gs_report *report, const struct gs_event *event, bool is_wanted)
{
    const char *name = gs_utrace_event_name(event);
    if (!name)
        return true;
    struct gs_event_role role = {
        .is_in_frames = is_wanted,
        .is_chosen = is_wanted && gs_event_choice_match(report->event_choice, event, name),
        .counts_whole = gs_timing_method_from_name(event->track->timing) == GS_TIMING_U_TRACE,
    };
    return gs_event_rates_add(&report->event_rates, event, role);
}

static bool add_cost(void *context, const struct gs_cost *cost)
{
    struct loading *loading = context;
    struct gs_report *report = loading->report;
    if ((report->subject != GS_SUBJECT_RUN &&
         !gs_frame_table_add_cost(&report->frame_table, cost)) ||
        (loading->tree && !gs_tree_add_cost(loading->tree, cost)))
        return false;
    if (!cost->has_time || (report->frames && !is_in_frames(loading, cost->span)))
        return true;
    const struct gs_row *row = gs_shader_table_add(&report->table, cost);
    if (row && report->subject == GS_SUBJECT_RANKS)
        return gs_rank_table_add_cost(&report->rank_table, cost, row);
    return row && (report->subject != GS_SUBJECT_RUN || gs_usages_add(&report->usages, cost));
}

__attribute__((noinline)) static bool add_beyond_cost(struct loading *loading,
                                                      const struct gs_event *event)
{
    struct gs_report *report = loading->report;
    if (report->subject != GS_SUBJECT_RUN && !gs_frame_table_add(&report->frame_table, event))
        return false;
    report->zones += gs_is_zone(event);
    bool is_wanted =
        !report->frames || event->kind != GS_EVENT_SPAN || is_in_frames(loading, event);
    if (report->subject == GS_SUBJECT_EVENTS && !add_to_rates(report, event, is_wanted))
        return false;
    if (report->subject == GS_SUBJECT_RANKS && !gs_rank_table_add(&report->rank_table, event))
        return false;
    return !is_wanted || gs_summary_add(&report->summary, event);
}

static bool add_event(void *context, const struct gs_event *event)
{
    struct loading *loading = context;
    loading->has_events = true;
    /* These choose their frames themselves: a frame needs the events of its neighbours. */
    if (!gs_first_calls_add(&loading->costs, event) ||
        (loading->tree && !gs_tree_add_event(loading->tree, event)))
        return false;
    /* Nearly all events are calls, and their cost is all that most views need of them. */
    bool is_call = gs_event_has_work(event) && event->work.self_ns != GS_NONE;
    return (is_call && loading->report->subject != GS_SUBJECT_EVENTS) ||
           add_beyond_cost(loading, event);
}

static bool read_inputs(struct gs_reader *reader, struct loading *loading)
{
    struct gs_report *report = loading->report;
    report->complete = true;
    if (!report->hides_progress)
        gs_progress_follow(reader);
    for (size_t i = 0; i < report->path_count; i++) {
        const char *path = strcmp(report->paths[i], "-") == 0 ? "/dev/stdin" : report->paths[i];
        enum gs_read_status status = gs_reader_read(reader, path);
        if (gs_read_succeeded(status) && !gs_first_calls_close(&loading->costs))
            status = GS_READ_STOPPED;
        report->complete &= status == GS_READ_COMPLETE;
        if (gs_read_succeeded(status))
            continue;
        report->is_left_out = report->left_out && !loading->has_events;
        if (report->is_left_out) {
            gs_texts_add(report->left_out, "left out %s", gs_reader_error(reader));
            return true;
        }
        bool is_run = report->subject == GS_SUBJECT_RUN;
        if (status != GS_READ_STOPPED)
            gs_say("%s", gs_reader_error(reader));
        else if (gs_shader_table_is_full(&report->table))
            gs_say("%s: a %s holds at most %d %s, with %d MiB of names; choose fewer frames with "
                   "--frames",
                   report->paths[i], is_run ? "run" : "report", GS_TABLE_MAX_ROWS,
                   is_run ? "shaders" : "rows", GS_TABLE_MAX_TEXT_MIB);
        else if (report->rank_table.pairs > GS_MAX_RANK_PAIRS)
            gs_say("%s: --by rank holds at most %d pairs of a kernel and a rank; name fewer ranks' "
                   "traces",
                   report->paths[i], GS_MAX_RANK_PAIRS);
        else
            gs_say("%s: out of memory", report->paths[i]);
        return false;
    }
    return true;
}

static bool start(struct loading *loading)
{
    struct gs_report *report = loading->report;
    struct gs_frame_table_options options = {
        .frames = report->frames ? *report->frames : (struct gs_frame_range){0, UINT64_MAX},
        .slowest = report->slow_frames,
        .keeps_rows = report->keeps_every_frame,
    };
    if (report->subject == GS_SUBJECT_TREE || report->subject == GS_SUBJECT_PAGE) {
        loading->tree = gs_tree_create(options.frames.first, options.frames.last);
        if (!loading->tree)
            return false;
    }
    report->frame_table.options = options;
    return gs_first_calls_init(&loading->costs, add_cost, loading);
}

static bool conclude(struct loading *loading)
{
    struct gs_report *report = loading->report;
    if (!gs_shader_table_rank(&report->table, report->order))
        return false;
    gs_recorded_add(&report->recorded, &report->summary);
    if (loading->tree) {
        report->tree = gs_tree_read(loading->tree);
        if (!report->tree ||
            !gs_tree_lines_choose(&report->tree_lines, report->tree, report->tree_choice))
            return false;
    }
    gs_event_rates_close(&report->event_rates);
    if (!gs_rank_table_close(&report->rank_table, report->rank_order) ||
        !gs_frame_table_close(&report->frame_table))
        return false;
    gs_report_add_warnings(report, &report->warnings);
    return !report->warnings.failed;
}

static bool check_frames(const struct loading *loading)
{
    const struct gs_frame_range *wanted = loading->report->frames;
    const struct gs_frame_range *seen = &loading->frames_seen;
    if (!wanted || loading->matched_a_frame || loading->report->subject == GS_SUBJECT_RUN)
        return true;
    bool is_in_gap = wanted->first > seen->first && wanted->last < seen->last;
    if (seen->first > seen->last)
        gs_say("--frames matches nothing: the trace has no frames");
    else
        gs_say("--frames matches nothing: the trace's frames are from %" PRIu64 " to %" PRIu64 "%s",
               seen->first, seen->last, is_in_gap ? ", but it has a gap there" : "");
    return false;
}

bool gs_report_load(struct gs_report *report)
{
    struct loading loading = {.report = report, .frames_seen = {UINT64_MAX, 0}};
    struct gs_reader *reader = gs_reader_create(add_event, &loading);
    bool succeeded = gs_check_memory(reader && start(&loading)) && read_inputs(reader, &loading) &&
                     check_frames(&loading) && gs_check_memory(conclude(&loading));
    if (loading.tree)
        gs_tree_destroy(loading.tree);
    gs_first_calls_finish(&loading.costs);
    gs_reader_destroy(reader);
    /* The runs of a comparison share one progress line. */
    if (report->subject != GS_SUBJECT_RUN)
        gs_progress_end();
    return succeeded;
}

void gs_report_finish(struct gs_report *report)
{
    gs_shader_table_finish(&report->table);
    gs_summary_finish(&report->summary);
    gs_frame_table_finish(&report->frame_table);
    gs_rank_table_finish(&report->rank_table);
    gs_event_rates_finish(&report->event_rates);
    free(report->tree_lines.list.items);
    free(report->tree);
    GS_STORE_FINISH(&report->usages, NULL);
}
