#include "writer/history/horizon.h"

#include "base/order.h"
#include "base/os/system.h"
#include "model/event_args.h"

/* A program may give its own span any frame. One so far ahead must not hold its block for good. */
#define MAX_FRAMES_AHEAD 65536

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

struct gs_moment gs_moment_of(const struct gs_event *event)
{
    uint64_t frame = frame_of(event);
    return (struct gs_moment){
        .frame = frame,
        .start_ns = event->start_ns,
        .end_ns = event->kind == GS_EVENT_SPAN ? event->end_ns : event->start_ns,
        .is_frame_span = gs_is_frame_span(event) && frame != GS_NONE,
    };
}

static bool touch(const struct gs_history_range *earlier, const struct gs_history_range *later)
{
    if (earlier->has_frames != later->has_frames)
        return false;
    return later->has_frames ? later->first_frame <= earlier->last_frame + 1
                             : later->first_ns <= earlier->last_ns;
}

void gs_history_ranges_add(struct gs_history_ranges *ranges, struct gs_history_range range)
{
    struct gs_history_range *items = ranges->items;
    if (ranges->count && touch(&items[ranges->count - 1], &range)) {
        ranges->count--;
        range.first_frame = items[ranges->count].first_frame;
        range.first_ns = items[ranges->count].first_ns;
    }
    if (ranges->count == GS_MAX_RANGES)
        memmove(items, items + 1, --ranges->count * sizeof *items);
    items[ranges->count++] = range;
}

void gs_history_ranges_end_frame(struct gs_history_ranges *ranges, uint64_t frame, uint64_t end_ns)
{
    if (!ranges->count)
        return;
    struct gs_history_range *latest = &ranges->items[ranges->count - 1];
    if (latest->has_frames && (frame == latest->last_frame ||
                               (frame > latest->last_frame && latest->last_ns == UINT64_MAX)))
        latest->last_ns = end_ns;
}

bool gs_history_ranges_contain(const struct gs_history_ranges *ranges,
                               const struct gs_moment *moment)
{
    for (size_t i = ranges->count; i-- > 0;) {
        const struct gs_history_range *range = &ranges->items[i];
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

static void end_frame(struct gs_horizon *horizon, struct gs_ended_frame ended)
{
    horizon->frame_under_way = gs_max(horizon->frame_under_way, ended.frame + 1);
    horizon->newest_frame = gs_max(horizon->newest_frame, ended.frame + 1);
    if (horizon->oldest && horizon->oldest >= horizon->ended.count / 2) {
        GS_ARRAY_REMOVE_FIRST(&horizon->ended, horizon->oldest);
        horizon->oldest = 0;
    }
    /* Without the memory, this frame goes when the next one does. */
    (void)GS_ARRAY_APPEND(&horizon->ended, ended);
    gs_horizon_advance(horizon);
}

void gs_horizon_see(struct gs_horizon *horizon, const struct gs_event *event,
                    const struct gs_moment *moment)
{
    if (!horizon->latest_ns || moment->start_ns < horizon->earliest_ns)
        horizon->earliest_ns = moment->start_ns;
    horizon->latest_ns = gs_max(horizon->latest_ns, moment->end_ns);
    if (event->kind != GS_EVENT_END && event->kind != GS_EVENT_ASYNC_END)
        horizon->latest_activity_ns = gs_max(horizon->latest_activity_ns, moment->end_ns);
    if (moment->is_frame_span)
        end_frame(horizon, (struct gs_ended_frame){moment->frame, moment->end_ns});
    else if (event->track->kind == GS_TRACK_THREAD && moment->frame != GS_NONE)
        horizon->newest_frame = gs_max(horizon->newest_frame, moment->frame);
}

void gs_horizon_mark(const struct gs_horizon *horizon, struct gs_block *block,
                     const struct gs_moment *moment)
{
    block->last_ns = gs_max(block->last_ns, moment->end_ns);
    if (moment->frame <= horizon->newest_frame + MAX_FRAMES_AHEAD)
        block->frames_end = gs_max(block->frames_end, moment->frame + 1);
    else
        block->last_frameless_ns = gs_max(block->last_frameless_ns, moment->end_ns);
}

/* A program's own span may lie in the future. */
static uint64_t latest_ns(const struct gs_horizon *horizon)
{
    return gs_min(horizon->latest_ns, gs_now_ns());
}

static void cut_in_frame_0(struct gs_horizon *horizon, uint64_t first_ns)
{
    horizon->first_ns = gs_max(horizon->first_ns, first_ns);
    horizon->first_whole_frame = gs_max(horizon->first_whole_frame, 1);
}

void gs_horizon_advance(struct gs_horizon *horizon)
{
    uint64_t cut_ns = 0;
    if (horizon->length.duration_ns)
        cut_ns = gs_saturating_sub(gs_min(horizon->latest_activity_ns, gs_now_ns()),
                                   horizon->length.duration_ns);
    if (!gs_horizon_has_frames(horizon) && cut_ns > horizon->earliest_ns)
        cut_in_frame_0(horizon, cut_ns);

    for (; horizon->oldest < horizon->ended.count; horizon->oldest++) {
        struct gs_ended_frame oldest = horizon->ended.items[horizon->oldest];
        bool is_too_old = horizon->length.frames
                              ? horizon->ended.count - horizon->oldest > horizon->length.frames
                              : oldest.end_ns <= cut_ns;
        if (!is_too_old && oldest.frame >= horizon->first_whole_frame)
            break;
        horizon->first_whole_frame = gs_max(horizon->first_whole_frame, oldest.frame + 1);
        horizon->first_ns = gs_max(horizon->first_ns, oldest.end_ns);
    }
}

void gs_horizon_pass(struct gs_horizon *horizon, const struct gs_block *block)
{
    if (!gs_horizon_has_frames(horizon)) {
        cut_in_frame_0(horizon, gs_min(block->last_ns, latest_ns(horizon)));
        return;
    }
    horizon->first_whole_frame =
        gs_max(horizon->first_whole_frame, gs_min(block->frames_end, horizon->newest_frame + 1));
    gs_horizon_advance(horizon);
    /* A frame needs its instants and counters too. */
    while (horizon->first_ns <= block->last_frameless_ns &&
           horizon->oldest < horizon->ended.count) {
        horizon->first_whole_frame = horizon->ended.items[horizon->oldest].frame + 1;
        gs_horizon_advance(horizon);
    }
}

void gs_horizon_clear(struct gs_horizon *horizon)
{
    if (gs_horizon_has_frames(horizon))
        horizon->first_whole_frame = gs_max(horizon->first_whole_frame, horizon->frame_under_way);
    else if (horizon->latest_ns)
        cut_in_frame_0(horizon, latest_ns(horizon) + 1);
    gs_horizon_advance(horizon);
}

/* What is left of the frame under way is better than nothing. */
static uint64_t first_frame(const struct gs_horizon *horizon)
{
    return gs_min(horizon->first_whole_frame, horizon->frame_under_way);
}

bool gs_horizon_has_passed(const struct gs_horizon *horizon, const struct gs_block *block)
{
    if (!gs_horizon_has_frames(horizon))
        return block->last_ns < horizon->first_ns;
    return block->frames_end <= first_frame(horizon) &&
           block->last_frameless_ns < horizon->first_ns;
}

struct gs_history_range gs_horizon_range(const struct gs_horizon *horizon)
{
    return (struct gs_history_range){
        .has_frames = gs_horizon_has_frames(horizon),
        .first_frame = first_frame(horizon),
        .last_frame = horizon->newest_frame,
        .first_ns = horizon->first_ns,
        .last_ns = latest_ns(horizon),
    };
}
