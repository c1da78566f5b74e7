#include "analysis/frames/slow_frames.h"

#include "base/hash.h"

enum {
    MAX_NAMED_DIFFERENCES = 5,
    /* A difference is worth listing from these parts of the frame's excess, and of its time. */
    PARTS_OF_EXCESS = 20,
    PARTS_OF_FRAME = 100,
};

typedef GS_STORE(struct gs_use) typical_uses; /* by the activity's key */

static bool add_to_sample(struct gs_slow_frames *slow, const gs_uses *uses)
{
    /* Every nth frame would be fooled by work that comes every nth frame. */
    uint64_t count = ++slow->counted;
    size_t index = count <= GS_SAMPLED_FRAMES ? count - 1 : gs_hash(&count, sizeof count) % count;
    if (index >= GS_SAMPLED_FRAMES)
        return true;
    if (index == slow->sample.count && !GS_ARRAY_APPEND(&slow->sample, (gs_uses){0}))
        return false;
    slow->sample.items[index].count = 0;
    GS_ARRAY_FOR_EACH (use, uses)
        if (!GS_ARRAY_APPEND(&slow->sample.items[index], *use))
            return false;
    return true;
}

/* Of an earlier frame, only the GPU work that was still running is taken. */
static bool collect_uses(struct gs_slow_frame *candidate, const struct gs_open_frame *from)
{
    GS_ARRAY_FOR_EACH (use, &from->uses) {
        bool is_relevant = from->frame.number == candidate->frame.number ||
                           (use->activity->kind <= GS_ACTIVITY_FIRST_CALL &&
                            use->last_end_ns > candidate->frame.start_ns);
        struct gs_difference difference = {use->activity, from->frame.number, use->time_ns,
                                           use->calls, .last_end_ns = use->last_end_ns};
        if (is_relevant && !GS_ARRAY_APPEND(&candidate->differences, difference))
            return false;
    }
    return true;
}

static bool consider(struct gs_slow_frames *slow, const struct gs_open_frame *open)
{
    size_t index = slow->candidates.count;
    while (index > 0 && slow->candidates.items[index - 1].frame.time_ns < open->frame.time_ns)
        index--;
    if (index == slow->wanted)
        return true;
    if (slow->candidates.count == slow->wanted)
        free(slow->candidates.items[--slow->candidates.count].differences.items);
    struct gs_slow_frame *candidate =
        GS_ARRAY_INSERT(&slow->candidates, index, (struct gs_slow_frame){.frame = open->frame});
    for (size_t i = 0; i < GS_FRAMES_IN_FLIGHT; i++)
        if (!candidate || !collect_uses(candidate, &slow->recent[i]))
            return false;
    return collect_uses(candidate, open);
}

bool gs_slow_frames_add(struct gs_slow_frames *slow, struct gs_open_frame *open, bool is_counted)
{
    if (is_counted && !(add_to_sample(slow, &open->uses) && consider(slow, open)))
        return false;
    struct gs_open_frame *oldest = &slow->recent[slow->added++ % GS_FRAMES_IN_FLIGHT];
    free(oldest->uses.items);
    *oldest = *open;
    open->uses = (gs_uses){0};
    return true;
}

static int compare_numbers(const void *left, const void *right)
{
    return GS_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_activities(const void *left, const void *right)
{
    return GS_COMPARE(((const struct gs_use *)left)->activity->key,
                      ((const struct gs_use *)right)->activity->key);
}

/* Of an even count it gives the lower, so that it is a value that some frame had. */
static uint64_t median_of(uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return values[(count - 1) / 2];
}

/* `known` caches the answers. Gives NULL if memory ran out. */
static const struct gs_use *typical_use(const struct gs_slow_frames *slow,
                                        const struct gs_activity *activity, typical_uses *known)
{
    struct gs_use *typical = GS_STORE_FIND(known, activity->key);
    if (typical || !(typical = GS_STORE_ADD(known, activity->key, 0)))
        return typical;
    typical->activity = activity;
    uint64_t times_ns[GS_SAMPLED_FRAMES];
    uint64_t calls[GS_SAMPLED_FRAMES];
    for (size_t i = 0; i < slow->sample.count; i++) {
        const gs_uses *uses = &slow->sample.items[i];
        const struct gs_use *found = uses->count ? bsearch(typical, uses->items, uses->count,
                                                           sizeof *found, compare_activities)
                                                 : NULL;
        times_ns[i] = found ? found->time_ns : 0;
        calls[i] = found ? found->calls : 0;
    }
    typical->time_ns = median_of(times_ns, slow->sample.count);
    typical->calls = median_of(calls, slow->sample.count);
    return typical;
}

static uint64_t excess_ns(const struct gs_difference *difference)
{
    return gs_saturating_sub(difference->time_ns, difference->typical_ns);
}

static int compare_differences(const void *left, const void *right)
{
    const struct gs_difference *a = left;
    const struct gs_difference *b = right;
    int order = GS_COMPARE(excess_ns(b), excess_ns(a));
    order = order ?: GS_COMPARE(a->activity->kind, b->activity->kind);
    return order ?: strcmp(a->activity->name, b->activity->name) ?: GS_COMPARE(a->frame, b->frame);
}

/* The window's activities end with their process, so a difference gets a copy. */
static bool add_difference(struct gs_slow_frame *frame, struct gs_difference difference)
{
    const struct gs_activity *activity = difference.activity;
    size_t length = difference.summed ? 0 : strlen(activity->name);
    struct gs_activity *copy =
        GS_ARRAY_RESERVE(&frame->differences, 1) ? calloc(1, sizeof *copy + length + 1) : NULL;
    difference.activity = copy ? memcpy(copy, activity, sizeof *copy + length) : NULL;
    return copy && GS_ARRAY_APPEND(&frame->differences, difference);
}

/* Names the largest differences, and sums the rest by kind: a hitch may be 200 short compiles. */
static bool choose(struct gs_slow_frame *frame, struct gs_slow_frame *candidate, uint64_t least_ns)
{
    GS_ARRAY_SORT(&candidate->differences, compare_differences);
    struct gs_difference sums[GS_ACTIVITY_KIND_COUNT] = {0};
    GS_ARRAY_FOR_EACH (one, &candidate->differences) {
        if (frame->differences.count < MAX_NAMED_DIFFERENCES && excess_ns(one) >= least_ns) {
            if (!add_difference(frame, *one))
                return false;
        } else if (one->frame == frame->frame.number) {
            struct gs_difference *sum = &sums[one->activity->kind];
            sum->frame = one->frame;
            sum->summed++;
            sum->time_ns += one->time_ns;
            sum->calls += one->calls;
            sum->typical_ns += one->typical_ns;
            sum->typical_calls += one->typical_calls;
        }
    }
    for (enum gs_activity_kind kind = 0; kind < GS_ACTIVITY_KIND_COUNT; kind++) {
        sums[kind].activity = &(struct gs_activity){.kind = kind};
        if (excess_ns(&sums[kind]) >= least_ns && !add_difference(frame, sums[kind]))
            return false;
    }
    GS_ARRAY_SORT(&frame->differences, compare_differences);
    return true;
}

static bool explain(const struct gs_slow_frames *slow, struct gs_slow_frame *candidate,
                    uint64_t median_ns, typical_uses *known, struct gs_slow_frame *frame)
{
    uint64_t time_ns = candidate->frame.time_ns;
    uint64_t least_ns =
        gs_max((time_ns - median_ns) / PARTS_OF_EXCESS, time_ns / PARTS_OF_FRAME + 1);
    /* An earlier frame's work that barely ran during this one did not hold it up. */
    GS_ARRAY_FILTER(one, &candidate->differences,
                    one->frame == candidate->frame.number ||
                        one->last_end_ns - candidate->frame.start_ns >= least_ns);
    GS_ARRAY_FOR_EACH (one, &candidate->differences) {
        const struct gs_use *typical = typical_use(slow, one->activity, known);
        if (!typical)
            return false;
        one->typical_ns = typical->time_ns;
        one->typical_calls = typical->calls;
    }
    return choose(frame, candidate, least_ns);
}

bool gs_slow_frames_explain(struct gs_slow_frames *slow, uint64_t median_ns,
                            gs_slow_frame_list *list)
{
    GS_ARRAY_FOR_EACH (uses, &slow->sample)
        GS_ARRAY_SORT(uses, compare_activities);
    typical_uses known = {0};
    bool succeeded = GS_ARRAY_RESERVE(list, slow->candidates.count);
    for (size_t i = 0; i < slow->candidates.count && succeeded; i++) {
        struct gs_slow_frame *candidate = &slow->candidates.items[i];
        if (candidate->frame.time_ns <= median_ns)
            break;
        struct gs_slow_frame *frame = &list->items[list->count++];
        *frame = (struct gs_slow_frame){.frame = candidate->frame};
        succeeded = explain(slow, candidate, median_ns, &known, frame);
    }
    GS_STORE_FINISH(&known, NULL);
    return succeeded;
}

void gs_slow_frames_finish(struct gs_slow_frames *slow)
{
    GS_ARRAY_FOR_EACH (candidate, &slow->candidates)
        free(candidate->differences.items);
    GS_ARRAY_FOR_EACH (uses, &slow->sample)
        free(uses->items);
    for (size_t i = 0; i < GS_FRAMES_IN_FLIGHT; i++)
        free(slow->recent[i].uses.items);
    free(slow->candidates.items);
    free(slow->sample.items);
    *slow = (struct gs_slow_frames){0};
}

void gs_slow_frame_list_finish(gs_slow_frame_list *list)
{
    GS_ARRAY_FOR_EACH (frame, list) {
        GS_ARRAY_FOR_EACH (difference, &frame->differences)
            free((void *)difference->activity);
        free(frame->differences.items);
    }
    GS_ARRAY_FINISH(list);
}
