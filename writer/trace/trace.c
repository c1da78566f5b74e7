#include "writer/trace/trace.h"

#include "base/log.h"
#include "base/order.h"

const struct gs_track *gs_trace_track(struct gs_trace *trace, const struct gs_track *description)
{
    return trace->is_inherited ? gs_process_track(&trace->tracks)
                               : gs_tracks_find(&trace->tracks, description);
}

bool gs_trace_write_nonblocking(struct gs_trace *trace, const struct gs_event *event)
{
    if (trace->is_inherited)
        return false;
    bool is_filling_up;
    enum gs_loss loss =
        gs_inbox_push(&trace->inboxes, &gs_live_track(event->track)->inbox, event, &is_filling_up);
    if (loss)
        gs_trace_count_loss(trace, loss, 1);
    if (is_filling_up)
        gs_collector_wake(&trace->collector);
    return !loss;
}

void gs_trace_write_record_nonblocking(struct gs_trace *trace, const char *name,
                                       const struct gs_arg *args, size_t arg_count)
{
    struct gs_event record =
        gs_record_event(gs_process_track(&trace->tracks), name, args, arg_count);
    gs_trace_write_nonblocking(trace, &record);
}

void gs_trace_notice(struct gs_trace *trace, bool is_logged, const char *text)
{
    if (is_logged)
        gs_warn("%s", text);
    gs_trace_write_record_nonblocking(trace, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
}

static uint64_t *start_of(struct gs_frames *frames, uint64_t frame)
{
    return &frames->starts_ns[frame % GS_KNOWN_FRAME_STARTS];
}

void gs_frames_restart(struct gs_trace *trace, bool counts_from_zero)
{
    struct gs_frames *frames = &trace->frames;
    GS_LOCK_GUARD(&frames->lock);
    frames->first_known = counts_from_zero ? 0 : frames->number & ~GS_BETWEEN_FRAMES;
    *start_of(frames, frames->first_known) = gs_now_ns();
    frames->open_zones = 0;
    frames->changed_ns = 0;
    if (counts_from_zero)
        frames->mark = trace->has_frame_zone ? GS_FRAME_MARK_ZONE : GS_FRAME_MARK_PRESENT;
    frames->number = frames->first_known | (trace->has_frame_zone ? GS_BETWEEN_FRAMES : 0);
}

static void change_number(struct gs_frames *frames, uint64_t number, uint64_t now_ns)
{
    frames->number_before = frames->number;
    frames->changed_ns = now_ns;
    frames->number = number;
}

uint64_t gs_frames_at(const struct gs_trace *trace, uint64_t start_ns)
{
    const struct gs_frames *frames = &trace->frames;
    uint64_t number = frames->number;
    if (start_ns >= frames->changed_ns)
        return gs_stored_frame(number);
    return gs_window_sampled_frame(&trace->window, frames->number_before);
}

static void end_frame(struct gs_trace *trace, uint64_t now_ns, bool is_gap_next)
{
    struct gs_frames *frames = &trace->frames;
    uint64_t frame = frames->number;
    uint64_t start_ns = *start_of(frames, frame);
    const struct gs_event span = {
        .category = GS_CATEGORY_FRAME,
        .track =
            gs_trace_track(trace, &(struct gs_track){.kind = GS_TRACK_OTHER, .name = "Frames"}),
        .name = "frame",
        .has_static_names = true,
        .start_ns = start_ns,
        .end_ns = gs_max(now_ns, start_ns),
        .args = &GS_UINT_ARG("frame", frame),
        .arg_count = 1,
    };
    *start_of(frames, frame + 1) = span.end_ns;
    change_number(frames, (frame + 1) | (is_gap_next ? GS_BETWEEN_FRAMES : 0), span.end_ns);
    frames->submits_at_last_end = trace->submit_count;
    /* --hitch watches the frames that --every skips too. Their spans go no further than that. */
    uint64_t hitch_ns = trace->options.hitch_ns;
    bool is_slow =
        hitch_ns && span.end_ns - start_ns > hitch_ns && frame <= trace->window.frames.last;
    if (gs_window_state(&trace->window, is_slow ? gs_window_sampled_frame(&trace->window, frame)
                                                : frame) == GS_WINDOW_OPEN)
        gs_trace_write_nonblocking(trace, &span);
}

/* A program that presents and then marks has ended one frame, not two. We learn only at its first
 * mark that presents are not to count. */
static bool repeats_last_end(const struct gs_trace *trace, enum gs_frame_mark mark)
{
    const struct gs_frames *frames = &trace->frames;
    return mark == GS_FRAME_MARK_PROGRAM && frames->mark < mark &&
           frames->number > frames->first_known &&
           frames->submits_at_last_end == trace->submit_count;
}

void gs_frames_mark(struct gs_trace *trace, enum gs_frame_mark mark)
{
    struct gs_frames *frames = &trace->frames;
    if (trace->is_inherited)
        return;
    GS_LOCK_GUARD(&frames->lock);
    if (mark >= frames->mark) {
        if (!repeats_last_end(trace, mark))
            end_frame(trace, gs_now_ns(), false);
        frames->mark = mark;
    }
}

bool gs_frames_are_named(const struct gs_trace *trace, const char *name)
{
    return trace->has_frame_zone && name && strcmp(name, trace->options.frame_zone) == 0;
}

void gs_frames_enter_zone(struct gs_trace *trace, uint64_t now_ns)
{
    struct gs_frames *frames = &trace->frames;
    GS_LOCK_GUARD(&frames->lock);
    if (frames->open_zones++ == 0) {
        change_number(frames, frames->number & ~GS_BETWEEN_FRAMES, now_ns);
        uint64_t *start_ns = start_of(frames, frames->number);
        *start_ns = gs_max(*start_ns, now_ns);
    }
}

void gs_frames_leave_zone(struct gs_trace *trace, uint64_t now_ns)
{
    struct gs_frames *frames = &trace->frames;
    GS_LOCK_GUARD(&frames->lock);
    if (frames->open_zones > 0)
        end_frame(trace, now_ns, --frames->open_zones == 0);
}

uint64_t gs_frames_start_of(struct gs_trace *trace, uint64_t frame)
{
    struct gs_frames *frames = &trace->frames;
    GS_LOCK_GUARD(&frames->lock);
    uint64_t latest = frames->number & ~GS_BETWEEN_FRAMES;
    bool is_known =
        frame >= frames->first_known && frame <= latest && latest - frame < GS_KNOWN_FRAME_STARTS;
    return is_known ? *start_of(frames, frame) : GS_NONE;
}
