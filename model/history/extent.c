#include "model/history/extent.h"

#include "base/order.h"

_Static_assert(GS_HISTORY_MAX_BYTES >> 20 == 128 && GS_HISTORY_FRAMELESS_BYTES >> 20 == 32,
               "the notices name these sizes");

size_t gs_history_args(const struct gs_history_extent *extent, enum gs_history_cause cause,
                       const struct gs_moment *slow_frame, uint64_t now_ns,
                       struct gs_arg args[GS_EVENT_MAX_ARGS])
{
    static const char *const cause_names[] = {
        [GS_HISTORY_END] = "end",     [GS_HISTORY_DEVICE_LOSS] = "device_loss",
        [GS_HISTORY_CALL] = "call",   [GS_HISTORY_TRIGGER] = "trigger",
        [GS_HISTORY_HITCH] = "hitch",
    };
    uint64_t start_ns = extent->first_ns ? extent->first_ns : extent->earliest_ns;
    struct gs_arg *arg = &args[GS_HISTORY_LET_GO_ARG];
    *arg++ = GS_UINT_ARG("let_go", 0);
    *arg++ = GS_TEXT_ARG("cause", cause_names[cause]);
    *arg++ = GS_BOOL_ARG("shortened", extent->is_shortened);
    *arg++ = GS_UINT_ARG("start_ns", start_ns);
    *arg++ = GS_UINT_ARG("end_ns", gs_max(gs_min(extent->latest_ns, now_ns), start_ns));
    if (extent->first_ended_frame != GS_NONE) {
        *arg++ = GS_UINT_ARG("first_frame", extent->first_ended_frame);
        *arg++ = GS_UINT_ARG("last_frame", extent->frame_under_way - 1);
    }
    if (slow_frame) {
        *arg++ = GS_UINT_ARG("slow_frame", slow_frame->frame);
        *arg++ = GS_UINT_ARG("slow_ns", slow_frame->end_ns - slow_frame->start_ns);
    }
    return (size_t)(arg - args);
}

const char *gs_history_shortfall(const struct gs_history_extent *extent, bool is_end)
{
    if (extent->counts_frames && !extent->frame_under_way && (extent->is_shortened || is_end))
        return "the flight recorder counts frames and the program had none, so it kept the latest "
               "32 MiB of events; give a time, such as --history 10s, or --frame-zone";
    if (extent->is_shortened)
        return "the history is shorter than was asked for: the flight recorder holds 128 MiB at "
               "most; a coarser --detail or a --min-duration makes room";
    return NULL;
}

const char *gs_history_untimed_hitches(const struct gs_history_extent *extent)
{
    if (!extent->awaits_hitches || extent->frame_under_way)
        return NULL;
    return "--hitch had nothing to time, since the program had no frames; give it frame marks or "
           "--frame-zone";
}
