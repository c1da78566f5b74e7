#include "analysis/frames/window.h"

#include <string.h>

enum {
    MAX_STINTS = 1 << 17
};

/* The open frames that have a span, which a search by time needs side by side. */
typedef GS_ARRAY(struct gs_open_frame *) spanned_frames;

static struct gs_interval span_of(const struct gs_open_frame *open)
{
    return (struct gs_interval){open->frame.start_ns, open->frame.start_ns + open->frame.time_ns};
}

__attribute__((noinline)) static struct gs_open_frame *search_or_add(struct gs_frame_window *window,
                                                                     uint64_t number)
{
    size_t count = window->frames.count;
    size_t low =
        count > 0 && window->frames.items[count - 1].frame.number <= number ? count - 1 : 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (window->frames.items[middle].frame.number < number)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count && window->frames.items[low].frame.number == number)
        return &window->frames.items[low];
    if (!GS_ARRAY_RESERVE(&window->frames, 1))
        return NULL;
    struct gs_open_frame *open = &window->frames.items[low];
    memmove(open + 1, open, (window->frames.count++ - low) * sizeof *open);
    *open = (struct gs_open_frame){.frame.number = number};
    return open;
}

/* Adding one moves the others. NULL if memory ran out. */
static struct gs_open_frame *find_or_add(struct gs_frame_window *window, uint64_t number)
{
    /* Nearly all work is of the newest frame. */
    size_t count = window->frames.count;
    return count > 0 && window->frames.items[count - 1].frame.number == number
               ? &window->frames.items[count - 1]
               : search_or_add(window, number);
}

static bool add_use(struct gs_frame_window *window, struct gs_open_frame *open,
                    struct gs_activity *activity, struct gs_use added)
{
    size_t count_before = open->uses.count;
    struct gs_use *use = gs_use_of(window->activities, activity, &open->uses, open->frame.number);
    if (!use)
        return false;
    window->use_count += open->uses.count - count_before;
    use->time_ns += added.time_ns;
    use->calls += added.calls;
    if (added.last_end_ns > use->last_end_ns)
        use->last_end_ns = added.last_end_ns;
    open->frame.wait_ns += activity->kind == GS_ACTIVITY_WAIT ? added.time_ns : 0;
    open->frame.compile_ns += activity->kind == GS_ACTIVITY_COMPILE ? added.time_ns : 0;
    return true;
}

static bool list_spanned(struct gs_frame_window *window, size_t count, spanned_frames *spanned)
{
    if (!GS_ARRAY_RESERVE(spanned, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (window->frames.items[i].has_span)
            spanned->items[spanned->count++] = &window->frames.items[i];
    return true;
}

static bool spread_stint(struct gs_frame_window *window, const spanned_frames *spanned,
                         const struct gs_stint *stint)
{
    size_t next = 0;
    for (size_t high = spanned->count; next < high;) {
        size_t middle = next + (high - next) / 2;
        if (span_of(spanned->items[middle]).end_ns > stint->interval.start_ns)
            high = middle;
        else
            next = middle + 1;
    }
    for (; next < spanned->count; next++) {
        struct gs_interval span = span_of(spanned->items[next]);
        bool starts_here = stint->interval.start_ns >= span.start_ns;
        if (!starts_here && span.start_ns >= stint->interval.end_ns)
            break;
        struct gs_use use = {.time_ns = gs_overlap_ns(span, stint->interval),
                             .calls = stint->starts_call && starts_here};
        if (!add_use(window, spanned->items[next], stint->activity, use))
            return false;
    }
    return true;
}

/* Spreads the first stints over the first frames. What lies after those frames stays, at the front
 * of the stints, and `*left` says how many those are. */
static bool spread_stints(struct gs_frame_window *window, size_t stint_count, size_t frame_count,
                          size_t *left)
{
    spanned_frames spanned = {0};
    bool succeeded = list_spanned(window, frame_count, &spanned);
    const struct gs_open_frame *last = spanned.count ? spanned.items[spanned.count - 1] : NULL;
    uint64_t until_ns = last ? span_of(last).end_ns : 0;
    *left = 0;
    for (size_t i = 0; i < stint_count && succeeded; i++) {
        struct gs_stint stint = window->stints.items[i];
        if (stint.interval.start_ns < until_ns) {
            succeeded = spread_stint(window, &spanned, &stint);
            if (stint.interval.end_ns <= until_ns)
                continue;
            stint.interval.start_ns = until_ns;
            stint.starts_call = false;
        }
        if (last && stint.frame <= last->frame.number)
            stint.frame = last->frame.number + 1;
        window->stints.items[(*left)++] = stint;
    }
    free(spanned.items);
    return succeeded;
}

/* A frame may hold any number of stints before its span comes, so those go by their number. */
static bool settle_older_stints(struct gs_frame_window *window)
{
    size_t half = window->stints.count / 2;
    size_t left;
    if (!spread_stints(window, half, window->frames.count, &left))
        return false;
    struct gs_stint *stints = window->stints.items;
    for (const struct gs_stint *stint = stints; stint < stints + left; stint++) {
        if (stint->frame == GS_NONE || stint->frame < window->first_open)
            continue;
        struct gs_open_frame *open = find_or_add(window, stint->frame);
        struct gs_use use = {.time_ns = stint->interval.end_ns - stint->interval.start_ns,
                             .calls = stint->starts_call};
        if (!open || !add_use(window, open, stint->activity, use))
            return false;
    }
    window->stints.count -= half;
    memmove(stints, stints + half, window->stints.count * sizeof *stints);
    return true;
}

/* Of those among the first frames that end by `until_ns`. */
static void settle_busy_time(struct gs_frame_window *window, size_t frame_count, uint64_t until_ns)
{
    uint64_t settled_ns = 0;
    for (size_t i = 0; i < frame_count; i++) {
        struct gs_open_frame *open = &window->frames.items[i];
        struct gs_interval during = window->is_sampled ? open->work : span_of(open);
        if (!open->has_span || open->has_busy_time || span_of(open).end_ns > until_ns ||
            during.end_ns > until_ns)
            continue;
        uint64_t busy_ns = gs_busy_intervals_within(&window->busy, during);
        open->frame.gpu_busy_ns = busy_ns < open->frame.time_ns ? busy_ns : open->frame.time_ns;
        open->has_busy_time = true;
        settled_ns = during.end_ns;
    }
    gs_busy_intervals_forget(&window->busy, settled_ns);
}

__attribute__((noinline)) static bool close_frames(struct gs_frame_window *window, size_t count)
{
    if (count == 0)
        return true;
    if (!spread_stints(window, window->stints.count, count, &window->stints.count))
        return false;
    settle_busy_time(window, count, UINT64_MAX);
    struct gs_open_frame *frames = window->frames.items;
    bool succeeded = true;
    for (size_t i = 0; i < count; i++) {
        window->use_count -= frames[i].uses.count;
        if (frames[i].has_span)
            window->closed_until_ns = span_of(&frames[i]).end_ns;
        succeeded = succeeded && window->on_close(window->context, &frames[i]);
        free(frames[i].uses.items);
    }
    window->first_open = frames[count - 1].frame.number + 1;
    window->frames.count -= count;
    memmove(frames, frames + count, window->frames.count * sizeof *frames);
    return succeeded;
}

static bool is_full(const struct gs_frame_window *window, size_t factor)
{
    return window->frames.count >= factor * GS_WINDOW_MAX_FRAMES ||
           window->use_count >= factor * GS_WINDOW_MAX_USES;
}

static bool make_room(struct gs_frame_window *window)
{
    if (!is_full(window, 1))
        return true;
    size_t half = window->frames.count / 2;
    uint64_t middle = window->frames.items[half].frame.number;
    bool is_skewed =
        window->spans_end < middle || (window->stints_end && window->stints_end <= middle);
    return (is_skewed && !is_full(window, GS_WINDOW_SKEW_FACTOR)) || close_frames(window, half);
}

bool gs_window_add_frame(struct gs_frame_window *window, uint64_t number, struct gs_interval span)
{
    if (number < window->first_open) {
        window->late_spans++;
        return true;
    }
    struct gs_open_frame *open = find_or_add(window, number);
    if (!open)
        return false;
    if (window->spans_end <= number)
        window->spans_end = number + 1;
    if (!open->has_span) {
        open->has_span = true;
        open->frame.start_ns = span.start_ns;
        open->frame.time_ns = span.end_ns - span.start_ns;
    }
    return make_room(window);
}

bool gs_window_add_use(struct gs_frame_window *window, uint64_t number,
                       struct gs_activity *activity, struct gs_use use)
{
    if (number < window->first_open) {
        window->late_spans++;
        return true;
    }
    struct gs_open_frame *open = find_or_add(window, number);
    return open && add_use(window, open, activity, use) && make_room(window);
}

__attribute__((flatten)) bool gs_window_add_cost(struct gs_frame_window *window,
                                                 const struct gs_cost *cost,
                                                 struct gs_activity *activity)
{
    const struct gs_event *span = cost->span;
    if (span->work.frame < window->first_open) {
        window->late_spans++;
        return true;
    }
    struct gs_open_frame *open = find_or_add(window, span->work.frame);
    struct gs_use use = {NULL, cost->self_ns, cost->calls, span->end_ns};
    if (!open || (activity && !add_use(window, open, activity, use)))
        return false;
    open->frame.gpu_submitted_ns += gs_cost_ns(cost);
    open->frame.gpu_calls += gs_cost_commands(cost);
    if (window->is_sampled && (!open->work.end_ns || open->work.start_ns > span->start_ns))
        open->work.start_ns = span->start_ns;
    if (window->is_sampled && open->work.end_ns < span->end_ns)
        open->work.end_ns = span->end_ns;
    return make_room(window);
}

bool gs_window_add_busy(struct gs_frame_window *window, struct gs_interval interval)
{
    if (window->busy.intervals.count >= GS_BUSY_MAX_INTERVALS) {
        uint64_t middle_ns = gs_busy_intervals_middle(&window->busy);
        settle_busy_time(window, window->frames.count, middle_ns);
        gs_busy_intervals_fold(&window->busy, middle_ns);
    }
    return gs_busy_intervals_add(&window->busy, interval);
}

bool gs_window_add_stint(struct gs_frame_window *window, struct gs_stint stint)
{
    window->late_spans += stint.starts_call && stint.interval.start_ns < window->closed_until_ns;
    struct gs_stint *added = GS_ARRAY_PUSH(&window->stints);
    if (!added)
        return false;
    *added = stint;
    if (stint.frame != GS_NONE && window->stints_end <= stint.frame)
        window->stints_end = stint.frame + 1;
    return window->stints.count < MAX_STINTS || (settle_older_stints(window) && make_room(window));
}

bool gs_window_close_all(struct gs_frame_window *window)
{
    return close_frames(window, window->frames.count);
}

void gs_window_finish(struct gs_frame_window *window)
{
    GS_ARRAY_FOR_EACH (open, &window->frames)
        free(open->uses.items);
    free(window->frames.items);
    free(window->stints.items);
    gs_busy_intervals_finish(&window->busy);
    *window = (struct gs_frame_window){0};
}
