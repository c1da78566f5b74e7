/* Events wait in two queues, in order of arrival. `held` has those that nobody has asked for yet.
 * A write adds a stretch and moves them all to `due`, which polls work off. Either way an event
 * leaves through settle(), which writes it if a stretch has it, and else lets it go. */
#include "writer/history/history.h"

#include "writer/history/pairing.h"
#include "writer/history/records.h"

/* A poll's share of a write: less than the output can queue, so that it need not be waited for. */
#define SLICE_BYTES (512 << 10)
#define SLICE_EVENTS 16384

struct track_state {
    struct gs_pairing pairing;
    uint64_t held_in_block; /* the serial of the last that had an event of this track */
};

struct gs_history {
    const struct gs_options *options;
    struct gs_stream *stream;
    struct gs_horizon horizon;
    struct gs_stretches asked_for;
    GS_ARRAY(struct track_state) tracks;
    struct gs_path_info trigger; /* as last seen; zeros if it was not there */

    struct gs_packed_queue held;
    struct gs_packed_queue due;
    struct gs_unpacker unpacker;
    bool is_in_due_block;

    uint64_t taken_since_poll;
    uint64_t let_go;
    uint64_t capped_at_ns; /* where the cap last put the horizon; GS_NONE if it has not */
    uint64_t capped_at_frame;
    bool has_said_shortfall;
    bool has_said_skipped_hitch;
    bool has_ended;
};

bool gs_history_look_for_trigger(struct gs_history *history)
{
    if (!history->options->trigger[0])
        return false;
    struct gs_path_info before = history->trigger;
    struct gs_path_info *now = &history->trigger;
    return gs_path_get_info(history->options->trigger, now) &&
           (!gs_file_id_equals(before.id, now->id) || before.modified_ns != now->modified_ns);
}

struct gs_history *gs_history_create(const struct gs_options *options, struct gs_stream *stream)
{
    struct gs_history *history = calloc(1, sizeof *history);
    if (!history)
        return NULL;
    history->options = options;
    history->stream = stream;
    history->capped_at_ns = GS_NONE;
    history->horizon.length = options->history;
    if (!options->history.frames && !options->history.duration_ns)
        history->horizon.length.frames = GS_DEFAULT_KEPT_FRAMES;
    gs_history_look_for_trigger(history);
    gs_record_recorder(stream, &history->horizon, options->hitch_ns);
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
        gs_pairing_finish(&track->pairing);
    GS_ARRAY_FINISH(&history->tracks);
    gs_horizon_finish(&history->horizon);
    free(history);
}

static void settle(struct gs_history *history, const struct gs_event *event)
{
    struct gs_moment moment = gs_moment_of(event);
    bool is_wanted = gs_stretches_have(&history->asked_for, &moment);
    enum gs_fate fate = is_wanted ? GS_FATE_WRITTEN : GS_FATE_LET_GO;
    if (gs_event_is_paired(event))
        fate = gs_pairing_decide(&history->tracks.items[event->track->index].pairing, event,
                                 is_wanted);
    if (fate == GS_FATE_WRITTEN)
        gs_stream_write(history->stream, event);
    else if (fate == GS_FATE_INVALID)
        gs_stream_count_loss(history->stream, GS_LOSS_INVALID, 1);
    else
        history->let_go++;
}

static void conclude_write(struct gs_history *history, const struct gs_event *record,
                           struct gs_arg *args)
{
    args[GS_LET_GO_ARG].as_uint = history->let_go;
    history->let_go = 0;
    gs_stream_write(history->stream, record);
}

/* False if there is none. */
static bool settle_next_due(struct gs_history *history)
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
            settle(history, event);
        return true;
    }
    return false;
}

static void settle_all_due(struct gs_history *history)
{
    while (settle_next_due(history))
        continue;
}

/* Only while nothing is due: the ends in it come after all of that. */
static void let_go_of_block(struct gs_history *history)
{
    if (history->held.first->has_pairs) {
        gs_unpacker_start(&history->unpacker, &history->held);
        for (const struct gs_event *event; (event = gs_unpacker_next(&history->unpacker));)
            settle(history, event);
    } else {
        history->let_go += history->held.first->event_count;
    }
    gs_packed_pop(&history->held);
}

static void let_go_of_old_blocks(struct gs_history *history)
{
    gs_horizon_advance(&history->horizon);
    while (!history->due.first && history->held.first &&
           gs_horizon_has_passed(&history->horizon, history->held.first))
        let_go_of_block(history);
}

static size_t size_of(const struct gs_history *history)
{
    return history->held.size + history->due.size + gs_horizon_size(&history->horizon);
}

static void shrink_to(struct gs_history *history, size_t size)
{
    let_go_of_old_blocks(history);
    while (size_of(history) > size && settle_next_due(history))
        continue;
    let_go_of_old_blocks(history);
    while (size_of(history) > size && history->held.first) {
        gs_horizon_pass(&history->horizon, history->held.first);
        history->capped_at_ns = history->horizon.first_ns;
        history->capped_at_frame = history->horizon.first_whole_frame;
        let_go_of_block(history);
    }
}

static bool is_shortened(const struct gs_history *history)
{
    const struct gs_horizon *horizon = &history->horizon;
    if (history->capped_at_ns == GS_NONE)
        return false;
    return gs_horizon_has_frames(horizon) ? history->capped_at_frame == horizon->first_whole_frame
                                          : history->capped_at_ns == horizon->first_ns;
}

static void start_write(struct gs_history *history, enum gs_history_cause cause,
                        const struct gs_moment *slow_frame)
{
    if (history->has_ended)
        return;
    history->has_ended = cause == GS_HISTORY_END;
    let_go_of_old_blocks(history);
    if (history->asked_for.count == GS_MAX_STRETCHES)
        settle_all_due(history);

    struct gs_stretch stretch = gs_horizon_stretch(&history->horizon);
    /* The frame under way is written to its end. Under --frame-zone there may be none, and
     * --every may skip it. */
    if (history->has_ended || (stretch.has_frames && !history->options->frame_zone[0] &&
                               !gs_options_skip_frame(history->options, stretch.last_frame)))
        stretch.last_ns = UINT64_MAX;
    if (history->has_ended)
        stretch.last_frame = UINT64_MAX;
    gs_stretches_add(&history->asked_for, stretch);
    gs_packed_move(&history->due, &history->held);

    if (history->has_ended && history->options->hitch_ns &&
        !gs_horizon_has_frames(&history->horizon))
        gs_record_unwatched_hitches(history->stream);
    bool is_cut = is_shortened(history);
    if (!history->has_said_shortfall)
        history->has_said_shortfall =
            gs_record_shortfall(history->stream, &history->horizon, cause, is_cut);
    struct gs_history_record record;
    gs_history_record_init(&record, history->stream, &history->horizon, cause, is_cut, slow_frame);
    if (!gs_packed_push(&history->due, &record.event)) {
        settle_all_due(history);
        conclude_write(history, &record.event, record.args);
    }
}

static struct track_state *find_track(struct gs_history *history, const struct gs_track *track)
{
    while (history->tracks.count <= track->index) {
        struct track_state *added = GS_ARRAY_PUSH(&history->tracks);
        if (!added)
            return NULL;
        *added = (struct track_state){0};
    }
    return &history->tracks.items[track->index];
}

/* A begin, step or end must not overtake what its track has in `held`. */
static bool is_due(const struct gs_history *history, const struct track_state *track,
                   const struct gs_event *event, const struct gs_moment *moment)
{
    const struct gs_block *oldest = history->held.first;
    if (gs_event_is_paired(event) && oldest && track->held_in_block >= oldest->serial)
        return false;
    return gs_event_follows_begin(event) || gs_stretches_have(&history->asked_for, moment);
}

static bool hold(struct gs_history *history, struct track_state *track,
                 const struct gs_event *event, const struct gs_moment *moment)
{
    struct gs_block *block = gs_packed_push(&history->held, event);
    if (!block)
        return false;
    gs_horizon_mark(&history->horizon, block, moment);
    block->has_pairs |= gs_event_is_paired(event);
    track->held_in_block = block->serial;
    return true;
}

static void store(struct gs_history *history, struct track_state *track,
                  const struct gs_event *event, const struct gs_moment *moment)
{
    size_t size_before = size_of(history);
    if (is_due(history, track, event, moment)) {
        if (!history->due.first || !gs_packed_push(&history->due, event)) {
            settle_all_due(history);
            settle(history, event);
        }
    } else if (!hold(history, track, event, moment)) {
        shrink_to(history, 0);
        settle(history, event);
    }
    if (size_of(history) > size_before) {
        bool lacks_frames =
            history->horizon.length.frames && !gs_horizon_has_frames(&history->horizon);
        shrink_to(history, lacks_frames ? GS_HISTORY_FRAMELESS_BYTES : GS_HISTORY_MAX_BYTES);
    }
}

/* Frame 0 holds the program's start-up. */
static bool is_hitch(const struct gs_history *history, const struct gs_moment *frame)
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
    struct track_state *track = find_track(history, event->track);
    if (!track) {
        gs_stream_count_loss(history->stream, GS_LOSS_NO_MEMORY, 1);
        return;
    }
    struct gs_moment moment = gs_moment_of(event);
    history->taken_since_poll++;
    gs_horizon_see(&history->horizon, event, &moment);
    store(history, track, event, &moment);
    if (!moment.is_frame_span)
        return;
    gs_stretches_end_frame(&history->asked_for, moment.frame, moment.end_ns);
    if (is_hitch(history, &moment))
        start_write(history, GS_HISTORY_HITCH, &moment);
}

void gs_history_take_skipped_frame(struct gs_history *history, const struct gs_event *span)
{
    struct gs_moment moment = gs_moment_of(span);
    if (history->has_ended || !is_hitch(history, &moment))
        return;
    if (!history->has_said_skipped_hitch)
        gs_record_skipped_hitch(history->stream, moment.frame);
    history->has_said_skipped_hitch = true;
    start_write(history, GS_HISTORY_HITCH, &moment);
}

void gs_history_poll(struct gs_history *history)
{
    /* As many as have arrived, so that a write can't fall behind, and then the slice. */
    for (; history->taken_since_poll && settle_next_due(history); history->taken_since_poll--)
        continue;
    history->taken_since_poll = 0;
    uint64_t room_before = history->stream->room_bytes;
    for (size_t i = 0; i < SLICE_EVENTS && room_before - history->stream->room_bytes < SLICE_BYTES;
         i++)
        if (!settle_next_due(history))
            break;
    let_go_of_old_blocks(history);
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
    settle_all_due(history);
}

void gs_history_keep(struct gs_history *history, uint32_t frames)
{
    history->horizon.length = (struct gs_history_length){.frames = frames};
    let_go_of_old_blocks(history);
}

void gs_history_clear(struct gs_history *history)
{
    gs_horizon_clear(&history->horizon);
    let_go_of_old_blocks(history);
}
