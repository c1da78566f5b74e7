#include "writer/history/records.h"

#include <inttypes.h>
#include <stdio.h>

static struct gs_event record_of(const struct gs_stream *stream, const char *name,
                                 const struct gs_arg *args, size_t arg_count)
{
    return (struct gs_event){
        .kind = GS_EVENT_RECORD,
        .track = stream->process_track,
        .name = name,
        .start_ns = gs_now_ns(),
        .args = args,
        .arg_count = arg_count,
    };
}

void gs_record_recorder(struct gs_stream *stream, const struct gs_horizon *horizon,
                        uint64_t hitch_ns)
{
    const struct gs_arg args[] = {
        horizon->length.frames ? GS_UINT_ARG("frames", horizon->length.frames)
                               : GS_UINT_ARG("duration_ns", horizon->length.duration_ns),
        GS_UINT_ARG("hitch_ns", hitch_ns),
    };
    const struct gs_event record = record_of(stream, GS_RECORD_RECORDER, args, hitch_ns ? 2 : 1);
    gs_stream_write(stream, &record);
}

static void write_notice(struct gs_stream *stream, const char *text)
{
    const struct gs_event notice =
        record_of(stream, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
    gs_stream_write(stream, &notice);
}

void gs_record_unwatched_hitches(struct gs_stream *stream)
{
    write_notice(stream, "--hitch had nothing to time, since the program had no frames; give it "
                         "frame marks or --frame-zone");
}

void gs_record_skipped_hitch(struct gs_stream *stream, uint64_t frame)
{
    char text[256];
    (void)snprintf(text, sizeof text,
                   "frame %" PRIu64 " was a hitch, but --every skipped it, so only the frames "
                   "before it were written; leave out --every to see inside a hitch",
                   frame);
    write_notice(stream, text);
}

bool gs_record_shortfall(struct gs_stream *stream, const struct gs_horizon *horizon,
                         enum gs_history_cause cause, bool is_shortened)
{
    char text[256];
    bool lacks_frames = horizon->length.frames && !gs_horizon_has_frames(horizon);
    if (lacks_frames && (is_shortened || cause == GS_HISTORY_END))
        (void)snprintf(text, sizeof text,
                       "the flight recorder counts frames and the program had none, so it kept the "
                       "latest %d MiB of events; give a time, such as --history 10s, or "
                       "--frame-zone",
                       GS_HISTORY_FRAMELESS_BYTES >> 20);
    else if (is_shortened)
        (void)snprintf(text, sizeof text,
                       "the history is shorter than was asked for: the flight recorder holds %d "
                       "MiB at most; a coarser --detail or a --min-duration makes room",
                       GS_HISTORY_MAX_BYTES >> 20);
    else
        return false;
    write_notice(stream, text);
    return true;
}

void gs_history_record_init(struct gs_history_record *record, const struct gs_stream *stream,
                            const struct gs_horizon *horizon, enum gs_history_cause cause,
                            bool is_shortened, const struct gs_moment *slow_frame)
{
    static const char *const cause_names[] = {
        [GS_HISTORY_END] = "end",     [GS_HISTORY_DEVICE_LOSS] = "device_loss",
        [GS_HISTORY_CALL] = "call",   [GS_HISTORY_TRIGGER] = "trigger",
        [GS_HISTORY_HITCH] = "hitch",
    };
    struct gs_stretch stretch = gs_horizon_stretch(horizon);
    uint64_t start_ns = stretch.first_ns ? stretch.first_ns : horizon->earliest_ns;
    struct gs_arg *arg = &record->args[GS_LET_GO_ARG];
    *arg++ = GS_UINT_ARG("let_go", 0);
    *arg++ = GS_TEXT_ARG("cause", cause_names[cause]);
    *arg++ = GS_BOOL_ARG("shortened", is_shortened);
    *arg++ = GS_UINT_ARG("start_ns", start_ns);
    *arg++ = GS_UINT_ARG("end_ns", stretch.last_ns > start_ns ? stretch.last_ns : start_ns);
    if (horizon->oldest < horizon->ended.count) {
        *arg++ = GS_UINT_ARG("first_frame", horizon->ended.items[horizon->oldest].frame);
        *arg++ = GS_UINT_ARG("last_frame", horizon->frame_under_way - 1);
    }
    if (slow_frame) {
        *arg++ = GS_UINT_ARG("slow_frame", slow_frame->frame);
        *arg++ = GS_UINT_ARG("slow_ns", slow_frame->end_ns - slow_frame->start_ns);
    }
    record->event =
        record_of(stream, GS_RECORD_HISTORY, record->args, (size_t)(arg - record->args));
}
