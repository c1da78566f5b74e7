/* Works out what in a report can't be trusted. */
#include "cli/common/units.h"
#include "cli/report/report.h"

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

/* These are about timestamps among Vulkan's commands. Other APIs time each command by itself. */
static void warn_of_vulkan(const struct gs_report *report, struct gs_texts *warnings)
{
    if (report->table.has_stray_draws)
        gs_texts_add(warnings,
                     "some draws are in no timed render pass, and their own times are not "
                     "to be trusted: this device runs the draws of a pass together.");
    if (report->subject == GS_SUBJECT_EVENTS && report->table.members.count > 0 &&
        report->event_choice->has_chosen_draws)
        gs_texts_add(warnings,
                     "per-draw times are not to be trusted on this device, which runs the "
                     "draws of a render pass together. Use --events render_pass.");
    if (lacks_isolation(&report->summary) && has_vulkan_dispatch(&report->table))
        gs_texts_add(warnings,
                     "on a software device, dispatch times are only right with --isolate.");
}

static void warn_of_rows(const struct gs_report *report, struct gs_texts *warnings)
{
    uint64_t upper_bounds = 0;
    uint64_t name_hashes = 0;
    bool is_exact = true;
    GS_ARRAY_FOR_EACH (row, &report->table.rows) {
        is_exact &= (*row)->is_exact;
        upper_bounds += (*row)->upper_bound_calls;
        name_hashes += (*row)->is_hashed_by_name;
    }
    if (upper_bounds > 0)
        gs_texts_add(warnings,
                     "%s CUDA %s: on an idle stream or at a kernel's first launch, an event pair "
                     "also times the launch. 'gpuspan run' gives exact times, with CUPTI.",
                     GS_COUNT_TEXT(upper_bounds),
                     upper_bounds == 1 ? "time is an upper bound" : "times are upper bounds");
    if (name_hashes > 0)
        gs_texts_add(warnings,
                     "%s %s hashed by name, since the machine code could not be had. Such a hash "
                     "does not change with the code, and kernels of one name share a row.",
                     GS_COUNTED(name_hashes, "kernel"), name_hashes == 1 ? "is" : "are");
    if (!is_exact && (report->subject == GS_SUBJECT_SHADERS || report->subject == GS_SUBJECT_PAGE ||
                      report->subject == GS_SUBJECT_RUN))
        gs_texts_add(warnings,
                     "with so many calls, medians and p95s may be off by up to 0.8%%. The "
                     "other numbers are exact.");
}

static void warn_of_frames(const struct gs_report *report, struct gs_texts *warnings)
{
    if (report->summary.recorder.unwritten > 0)
        gs_texts_add(warnings, "a flight recorder's latest history was never written: the program "
                               "was killed, crashed or is still running. Touching its trigger "
                               "writes it on demand.");
    if (report->frame_table.has_approximate_busy_time)
        gs_texts_add(warnings, "GPU busy and idle times are approximate: some work is in the trace "
                               "long after other work that ran at the same time.");
    if (report->tree && report->tree->has_overflow)
        gs_texts_add(warnings, "the tree is too deep or has too many different names, so some are "
                               "summed as " GS_TREE_OVERFLOW_NAME ".");

    uint64_t late = gs_max(report->slow_frames > 0 ? report->frame_table.late_spans : 0,
                           report->tree ? report->tree->left_out : 0);
    if (late > 0)
        gs_texts_add(warnings,
                     "%s %s left out, for standing in the trace too long after their frame%s.",
                     GS_COUNTED(late, "span"), late == 1 ? "is" : "are",
                     report->tree ? ", or among too many open async spans" : "");
}

void gs_report_add_warnings(const struct gs_report *report, struct gs_texts *warnings)
{
    warn_of_vulkan(report, warnings);
    warn_of_rows(report, warnings);
    warn_of_frames(report, warnings);
}
