/* What in a comparison with RenderDoc can't be trusted. */
#include <stdarg.h>
#include <string.h>

#include "cli/common/messages.h"
#include "cli/common/units.h"
#include "cli/renderdoc/views.h"

__attribute__((format(printf, 2, 3))) static void warn(struct gs_cross_check *check,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(check->warnings[check->warning_count++], GS_CROSS_CHECK_WARNING_SIZE, format,
              arguments);
    va_end(arguments);
}

static bool has_matched(const struct gs_capture_join *join, enum gs_category category)
{
    GS_ARRAY_FOR_EACH (shader, &join->shaders)
        if (shader->slowest->identity->category == category)
            return true;
    return false;
}

static void warn_of_devices(struct gs_cross_check *check)
{
    const char *together = NULL;
    bool is_software = false;
    bool is_isolated = false;
    const struct gs_record_list *devices = &check->summary.records[GS_RECORD_KIND_DEVICE];
    for (size_t i = 0; i < devices->kept.count; i++) {
        const struct gs_event *device = devices->kept.items[i];
        if (strcmp(gs_arg_text(device, "api"), "vulkan") != 0)
            continue;
        const char *architecture = gs_arg_text(device, "architecture");
        if (strcmp(architecture, "tiling") == 0)
            together = "a tiling GPU";
        if (strcmp(architecture, "software") == 0) {
            together = "a software device";
            is_software = true;
        }
        is_isolated |= gs_arg_number(device, "isolated") == 1;
    }
    bool has_draws = has_matched(&check->join, GS_CATEGORY_GPU_DRAW);
    if (together && has_draws)
        warn(check,
             "per-draw times mean little, in either tool, on %s, which runs the draws of a render "
             "pass together.",
             together);
    if (!has_matched(&check->join, GS_CATEGORY_GPU_DISPATCH))
        return;
    if (is_software && has_draws)
        warn(check, "on a software device, RenderDoc may read almost no time for a dispatch that "
                    "follows a draw, and so may a trace without --isolate.");
    if (!is_software && is_isolated)
        warn(check, "the trace has barriers around each dispatch and the replay has none, so "
                    "RenderDoc's times may include overlapping work.");
}

void gs_cross_check_warn(struct gs_cross_check *check)
{
    char count[GS_UNIT_TEXT_SIZE];
    check->warning_count = 0;
    if (!check->is_complete)
        warn(check, "the trace is incomplete: its program was killed or is still running, or the "
                    "file was cut.");
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++)
        if (check->summary.losses.by_reason[loss] > 0)
            warn(check, "%s %s in the trace: %s.",
                 gs_format_count(check->summary.losses.by_reason[loss], count),
                 gs_loss_kind_name(gs_loss_kind(loss)), gs_loss_explanation(loss));

    size_t untimed = 0;
    GS_ARRAY_FOR_EACH (action, &check->join.actions)
        untimed += action->match == GS_MATCHED && action->captured_ns == GS_NONE;
    if (untimed > 0)
        warn(check, "RenderDoc has no time for %s matched action%s, which the sums leave out.",
             gs_format_count(untimed, count), gs_plural(untimed));
    warn_of_devices(check);
}

void gs_cross_check_say_warnings(const struct gs_cross_check *check)
{
    for (size_t i = 0; i < check->warning_count; i++)
        gs_say("warning: %s", check->warnings[i]);
}
