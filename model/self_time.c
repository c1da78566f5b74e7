#include "model/self_time.h"

#include <string.h>

#include "base/order.h"

#define MERGED_AT_ONCE 8

static void merge_older_half(struct gs_busy_time *busy)
{
    struct gs_busy_stretch *items = busy->stretches.items;
    const size_t half = GS_MAX_BUSY_STRETCHES / 2;
    for (size_t i = 0; i < half; i += MERGED_AT_ONCE) {
        uint64_t busy_ns = 0;
        for (size_t k = i; k < i + MERGED_AT_ONCE; k++)
            busy_ns += items[k].busy_ns;
        items[i / MERGED_AT_ONCE] = (struct gs_busy_stretch){
            items[i].start_ns, items[i + MERGED_AT_ONCE - 1].end_ns, busy_ns};
    }
    memmove(items + half / MERGED_AT_ONCE, items + half, half * sizeof *items);
    busy->stretches.count = half / MERGED_AT_ONCE + half;
}

/* Returns how much of the span the stretch has covered. Where a merged stretch has lost the answer,
 * a span inside it is taken to fill a gap, as the late work of an in-order queue does. A span that
 * reaches beyond it has run beside other work, and meets an average share of that. */
static uint64_t covered_ns(const struct gs_busy_stretch *stretch, uint64_t start_ns,
                           uint64_t end_ns)
{
    uint64_t length_ns = stretch->end_ns - stretch->start_ns;
    uint64_t idle_ns = length_ns - stretch->busy_ns;
    uint64_t shared_ns = gs_min(end_ns, stretch->end_ns) - gs_max(start_ns, stretch->start_ns);
    if (idle_ns == 0 || shared_ns == length_ns || shared_ns == end_ns - start_ns)
        return gs_saturating_sub(shared_ns, idle_ns);
    return shared_ns - (uint64_t)((double)shared_ns * (double)idle_ns / (double)length_ns);
}

/* Joins the span with the stretches that it overlaps, wherever they are. */
__attribute__((noinline)) static uint64_t insert(struct gs_busy_time *busy, uint64_t start_ns,
                                                 uint64_t end_ns)
{
    if (busy->stretches.count == GS_MAX_BUSY_STRETCHES)
        merge_older_half(busy);
    bool has_room = GS_ARRAY_RESERVE(&busy->stretches, 1);
    struct gs_busy_stretch *items = busy->stretches.items;
    size_t after = busy->stretches.count;
    while (after > 0 && items[after - 1].start_ns >= end_ns)
        after--;

    struct gs_busy_stretch joined = {start_ns, end_ns, 0};
    uint64_t self_ns = end_ns - start_ns;
    size_t first = after;
    for (; first > 0 && items[first - 1].end_ns > start_ns; first--) {
        const struct gs_busy_stretch *met = &items[first - 1];
        self_ns -= covered_ns(met, start_ns, end_ns);
        joined.busy_ns += met->busy_ns;
        joined.start_ns = gs_min(joined.start_ns, met->start_ns);
        joined.end_ns = gs_max(joined.end_ns, met->end_ns);
    }
    joined.busy_ns += self_ns;
    busy->until_ns = gs_max(busy->until_ns, end_ns);
    if (first == after && !has_room)
        return self_ns;
    memmove(items + first + 1, items + after, (busy->stretches.count - after) * sizeof *items);
    items[first] = joined;
    busy->stretches.count = busy->stretches.count + 1 - (after - first);
    return self_ns;
}

uint64_t gs_busy_time_add(struct gs_busy_time *busy, uint64_t start_ns, uint64_t end_ns)
{
    if (start_ns > busy->run_end_ns || start_ns < busy->run_start_ns)
        busy->run_start_ns = busy->run_end_ns = start_ns;
    start_ns = busy->run_end_ns;
    if (end_ns <= start_ns)
        return 0;
    busy->run_end_ns = end_ns;
    if (start_ns < busy->until_ns || busy->stretches.count == busy->stretches.capacity)
        return insert(busy, start_ns, end_ns);
    busy->until_ns = end_ns;
    busy->stretches.items[busy->stretches.count++] =
        (struct gs_busy_stretch){start_ns, end_ns, end_ns - start_ns};
    return end_ns - start_ns;
}
