#include "analysis/frames/busy_intervals.h"

static bool absorb(struct gs_interval *earlier, const struct gs_interval *later)
{
    if (later->start_ns < earlier->start_ns || later->start_ns > earlier->end_ns)
        return false;
    earlier->end_ns = gs_max(earlier->end_ns, later->end_ns);
    return true;
}

bool gs_busy_intervals_add(struct gs_busy_intervals *busy, struct gs_interval interval)
{
    if (interval.start_ns < busy->floor_ns) {
        busy->is_approximate = true;
        interval.start_ns = busy->floor_ns;
    }
    if (interval.end_ns <= interval.start_ns)
        return true;
    if (busy->intervals.count > 0) {
        struct gs_interval *last = &busy->intervals.items[busy->intervals.count - 1];
        if (absorb(last, &interval))
            return true;
        busy->is_unsorted |= interval.start_ns < last->start_ns;
    }
    return GS_ARRAY_APPEND(&busy->intervals, interval);
}

static int compare_starts(const void *left, const void *right)
{
    return GS_COMPARE(((const struct gs_interval *)left)->start_ns,
                      ((const struct gs_interval *)right)->start_ns);
}

static void sort_and_merge(struct gs_busy_intervals *busy)
{
    if (busy->is_unsorted)
        GS_ARRAY_SORT_AND_MERGE(&busy->intervals, compare_starts, absorb);
    busy->is_unsorted = false;
}

static size_t first_ending_after(struct gs_busy_intervals *busy, uint64_t time_ns)
{
    sort_and_merge(busy);
    return GS_LOWER_BOUND(at, 0, busy->intervals.count,
                          busy->intervals.items[at].end_ns <= time_ns);
}

static uint64_t folded_within(struct gs_busy_intervals *busy, struct gs_interval interval)
{
    uint64_t overlap_ns = gs_overlap_ns(busy->folded, interval);
    uint64_t length_ns = busy->folded.end_ns - busy->folded.start_ns;
    if (overlap_ns == 0 || overlap_ns == length_ns)
        return overlap_ns ? busy->folded_busy_ns : 0;
    busy->is_approximate = true;
    return (uint64_t)((long double)busy->folded_busy_ns / length_ns * overlap_ns);
}

uint64_t gs_busy_intervals_within(struct gs_busy_intervals *busy, struct gs_interval interval)
{
    uint64_t busy_ns = folded_within(busy, interval);
    for (size_t i = first_ending_after(busy, interval.start_ns);
         i < busy->intervals.count && busy->intervals.items[i].start_ns < interval.end_ns; i++)
        busy_ns += gs_overlap_ns(busy->intervals.items[i], interval);
    return busy_ns;
}

static void drop_intervals(struct gs_busy_intervals *busy, uint64_t before_ns)
{
    if (before_ns <= busy->floor_ns)
        return;
    busy->floor_ns = before_ns;
    size_t dropped = first_ending_after(busy, before_ns);
    if (dropped > 0)
        GS_ARRAY_REMOVE_FIRST(&busy->intervals, dropped);
    if (busy->intervals.count > 0)
        busy->intervals.items->start_ns = gs_max(busy->intervals.items->start_ns, before_ns);
}

void gs_busy_intervals_forget(struct gs_busy_intervals *busy, uint64_t before_ns)
{
    drop_intervals(busy, before_ns);
    if (busy->folded.end_ns <= before_ns) {
        busy->folded = (struct gs_interval){0};
        busy->folded_busy_ns = 0;
    }
}

uint64_t gs_busy_intervals_middle(struct gs_busy_intervals *busy)
{
    sort_and_merge(busy);
    return busy->intervals.items[busy->intervals.count / 2].start_ns;
}

void gs_busy_intervals_fold(struct gs_busy_intervals *busy, uint64_t before_ns)
{
    sort_and_merge(busy);
    if (busy->intervals.count == 0 || busy->intervals.items[0].start_ns >= before_ns)
        return;
    uint64_t start_ns =
        busy->folded_busy_ns ? busy->folded.start_ns : busy->intervals.items[0].start_ns;
    struct gs_interval folded = {start_ns, before_ns};
    busy->folded_busy_ns = gs_busy_intervals_within(busy, folded);
    busy->folded = folded;
    drop_intervals(busy, before_ns);
}
