#include "model/history/selection.h"

static bool touch(const struct gs_range *earlier, const struct gs_range *later)
{
    if (earlier->has_frames != later->has_frames)
        return false;
    return later->has_frames ? later->first_frame <= earlier->last_frame + 1
                             : later->first_ns <= earlier->last_ns;
}

void gs_ranges_add(struct gs_ranges *ranges, struct gs_range range)
{
    struct gs_range *items = ranges->items;
    if (ranges->count && touch(&items[ranges->count - 1], &range)) {
        ranges->count--;
        range.first_frame = items[ranges->count].first_frame;
        range.first_ns = items[ranges->count].first_ns;
    }
    if (ranges->count == GS_MAX_RANGES)
        memmove(items, items + 1, --ranges->count * sizeof *items);
    items[ranges->count++] = range;
}

bool gs_ranges_end_frame(struct gs_ranges *ranges, uint64_t frame, uint64_t end_ns)
{
    if (!ranges->count)
        return false;
    struct gs_range *latest = &ranges->items[ranges->count - 1];
    bool is_last =
        latest->has_frames && (frame == latest->last_frame ||
                               (frame > latest->last_frame && latest->last_ns == UINT64_MAX));
    if (is_last)
        latest->last_ns = end_ns;
    return is_last;
}

static enum gs_fate decide_zone(struct gs_nesting *zones, bool is_begin, bool is_wanted)
{
    bool has_begin = is_begin || zones->depth > 0;
    uint64_t level = is_begin ? zones->depth++ : has_begin ? --zones->depth : 0;
    if (!has_begin || level >= GS_MAX_NESTING)
        return is_wanted ? GS_FATE_INVALID : GS_FATE_DISCARDED;
    uint64_t *word = &zones->written[level / 64];
    uint64_t bit = UINT64_C(1) << level % 64;
    bool is_written = is_begin ? is_wanted : *word & bit;
    *word = is_begin && is_wanted ? *word | bit : *word & ~bit;
    return is_written ? GS_FATE_WRITTEN : GS_FATE_DISCARDED;
}

static enum gs_fate decide_async(struct gs_pairing *pairing, const struct gs_event *event,
                                 bool is_wanted)
{
    __typeof__(pairing->written_async_ids) *ids = &pairing->written_async_ids;
    size_t found = 0;
    while (found < ids->count && ids->items[found] != event->async_id)
        found++;
    bool is_open = found < ids->count;

    if (event->kind != GS_EVENT_ASYNC_BEGIN) {
        if (is_open && event->kind == GS_EVENT_ASYNC_END)
            ids->items[found] = ids->items[--ids->count];
        return is_open ? GS_FATE_WRITTEN : GS_FATE_DISCARDED;
    }
    if (!is_wanted)
        return GS_FATE_DISCARDED;
    bool fits = !is_open && ids->count < GS_MAX_LANES && GS_ARRAY_APPEND(ids, event->async_id);
    return fits ? GS_FATE_WRITTEN : GS_FATE_INVALID;
}

enum gs_fate gs_pairing_decide(struct gs_pairing *pairing, const struct gs_event *event,
                               bool is_wanted)
{
    return gs_event_is_async(event)
               ? decide_async(pairing, event, is_wanted)
               : decide_zone(&pairing->zones, event->kind == GS_EVENT_BEGIN, is_wanted);
}
