/* What in a report can't be trusted. */
#include "cli/common/units.h"
#include "cli/report/views.h"

/* The warnings are about timestamps among Vulkan's commands; other APIs time each by itself. */
static bool has_vulkan_dispatch(const struct gs_shader_table *table)
{
    GS_ARRAY_FOR_EACH (row, &table->rows)
        if ((*row)->queue_api == GS_QUEUE_API_VULKAN &&
            (*row)->category == GS_CATEGORY_GPU_DISPATCH)
            return true;
    return false;
}

static bool lacks_isolation(const struct gs_summary *summary)
{
    GS_ARRAY_FOR_EACH (device, &summary->records[GS_RECORD_KIND_DEVICE].kept)
        if (gs_queue_api_from_name(gs_arg_text(*device, "api")) == GS_QUEUE_API_VULKAN &&
            gs_architecture_from_name(gs_arg_text(*device, "architecture")) ==
                GS_ARCHITECTURE_SOFTWARE &&
            gs_arg_number(*device, "isolated") == 0)
            return true;
    return false;
}

static bool shows_table(const struct gs_report *report)
{
    return report->subject == GS_SUBJECT_SHADERS || report->subject == GS_SUBJECT_PAGE;
}

static size_t warn_of_vulkan(const struct gs_report *report, const char **warnings)
{
    size_t count = 0;
    if (report->table.has_stray_draws)
        warnings[count++] = "some draws are in no timed render pass, and their own times are not "
                            "to be trusted: this device runs the draws of a pass together.";
    if (report->subject == GS_SUBJECT_EVENTS && report->table.members.count > 0 &&
        report->event_choice->has_chosen_draws)
        warnings[count++] = "per-draw times are not to be trusted on this device, which runs the "
                            "draws of a render pass together. Use --events render_pass.";
    if (lacks_isolation(&report->summary) && has_vulkan_dispatch(&report->table))
        warnings[count++] = "on a software device, dispatch times are only right with --isolate.";
    return count;
}

static void warn_of_frames(const struct gs_report *report, struct gs_warnings *warnings)
{
    const char **next = &warnings->sentences[warnings->count];
    if (report->summary.recorder.unwritten > 0)
        *next++ = "a flight recorder's latest history was never written: the program was killed, "
                  "crashed or is still running. Touching its trigger writes it on demand.";
    if (report->frame_table.has_approximate_busy_time)
        *next++ = "GPU busy and idle times are approximate: some work is in the trace long after "
                  "other work that ran at the same time.";
    if (report->tree && report->tree->has_overflow)
        *next++ = "the tree is too deep or has too many different names, so some are summed "
                  "as " GS_TREE_OVERFLOW_NAME ".";

    uint64_t late = report->slow_frames > 0 ? report->frame_table.late_spans : 0;
    if (report->tree && report->tree->left_out > late)
        late = report->tree->left_out;
    char count[GS_UNIT_TEXT_SIZE];
    if (late > 0) {
        snprintf(warnings->late_spans, sizeof warnings->late_spans,
                 "%s span%s left out, for standing in the trace too long after their frame%s.",
                 gs_format_count(late, count), late == 1 ? " is" : "s are",
                 report->tree ? ", or among too many open async spans" : "");
        *next++ = warnings->late_spans;
    }
    warnings->count = (size_t)(next - warnings->sentences);
}

void gs_report_warnings(const struct gs_report *report, struct gs_warnings *warnings)
{
    warnings->count = warn_of_vulkan(report, warnings->sentences);
    uint64_t upper_bounds = 0;
    uint64_t name_hashes = 0;
    bool is_exact = true;
    for (size_t i = 0; i < report->table.rows.count; i++) {
        const struct gs_row *row = report->table.rows.items[i];
        is_exact &= row->is_exact;
        upper_bounds += row->upper_bound_calls;
        name_hashes += row->is_hashed_by_name;
    }

    char count[GS_UNIT_TEXT_SIZE];
    if (upper_bounds > 0) {
        snprintf(warnings->upper_bounds, sizeof warnings->upper_bounds,
                 "%s CUDA %s: on an idle stream or at a kernel's first launch, an event pair also "
                 "times the launch. 'gpuspan run' gives exact times, with CUPTI.",
                 gs_format_count(upper_bounds, count),
                 upper_bounds == 1 ? "time is an upper bound" : "times are upper bounds");
        warnings->sentences[warnings->count++] = warnings->upper_bounds;
    }
    if (name_hashes > 0) {
        snprintf(warnings->name_hashes, sizeof warnings->name_hashes,
                 "%s %s hashed by name, since the machine code could not be had. Such a hash does "
                 "not change with the code, and kernels of one name share a row.",
                 gs_format_count(name_hashes, count),
                 name_hashes == 1 ? "kernel is" : "kernels are");
        warnings->sentences[warnings->count++] = warnings->name_hashes;
    }
    if (!is_exact && shows_table(report))
        warnings->sentences[warnings->count++] = "with so many calls, medians and p95s may be off "
                                                 "by up to 0.8%. The other numbers are exact.";
    warn_of_frames(report, warnings);
}
