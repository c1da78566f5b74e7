#include "analysis/frames/slow_frames.h"

#include "base/hash.h"

enum {
    MAX_NAMED_DIFFERENCES = 5,
    /* A difference is worth listing from these parts of the frame's excess, and of its time. */
    PARTS_OF_EXCESS = 20,
    PARTS_OF_FRAME = 100,
};

struct frame_use {
    struct gs_use use;
    uint64_t frame;
};

struct gs_slow_candidate {
    struct gs_frame frame;
    GS_ARRAY(struct frame_use) uses;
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
static bool collect_uses(struct gs_slow_candidate *candidate, const struct gs_open_frame *from)
{
    GS_ARRAY_FOR_EACH (use, &from->uses) {
        bool is_relevant = from->frame.number == candidate->frame.number ||
                           (use->activity->kind <= GS_ACTIVITY_FIRST_CALL &&
                            use->last_end_ns > candidate->frame.start_ns);
        if (is_relevant &&
            !GS_ARRAY_APPEND(&candidate->uses, (struct frame_use){*use, from->frame.number}))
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
        free(slow->candidates.items[--slow->candidates.count].uses.items);
    struct gs_slow_candidate *candidate =
        GS_ARRAY_INSERT(&slow->candidates, index, (struct gs_slow_candidate){.frame = open->frame});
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
static const struct gs_use *typical_use(const struct gs_slow_frames *slow, const struct gs_use *use,
                                        typical_uses *known)
{
    struct gs_use *typical = GS_STORE_FIND(known, use->activity->key);
    if (typical || !(typical = GS_STORE_ADD(known, use->activity->key, 0)))
        return typical;
    uint64_t times_ns[GS_SAMPLED_FRAMES];
    uint64_t calls[GS_SAMPLED_FRAMES];
    for (size_t i = 0; i < slow->sample.count; i++) {
        const gs_uses *uses = &slow->sample.items[i];
        const struct gs_use *found =
            uses->count ? bsearch(use, uses->items, uses->count, sizeof *use, compare_activities)
                        : NULL;
        times_ns[i] = found ? found->time_ns : 0;
        calls[i] = found ? found->calls : 0;
    }
    typical->time_ns = median_of(times_ns, slow->sample.count);
    typical->calls = median_of(calls, slow->sample.count);
    return typical;
}

/* The result borrows the activity's name. */
static struct gs_difference difference_of(const struct frame_use *in_frame,
                                          const struct gs_use *typical)
{
    const struct gs_activity *activity = in_frame->use.activity;
    return (struct gs_difference){.kind = activity->kind,
                                  .category = activity->category,
                                  .name = (char *)activity->name,
                                  .is_cxx_kernel = activity->is_cxx_kernel,
                                  .has_hash = activity->has_hash,
                                  .hash = activity->hash,
                                  .frame = in_frame->frame,
                                  .time_ns = in_frame->use.time_ns,
                                  .calls = in_frame->use.calls,
                                  .typical_ns = typical->time_ns,
                                  .typical_calls = typical->calls};
}

static uint64_t excess_ns(const struct gs_difference *difference)
{
    return gs_saturating_sub(difference->time_ns, difference->typical_ns);
}

static int compare_differences(const void *left, const void *right)
{
    const struct gs_difference *a = left;
    const struct gs_difference *b = right;
    return GS_COMPARE(excess_ns(b), excess_ns(a)) ?: GS_COMPARE(a->kind, b->kind) ?: strcmp(a->name ?: "", b->name ?: "") ?: GS_COMPARE(a->frame, b->frame);
}

static bool add_difference(struct gs_slow_frame *frame, struct gs_difference difference)
{
    return GS_ARRAY_RESERVE(&frame->differences, 1) &&
           (!difference.name || (difference.name = strdup(difference.name))) &&
           GS_ARRAY_APPEND(&frame->differences, difference);
}

/* Names the largest differences, and sums the rest by kind: a hitch may be 200 short compiles. */
static bool choose(struct gs_slow_frame *frame, struct gs_difference *all, size_t count,
                   uint64_t least_ns)
{
    qsort(all, count, sizeof *all, compare_differences);
    struct gs_difference sums[GS_ACTIVITY_KIND_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        if (i < MAX_NAMED_DIFFERENCES && excess_ns(&all[i]) >= least_ns) {
            if (!add_difference(frame, all[i]))
                return false;
        } else if (all[i].frame == frame->frame.number) {
            struct gs_difference *sum = &sums[all[i].kind];
            sum->kind = all[i].kind;
            sum->frame = all[i].frame;
            sum->summed++;
            sum->time_ns += all[i].time_ns;
            sum->calls += all[i].calls;
            sum->typical_ns += all[i].typical_ns;
            sum->typical_calls += all[i].typical_calls;
        }
    }
    for (enum gs_activity_kind kind = 0; kind < GS_ACTIVITY_KIND_COUNT; kind++)
        if (excess_ns(&sums[kind]) >= least_ns && !add_difference(frame, sums[kind]))
            return false;
    GS_ARRAY_SORT(&frame->differences, compare_differences);
    return true;
}

static bool explain(const struct gs_slow_frames *slow, const struct gs_slow_candidate *candidate,
                    uint64_t median_ns, typical_uses *known, struct gs_slow_frame *frame)
{
    uint64_t time_ns = candidate->frame.time_ns;
    uint64_t least_ns =
        gs_max((time_ns - median_ns) / PARTS_OF_EXCESS, time_ns / PARTS_OF_FRAME + 1);

    struct gs_difference *all = calloc(candidate->uses.count + 1, sizeof *all);
    size_t count = 0;
    bool succeeded = all != NULL;
    for (size_t i = 0; i < candidate->uses.count && succeeded; i++) {
        const struct frame_use *in_frame = &candidate->uses.items[i];
        bool barely_ran_here = in_frame->frame != candidate->frame.number &&
                               in_frame->use.last_end_ns - candidate->frame.start_ns < least_ns;
        const struct gs_use *typical = typical_use(slow, &in_frame->use, known);
        succeeded = typical != NULL;
        if (typical && !barely_ran_here)
            all[count++] = difference_of(in_frame, typical);
    }
    succeeded = succeeded && choose(frame, all, count, least_ns);
    free(all);
    return succeeded;
}

bool gs_slow_frames_explain(struct gs_slow_frames *slow, uint64_t median_ns,
                            gs_slow_frame_list *list)
{
    GS_ARRAY_FOR_EACH (uses, &slow->sample)
        GS_ARRAY_SORT(uses, compare_activities);
    typical_uses known = {0};
    bool succeeded = GS_ARRAY_RESERVE(list, slow->candidates.count);
    for (size_t i = 0; i < slow->candidates.count && succeeded; i++) {
        const struct gs_slow_candidate *candidate = &slow->candidates.items[i];
        if (candidate->frame.time_ns <= median_ns)
            break;
        struct gs_slow_frame *frame = &list->items[list->count++];
        *frame = (struct gs_slow_frame){.frame = candidate->frame};
        succeeded = explain(slow, candidate, median_ns, &known, frame);
    }
    GS_STORE_FINISH(&known, NULL);
    return succeeded;
}

const char *gs_difference_kind(const struct gs_difference *difference)
{
    static const char *const kinds[GS_ACTIVITY_KIND_COUNT] = {
        [GS_ACTIVITY_SHADER] = "gpu",
        [GS_ACTIVITY_GPU_ZONE] = "gpu zone",
        [GS_ACTIVITY_COMPILE] = "compile",
        [GS_ACTIVITY_WAIT] = "wait",
        [GS_ACTIVITY_SUBMIT] = "submit call",
        [GS_ACTIVITY_ZONE] = "zone",
        [GS_ACTIVITY_FIRST_CALL] = "first call",
    };
    enum gs_category category = difference->category;
    if (difference->kind == GS_ACTIVITY_SHADER && category >= GS_CATEGORY_GPU_DRAW &&
        category <= GS_CATEGORY_GPU_LABEL)
        return gs_category_name(category) + strlen("gpu.");
    return kinds[difference->kind];
}

void gs_slow_frames_finish(struct gs_slow_frames *slow)
{
    GS_ARRAY_FOR_EACH (candidate, &slow->candidates)
        free(candidate->uses.items);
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
            free(difference->name);
        free(frame->differences.items);
    }
    GS_ARRAY_FINISH(list);
}
