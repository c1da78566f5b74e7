/* Events wait in two queues, in order of arrival. `held` has those that nobody has asked for yet.
 * A write adds a requested range and moves them all to `due`, which polls work through. Either way
 * an event leaves through write_or_discard, which writes it only if it lies in such a range.
 *
 * The horizon is how far back the history reaches, and only ever moves forward. A range is a part
 * of the run that was requested for the file, whose events are written whenever they arrive. */
#include "writer/history/history.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/order.h"
#include "model/event_args.h"
#include "model/format/lanes.h"
#include "writer/history/packing.h"

/* A poll's share of a write: less than the output can queue, so that it need not be waited for. */
#define SLICE_BYTES (512 << 10)
#define SLICE_EVENTS 16384

/* gpuspan.history has `let_go` first, to be filled in once the write is done. */
#define LET_GO_ARG 0

/* A program may give its own span any frame. One so far ahead must not hold its block for good. */
#define MAX_FRAMES_AHEAD 65536
/* Ranges start at least two frames apart, and no event is more than 1,024 frames late. */
#define MAX_RANGES 512

/* Where an event stands in the run. */
struct moment {
    uint64_t frame; /* or GS_NONE */
    uint64_t start_ns;
    uint64_t end_ns;
    bool is_frame_span;
};

/* Both ends are included. The times decide only where the range or the event has no frames. */
struct range {
    bool has_frames;
    uint64_t first_frame;
    uint64_t last_frame;
    uint64_t first_ns;
    uint64_t last_ns;
};

struct ranges {
    size_t count;
    struct range items[MAX_RANGES];
};

struct ended_frame {
    uint64_t frame;
    uint64_t end_ns;
};

struct horizon {
    struct gs_history_length length;
    uint64_t first_whole_frame;
    uint64_t first_ns;
    uint64_t frame_under_way; /* 0 until a frame has ended */
    uint64_t newest_frame;    /* a thread's events may arrive before the frames that they follow */
    uint64_t earliest_ns;
    uint64_t latest_ns;
    /* This leaves out ends, since that of a zone around main would age out all before it. */
    uint64_t latest_activity_ns;
    GS_ARRAY(struct ended_frame) ended; /* those from `oldest` on are kept */
    size_t oldest;
};

static bool horizon_has_frames(const struct horizon *horizon)
{
    return horizon->frame_under_way > 0;
}

static uint64_t frame_of(const struct gs_event *event)
{
    if (gs_event_has_work(event))
        return event->work.frame;
    /* On any other kind, an argument of that name is the program's own. */
    if (event->kind != GS_EVENT_SPAN && event->kind != GS_EVENT_BEGIN &&
        event->kind != GS_EVENT_ASYNC_BEGIN)
        return GS_NONE;
    return gs_arg_number(event, "frame");
}

static struct moment moment_of(const struct gs_event *event)
{
    uint64_t frame = frame_of(event);
    return (struct moment){
        .frame = frame,
        .start_ns = event->start_ns,
        .end_ns = event->kind == GS_EVENT_SPAN ? event->end_ns : event->start_ns,
        .is_frame_span = gs_is_frame_span(event) && frame != GS_NONE,
    };
}

static bool touch(const struct range *earlier, const struct range *later)
{
    if (earlier->has_frames != later->has_frames)
        return false;
    return later->has_frames ? later->first_frame <= earlier->last_frame + 1
                             : later->first_ns <= earlier->last_ns;
}

/* It must start no earlier than those before it. If there is no room, the oldest is forgotten. */
static void ranges_add(struct ranges *ranges, struct range range)
{
    struct range *items = ranges->items;
    if (ranges->count && touch(&items[ranges->count - 1], &range)) {
        ranges->count--;
        range.first_frame = items[ranges->count].first_frame;
        range.first_ns = items[ranges->count].first_ns;
    }
    if (ranges->count == MAX_RANGES)
        memmove(items, items + 1, --ranges->count * sizeof *items);
    items[ranges->count++] = range;
}

/* Gives the latest range its end in time, if this frame is its last. */
static void ranges_end_frame(struct ranges *ranges, uint64_t frame, uint64_t end_ns)
{
    if (!ranges->count)
        return;
    struct range *latest = &ranges->items[ranges->count - 1];
    if (latest->has_frames && (frame == latest->last_frame ||
                               (frame > latest->last_frame && latest->last_ns == UINT64_MAX)))
        latest->last_ns = end_ns;
}

static bool ranges_contain(const struct ranges *ranges, const struct moment *moment)
{
    for (size_t i = ranges->count; i-- > 0;) {
        const struct range *range = &ranges->items[i];
        if (range->has_frames && moment->frame != GS_NONE) {
            if (moment->frame >= range->first_frame)
                return moment->frame <= range->last_frame;
        } else if (moment->start_ns > range->last_ns || moment->is_frame_span) {
            return false;
        } else if (moment->end_ns >= range->first_ns) {
            return true;
        }
    }
    return false;
}

static void cut_in_frame_0(struct horizon *horizon, uint64_t first_ns)
{
    horizon->first_ns = gs_max(horizon->first_ns, first_ns);
    horizon->first_whole_frame = gs_max(horizon->first_whole_frame, 1);
}

/* Moves up to what `length` allows. */
static void horizon_advance(struct horizon *horizon)
{
    uint64_t cut_ns = 0;
    if (horizon->length.duration_ns)
        cut_ns = gs_saturating_sub(gs_min(horizon->latest_activity_ns, gs_now_ns()),
                                   horizon->length.duration_ns);
    if (!horizon_has_frames(horizon) && cut_ns > horizon->earliest_ns)
        cut_in_frame_0(horizon, cut_ns);

    for (; horizon->oldest < horizon->ended.count; horizon->oldest++) {
        struct ended_frame oldest = horizon->ended.items[horizon->oldest];
        bool is_too_old = horizon->length.frames
                              ? horizon->ended.count - horizon->oldest > horizon->length.frames
                              : oldest.end_ns <= cut_ns;
        if (!is_too_old && oldest.frame >= horizon->first_whole_frame)
            break;
        horizon->first_whole_frame = gs_max(horizon->first_whole_frame, oldest.frame + 1);
        horizon->first_ns = gs_max(horizon->first_ns, oldest.end_ns);
    }
}

static void end_frame(struct horizon *horizon, struct ended_frame ended)
{
    horizon->frame_under_way = gs_max(horizon->frame_under_way, ended.frame + 1);
    horizon->newest_frame = gs_max(horizon->newest_frame, ended.frame + 1);
    if (horizon->oldest && horizon->oldest >= horizon->ended.count / 2) {
        GS_ARRAY_REMOVE_FIRST(&horizon->ended, horizon->oldest);
        horizon->oldest = 0;
    }
    /* Without the memory, this frame goes when the next one does. */
    (void)GS_ARRAY_APPEND(&horizon->ended, ended);
    horizon_advance(horizon);
}

/* Call it for each event. */
static void horizon_see(struct horizon *horizon, const struct gs_event *event,
                        const struct moment *moment)
{
    if (!horizon->latest_ns || moment->start_ns < horizon->earliest_ns)
        horizon->earliest_ns = moment->start_ns;
    horizon->latest_ns = gs_max(horizon->latest_ns, moment->end_ns);
    if (event->kind != GS_EVENT_END && event->kind != GS_EVENT_ASYNC_END)
        horizon->latest_activity_ns = gs_max(horizon->latest_activity_ns, moment->end_ns);
    if (moment->is_frame_span)
        end_frame(horizon, (struct ended_frame){moment->frame, moment->end_ns});
    else if (event->track->kind == GS_TRACK_THREAD && moment->frame != GS_NONE)
        horizon->newest_frame = gs_max(horizon->newest_frame, moment->frame);
}

/* A program's own span may lie in the future. */
static uint64_t latest_ns(const struct horizon *horizon)
{
    return gs_min(horizon->latest_ns, gs_now_ns());
}

/* Moves past all that is in the block, and past the frames that are no longer whole without it. */
static void horizon_pass(struct horizon *horizon, const struct gs_block *block)
{
    if (!horizon_has_frames(horizon)) {
        cut_in_frame_0(horizon, gs_min(block->last_ns, latest_ns(horizon)));
        return;
    }
    horizon->first_whole_frame =
        gs_max(horizon->first_whole_frame, gs_min(block->frames_end, horizon->newest_frame + 1));
    horizon_advance(horizon);
    /* A frame needs its instants and counters too. */
    while (horizon->first_ns <= block->last_frameless_ns &&
           horizon->oldest < horizon->ended.count) {
        horizon->first_whole_frame = horizon->ended.items[horizon->oldest].frame + 1;
        horizon_advance(horizon);
    }
}

/* What is left of the frame under way is better than nothing. */
static uint64_t first_frame(const struct horizon *horizon)
{
    return gs_min(horizon->first_whole_frame, horizon->frame_under_way);
}

static bool horizon_has_passed(const struct horizon *horizon, const struct gs_block *block)
{
    if (!horizon_has_frames(horizon))
        return block->last_ns < horizon->first_ns;
    return block->frames_end <= first_frame(horizon) &&
           block->last_frameless_ns < horizon->first_ns;
}

/* Returns the range from the horizon to the frame under way, and to the latest event. */
static struct range horizon_range(const struct horizon *horizon)
{
    return (struct range){
        .has_frames = horizon_has_frames(horizon),
        .first_frame = first_frame(horizon),
        .last_frame = horizon->newest_frame,
        .first_ns = horizon->first_ns,
        .last_ns = latest_ns(horizon),
    };
}

/* An end must go where its begin went, so each track remembers which of its begins were written. */
struct track_state {
    uint64_t depth;
    bool is_written[GS_MAX_NESTING];
    GS_ARRAY(uint64_t) written_async_ids;
    uint64_t held_in_block; /* the serial of the last block that had an event of this track */
};

enum fate {
    DISCARDED,
    WRITTEN,
    INVALID, /* wanted, but its end could not be told from others */
};

struct gs_history {
    const struct gs_options *options;
    struct gs_stream *stream;
    struct horizon horizon;
    struct ranges requested;
    GS_ARRAY(struct track_state) tracks;
    struct gs_path_info trigger; /* as last seen; zeros if it was not there */

    struct gs_packed_queue held;
    struct gs_packed_queue due;
    struct gs_unpacker unpacker;
    bool is_in_due_block;

    uint64_t arrived_since_poll;
    uint64_t discarded;
    uint64_t capped_at_ns; /* where the cap last put the horizon; GS_NONE if it has not */
    uint64_t capped_at_frame;
    bool has_logged_shortfall;
    bool has_logged_skipped_hitch;
    bool has_ended;
};

bool gs_history_check_trigger(struct gs_history *history)
{
    if (!history->options->trigger[0])
        return false;
    struct gs_path_info before = history->trigger;
    struct gs_path_info *now = &history->trigger;
    return gs_path_get_info(history->options->trigger, now) &&
           (!gs_file_id_equals(before.id, now->id) || before.modified_ns != now->modified_ns);
}

static void write_record(struct gs_history *history, const char *name, const struct gs_arg *args,
                         size_t arg_count)
{
    struct gs_event record = gs_record_event(history->stream->process_track, name, args, arg_count);
    gs_stream_write(history->stream, &record);
}

__attribute__((format(printf, 2, 3))) static void write_notice(struct gs_history *history,
                                                               const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write_record(history, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
}

struct gs_history *gs_history_create(const struct gs_options *options, struct gs_stream *stream)
{
    struct gs_history *history = calloc(1, sizeof *history);
    if (!history)
        return NULL;
    history->options = options;
    history->stream = stream;
    history->capped_at_ns = GS_NONE;
    struct gs_history_length length = options->history;
    if (!length.frames && !length.duration_ns)
        length.frames = GS_DEFAULT_KEPT_FRAMES;
    history->horizon.length = length;
    gs_history_check_trigger(history);
    const struct gs_arg args[] = {
        length.frames ? GS_UINT_ARG("frames", length.frames)
                      : GS_UINT_ARG("duration_ns", length.duration_ns),
        GS_UINT_ARG("hitch_ns", options->hitch_ns),
    };
    write_record(history, GS_RECORD_RECORDER, args, options->hitch_ns ? 2 : 1);
    return history;
}

void gs_history_destroy(struct gs_history *history)
{
    if (!history)
        return;
    gs_packed_move(&history->due, &history->held);
    while (history->due.first)
        gs_packed_pop(&history->due);
    GS_ARRAY_FOR_EACH (track, &history->tracks)
        GS_ARRAY_FINISH(&track->written_async_ids);
    GS_ARRAY_FINISH(&history->tracks);
    GS_ARRAY_FINISH(&history->horizon.ended);
    free(history);
}

/* Returns whether it is a begin, a step or an end. */
static bool is_paired(const struct gs_event *event)
{
    return event->kind >= GS_EVENT_BEGIN && event->kind <= GS_EVENT_ASYNC_END;
}

static enum fate decide_zone(struct track_state *track, bool is_begin, bool is_wanted)
{
    bool has_begin = is_begin || track->depth > 0;
    uint64_t level = is_begin ? track->depth++ : has_begin ? --track->depth : 0;
    if (!has_begin || level >= GS_MAX_NESTING)
        return is_wanted ? INVALID : DISCARDED;
    if (is_begin)
        track->is_written[level] = is_wanted;
    return track->is_written[level] ? WRITTEN : DISCARDED;
}

static enum fate decide_async(struct track_state *track, const struct gs_event *event,
                              bool is_wanted)
{
    __typeof__(track->written_async_ids) *ids = &track->written_async_ids;
    size_t found = 0;
    while (found < ids->count && ids->items[found] != event->async_id)
        found++;
    bool is_open = found < ids->count;

    if (event->kind != GS_EVENT_ASYNC_BEGIN) {
        if (is_open && event->kind == GS_EVENT_ASYNC_END)
            ids->items[found] = ids->items[--ids->count];
        return is_open ? WRITTEN : DISCARDED;
    }
    if (!is_wanted)
        return DISCARDED;
    bool fits = !is_open && ids->count < GS_MAX_LANES && GS_ARRAY_APPEND(ids, event->async_id);
    return fits ? WRITTEN : INVALID;
}

static void write_or_discard(struct gs_history *history, const struct gs_event *event)
{
    struct moment moment = moment_of(event);
    bool is_wanted = ranges_contain(&history->requested, &moment);
    enum fate fate = is_wanted ? WRITTEN : DISCARDED;
    struct track_state *track = &history->tracks.items[event->track->index];
    if (gs_event_is_async(event))
        fate = decide_async(track, event, is_wanted);
    else if (is_paired(event))
        fate = decide_zone(track, event->kind == GS_EVENT_BEGIN, is_wanted);
    if (fate == WRITTEN)
        gs_stream_write(history->stream, event);
    else if (fate == INVALID)
        history->stream->losses[GS_LOSS_INVALID]++;
    else
        history->discarded++;
}

static void conclude_write(struct gs_history *history, const struct gs_event *record,
                           struct gs_arg *args)
{
    args[LET_GO_ARG].as_uint = history->discarded;
    history->discarded = 0;
    gs_stream_write(history->stream, record);
}

/* Returns false if nothing is due. */
static bool process_next_due(struct gs_history *history)
{
    while (history->due.first) {
        if (!history->is_in_due_block)
            gs_unpacker_start(&history->unpacker, &history->due);
        const struct gs_event *event = gs_unpacker_next(&history->unpacker);
        history->is_in_due_block = event != NULL;
        if (!event) {
            gs_packed_pop(&history->due);
            continue;
        }
        if (event->kind == GS_EVENT_RECORD)
            conclude_write(history, event, history->unpacker.args);
        else
            write_or_discard(history, event);
        return true;
    }
    return false;
}

static void process_all_due(struct gs_history *history)
{
    while (process_next_due(history))
        continue;
}

/* Call it only while nothing is due, since the ends in the block must come after all of that. */
static void discard_block(struct gs_history *history)
{
    if (history->held.first->has_pairs) {
        gs_unpacker_start(&history->unpacker, &history->held);
        for (const struct gs_event *event; (event = gs_unpacker_next(&history->unpacker));)
            write_or_discard(history, event);
    } else {
        history->discarded += history->held.first->event_count;
    }
    gs_packed_pop(&history->held);
}

static void discard_old_blocks(struct gs_history *history)
{
    horizon_advance(&history->horizon);
    while (!history->due.first && history->held.first &&
           horizon_has_passed(&history->horizon, history->held.first))
        discard_block(history);
}

static size_t size_of(const struct gs_history *history)
{
    /* Half of the ended frames may be stale, and their array grows by doubling. */
    size_t frames = history->horizon.ended.count - history->horizon.oldest;
    return history->held.size + history->due.size + 4 * frames * sizeof(struct ended_frame);
}

static void shrink_to(struct gs_history *history, size_t size)
{
    discard_old_blocks(history);
    while (size_of(history) > size && process_next_due(history))
        continue;
    discard_old_blocks(history);
    while (size_of(history) > size && history->held.first) {
        horizon_pass(&history->horizon, history->held.first);
        history->capped_at_ns = history->horizon.first_ns;
        history->capped_at_frame = history->horizon.first_whole_frame;
        discard_block(history);
    }
}

static bool is_shortened(const struct gs_history *history)
{
    const struct horizon *horizon = &history->horizon;
    if (history->capped_at_ns == GS_NONE)
        return false;
    return horizon_has_frames(horizon) ? history->capped_at_frame == horizon->first_whole_frame
                                       : history->capped_at_ns == horizon->first_ns;
}

static bool lacks_frames(const struct gs_history *history)
{
    return history->horizon.length.frames && !horizon_has_frames(&history->horizon);
}

/* Writes a notice, and returns true, if the user gets something other than was asked for. */
static bool explain_shortfall(struct gs_history *history)
{
    if (lacks_frames(history) && (is_shortened(history) || history->has_ended))
        write_notice(history,
                     "the flight recorder counts frames and the program had none, so it kept the "
                     "latest %d MiB of events; give a time, such as --history 10s, or "
                     "--frame-zone",
                     GS_HISTORY_FRAMELESS_BYTES >> 20);
    else if (is_shortened(history))
        write_notice(history,
                     "the history is shorter than was asked for: the flight recorder holds %d "
                     "MiB at most; a coarser --detail or a --min-duration makes room",
                     GS_HISTORY_MAX_BYTES >> 20);
    else
        return false;
    return true;
}

/* docs/trace-format.md lists its arguments. `slow_frame` is NULL unless the cause is a hitch. */
static void queue_history_record(struct gs_history *history, enum gs_history_cause cause,
                                 const struct moment *slow_frame)
{
    static const char *const cause_names[] = {
        [GS_HISTORY_END] = "end",     [GS_HISTORY_DEVICE_LOSS] = "device_loss",
        [GS_HISTORY_CALL] = "call",   [GS_HISTORY_TRIGGER] = "trigger",
        [GS_HISTORY_HITCH] = "hitch",
    };
    const struct horizon *horizon = &history->horizon;
    struct range range = horizon_range(horizon);
    uint64_t start_ns = range.first_ns ? range.first_ns : horizon->earliest_ns;
    struct gs_arg args[GS_EVENT_MAX_ARGS];
    struct gs_arg *arg = &args[LET_GO_ARG];
    *arg++ = GS_UINT_ARG("let_go", 0);
    *arg++ = GS_TEXT_ARG("cause", cause_names[cause]);
    *arg++ = GS_BOOL_ARG("shortened", is_shortened(history));
    *arg++ = GS_UINT_ARG("start_ns", start_ns);
    *arg++ = GS_UINT_ARG("end_ns", gs_max(range.last_ns, start_ns));
    if (horizon->oldest < horizon->ended.count) {
        *arg++ = GS_UINT_ARG("first_frame", horizon->ended.items[horizon->oldest].frame);
        *arg++ = GS_UINT_ARG("last_frame", horizon->frame_under_way - 1);
    }
    if (slow_frame) {
        *arg++ = GS_UINT_ARG("slow_frame", slow_frame->frame);
        *arg++ = GS_UINT_ARG("slow_ns", slow_frame->end_ns - slow_frame->start_ns);
    }
    struct gs_event record = gs_record_event(history->stream->process_track, GS_RECORD_HISTORY,
                                             args, (size_t)(arg - args));
    if (!gs_packed_push(&history->due, &record)) {
        process_all_due(history);
        conclude_write(history, &record, args);
    }
}

static void start_write(struct gs_history *history, enum gs_history_cause cause,
                        const struct moment *slow_frame)
{
    if (history->has_ended)
        return;
    history->has_ended = cause == GS_HISTORY_END;
    discard_old_blocks(history);
    if (history->requested.count == MAX_RANGES)
        process_all_due(history);

    struct range range = horizon_range(&history->horizon);
    /* The frame under way is written to its end. Under --frame-zone there may be none, and
     * --every may skip it. */
    if (history->has_ended || (range.has_frames && !history->options->frame_zone[0] &&
                               !gs_options_skip_frame(history->options, range.last_frame)))
        range.last_ns = UINT64_MAX;
    if (history->has_ended)
        range.last_frame = UINT64_MAX;
    ranges_add(&history->requested, range);
    gs_packed_move(&history->due, &history->held);

    if (history->has_ended && history->options->hitch_ns && !horizon_has_frames(&history->horizon))
        write_notice(history,
                     "--hitch had nothing to time, since the program had no frames; give it "
                     "frame marks or --frame-zone");
    if (!history->has_logged_shortfall)
        history->has_logged_shortfall = explain_shortfall(history);
    queue_history_record(history, cause, slow_frame);
}

/* A begin, step or end must not overtake what its track has in `held`. */
static bool is_due(const struct gs_history *history, const struct track_state *track,
                   const struct gs_event *event, const struct moment *moment)
{
    const struct gs_block *oldest = history->held.first;
    if (is_paired(event) && oldest && track->held_in_block >= oldest->serial)
        return false;
    bool is_begin = event->kind == GS_EVENT_BEGIN || event->kind == GS_EVENT_ASYNC_BEGIN;
    return (is_paired(event) && !is_begin) || ranges_contain(&history->requested, moment);
}

static bool hold(struct gs_history *history, struct track_state *track,
                 const struct gs_event *event, const struct moment *moment)
{
    struct gs_block *block = gs_packed_push(&history->held, event);
    if (!block)
        return false;
    block->last_ns = gs_max(block->last_ns, moment->end_ns);
    if (moment->frame <= history->horizon.newest_frame + MAX_FRAMES_AHEAD)
        block->frames_end = gs_max(block->frames_end, moment->frame + 1);
    else
        block->last_frameless_ns = gs_max(block->last_frameless_ns, moment->end_ns);
    block->has_pairs |= is_paired(event);
    track->held_in_block = block->serial;
    return true;
}

static void store(struct gs_history *history, struct track_state *track,
                  const struct gs_event *event, const struct moment *moment)
{
    size_t size_before = size_of(history);
    if (is_due(history, track, event, moment)) {
        if (!history->due.first || !gs_packed_push(&history->due, event)) {
            process_all_due(history);
            write_or_discard(history, event);
        }
    } else if (!hold(history, track, event, moment)) {
        shrink_to(history, 0);
        write_or_discard(history, event);
    }
    if (size_of(history) > size_before)
        shrink_to(history,
                  lacks_frames(history) ? GS_HISTORY_FRAMELESS_BYTES : GS_HISTORY_MAX_BYTES);
}

/* Frame 0 holds the program's start-up. */
static bool is_hitch(const struct gs_history *history, const struct moment *frame)
{
    return history->options->hitch_ns && frame->frame > 0 &&
           frame->end_ns - frame->start_ns > history->options->hitch_ns;
}

void gs_history_take(struct gs_history *history, const struct gs_event *event)
{
    if (event->kind == GS_EVENT_RECORD || event->kind == GS_EVENT_TRACK_NAME) {
        gs_stream_write(history->stream, event);
        return;
    }
    while (history->tracks.count <= event->track->index) {
        if (!GS_ARRAY_APPEND(&history->tracks, (struct track_state){0})) {
            history->stream->losses[GS_LOSS_NO_MEMORY]++;
            return;
        }
    }
    struct moment moment = moment_of(event);
    history->arrived_since_poll++;
    horizon_see(&history->horizon, event, &moment);
    store(history, &history->tracks.items[event->track->index], event, &moment);
    if (!moment.is_frame_span)
        return;
    ranges_end_frame(&history->requested, moment.frame, moment.end_ns);
    if (is_hitch(history, &moment))
        start_write(history, GS_HISTORY_HITCH, &moment);
}

void gs_history_take_skipped_frame(struct gs_history *history, const struct gs_event *span)
{
    struct moment moment = moment_of(span);
    if (history->has_ended || !is_hitch(history, &moment))
        return;
    if (!history->has_logged_skipped_hitch)
        write_notice(history,
                     "frame %" PRIu64 " was a hitch, but --every skipped it, so only the frames "
                     "before it were written; leave out --every to see inside a hitch",
                     moment.frame);
    history->has_logged_skipped_hitch = true;
    start_write(history, GS_HISTORY_HITCH, &moment);
}

void gs_history_poll(struct gs_history *history)
{
    /* Before the slice, process as many events as have arrived, so a write can't fall behind. */
    for (; history->arrived_since_poll && process_next_due(history); history->arrived_since_poll--)
        continue;
    history->arrived_since_poll = 0;
    uint64_t room_before = history->stream->room_bytes;
    for (size_t i = 0; i < SLICE_EVENTS && room_before - history->stream->room_bytes < SLICE_BYTES;
         i++)
        if (!process_next_due(history))
            break;
    discard_old_blocks(history);
}

void gs_history_start_write(struct gs_history *history, enum gs_history_cause cause)
{
    start_write(history, cause, NULL);
}

bool gs_history_is_writing(const struct gs_history *history)
{
    return history->due.first != NULL;
}

void gs_history_write(struct gs_history *history, enum gs_history_cause cause)
{
    start_write(history, cause, NULL);
    process_all_due(history);
}

void gs_history_keep(struct gs_history *history, uint32_t frames)
{
    history->horizon.length = (struct gs_history_length){.frames = frames};
    discard_old_blocks(history);
}

/* The horizon moves up to the frame under way, or with no frames past all that it has seen. */
void gs_history_clear(struct gs_history *history)
{
    struct horizon *horizon = &history->horizon;
    if (horizon_has_frames(horizon))
        horizon->first_whole_frame = gs_max(horizon->first_whole_frame, horizon->frame_under_way);
    else if (horizon->latest_ns)
        cut_in_frame_0(horizon, latest_ns(horizon) + 1);
    discard_old_blocks(history);
}
