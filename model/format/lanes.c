#include "model/format/lanes.h"

#include "base/order.h"

static enum gs_lane_row row_of(const struct gs_event *event)
{
    static const enum gs_lane_row rows[GS_CATEGORY_COUNT] = {
        [GS_CATEGORY_GPU_PASS] = GS_ROW_PASSES,
        [GS_CATEGORY_GPU_SUBMIT] = GS_ROW_SUBMITS,
        [GS_CATEGORY_GPU_LABEL] = GS_ROW_LABELS,
    };
    bool has_row = event->kind == GS_EVENT_SPAN || event->kind == GS_EVENT_INSTANT;
    return has_row && event->track->kind == GS_TRACK_QUEUE ? rows[event->category] : GS_ROW_MAIN;
}

/* Places the event on `lane`, or on a new lane of its row if that is NULL. */
static enum gs_loss take_lane(struct gs_lanes *lanes, struct gs_placement *placement,
                              struct gs_lane *lane)
{
    __auto_type row = &lanes->rows[placement->row];
    if (!lane && row->count == GS_MAX_LANES)
        return GS_LOSS_INVALID;
    placement->lane = lane ?: GS_ARRAY_PUSH(row);
    if (!lane && placement->lane)
        *placement->lane = (struct gs_lane){0};
    return placement->lane ? GS_LOSS_NONE : GS_LOSS_NO_MEMORY;
}

static enum gs_loss take_free_lane(struct gs_lanes *lanes, struct gs_placement *placement)
{
    return take_lane(lanes, placement,
                     gs_lanes_first_free(lanes, placement->row, placement->time_ns));
}

static struct gs_lane *find_open_lane(struct gs_lanes *lanes, const struct gs_event *event)
{
    bool is_nested = event->kind == GS_EVENT_BEGIN || event->kind == GS_EVENT_END ||
                     event->kind == GS_EVENT_SPAN;
    GS_ARRAY_FOR_EACH (lane, &lanes->rows[GS_ROW_MAIN])
        if (is_nested ? lane->use == GS_LANE_NESTING
                      : lane->use == GS_LANE_ASYNC && lane->async_id == event->async_id)
            return lane;
    return NULL;
}

static enum gs_loss continue_open_lane(struct gs_lanes *lanes, const struct gs_event *event,
                                       struct gs_placement *placement)
{
    placement->lane = find_open_lane(lanes, event);
    if (!placement->lane)
        return GS_LOSS_INVALID;
    placement->time_ns = gs_max(placement->time_ns, placement->lane->last_ns);
    return GS_LOSS_NONE;
}

static bool innermost_is_written(const struct gs_lanes *lanes)
{
    return lanes->depth > 0 && lanes->depth <= GS_MAX_NESTING &&
           lanes->is_written[lanes->depth - 1];
}

static enum gs_loss place_span(struct gs_lanes *lanes, const struct gs_event *span,
                               struct gs_placement *placement)
{
    if (span->end_ns < span->start_ns)
        return GS_LOSS_INVALID;
    /* A thread's call stands inside the zone that it was made in. */
    if (lanes->open_slices && span->track->kind == GS_TRACK_THREAD) {
        placement->lane = find_open_lane(lanes, span);
        if (placement->lane && placement->lane->last_ns <= span->start_ns)
            return GS_LOSS_NONE;
    }
    enum gs_loss loss = take_free_lane(lanes, placement);
    if (loss != GS_LOSS_INVALID)
        return loss;
    placement->is_overflow = true;
    return take_lane(lanes, placement, lanes->rows[placement->row].items);
}

static enum gs_loss find_place(struct gs_lanes *lanes, const struct gs_event *event,
                               struct gs_placement *placement)
{
    *placement = (struct gs_placement){.row = row_of(event), .time_ns = event->start_ns};
    switch (event->kind) {
    case GS_EVENT_SPAN:
        return place_span(lanes, event, placement);
    case GS_EVENT_BEGIN:
        if (lanes->depth >= GS_MAX_NESTING)
            return GS_LOSS_INVALID;
        return lanes->open_slices ? continue_open_lane(lanes, event, placement)
                                  : take_free_lane(lanes, placement);
    case GS_EVENT_END:
        return innermost_is_written(lanes) ? continue_open_lane(lanes, event, placement)
                                           : GS_LOSS_INVALID;
    case GS_EVENT_ASYNC_BEGIN:
        return find_open_lane(lanes, event) ? GS_LOSS_INVALID : take_free_lane(lanes, placement);
    case GS_EVENT_ASYNC_STEP:
    case GS_EVENT_ASYNC_END:
        return continue_open_lane(lanes, event, placement);
    default:
        return take_lane(lanes, placement, lanes->rows[placement->row].items);
    }
}

/* Perfetto sorts JSON's ends before the begins of the same time, so the end of a zone with no
 * length would close the zone around it. It is shown at the next time that a double holds. */
static uint64_t lateness_ns(const struct gs_lane *lane, enum gs_event_kind kind, uint64_t time_ns)
{
    uint64_t shown_ns = gs_max(time_ns, lane->shown_ns);
    uint64_t earliest_end_ns = lane->shown_begin_ns + 1 + (lane->shown_begin_ns >> 52);
    return (kind == GS_EVENT_END ? gs_max(shown_ns, earliest_end_ns) : shown_ns) - time_ns;
}

enum gs_loss gs_lanes_place(struct gs_lanes *lanes, const struct gs_event *event,
                            struct gs_placement *placement)
{
    enum gs_loss loss = find_place(lanes, event, placement);
    if (!loss && lanes->allows_for_rounding &&
        (event->kind == GS_EVENT_BEGIN || event->kind == GS_EVENT_END))
        placement->late_ns = lateness_ns(placement->lane, event->kind, placement->time_ns);
    return loss;
}

/* After 50 days of uptime, a double no longer holds microseconds to three decimals, and spans that
 * touch may be read as overlapping. */
static uint64_t rounding_margin_ns(const struct gs_lanes *lanes, uint64_t time_ns)
{
    return lanes->allows_for_rounding && time_ns >= UINT64_C(1000) << 42 ? time_ns >> 50 : 0;
}

void gs_lanes_commit(struct gs_lanes *lanes, const struct gs_event *event,
                     const struct gs_placement *placement)
{
    struct gs_lane *lane = placement->lane;
    switch (event->kind) {
    case GS_EVENT_SPAN:
        if (!placement->is_overflow)
            lane->last_ns = event->end_ns + rounding_margin_ns(lanes, event->end_ns);
        return;
    case GS_EVENT_BEGIN:
        lanes->is_written[lanes->depth++] = true;
        lanes->open_slices++;
        lane->use = GS_LANE_NESTING;
        lane->shown_ns = lane->shown_begin_ns = placement->time_ns + placement->late_ns;
        break;
    case GS_EVENT_END:
        lanes->depth--;
        lane->shown_ns = placement->time_ns + placement->late_ns;
        if (--lanes->open_slices == 0)
            lane->use = GS_LANE_FREE;
        break;
    case GS_EVENT_ASYNC_BEGIN:
        lane->use = GS_LANE_ASYNC;
        lane->async_id = event->async_id;
        break;
    case GS_EVENT_ASYNC_STEP:
        break;
    case GS_EVENT_ASYNC_END:
        lane->use = GS_LANE_FREE;
        break;
    default:
        return;
    }
    lane->last_ns = placement->time_ns;
}

static void retire_open_lane(struct gs_lanes *lanes, const struct gs_event *end)
{
    struct gs_lane *lane = find_open_lane(lanes, end);
    if (lane)
        lane->use = GS_LANE_RETIRED;
}

void gs_lanes_skip(struct gs_lanes *lanes, const struct gs_event *event)
{
    if (event->kind == GS_EVENT_BEGIN) {
        if (lanes->depth < GS_MAX_NESTING)
            lanes->is_written[lanes->depth] = false;
        lanes->depth++;
    } else if (event->kind == GS_EVENT_ASYNC_END) {
        retire_open_lane(lanes, event);
    } else if (event->kind == GS_EVENT_END && lanes->depth > 0) {
        /* The next end on that lane would close this slice, so the outer ones stay open too. */
        if (innermost_is_written(lanes)) {
            retire_open_lane(lanes, event);
            lanes->open_slices = 0;
            memset(lanes->is_written, 0, sizeof lanes->is_written);
        }
        lanes->depth--;
    }
}

void gs_lanes_finish(struct gs_lanes *lanes)
{
    for (size_t row = 0; row < GS_ROW_COUNT; row++)
        GS_ARRAY_FINISH(&lanes->rows[row]);
}
