#include "analysis/frames/slow_frames.h"

#include <string.h>

#include "base/hash.h"

enum {
    MAX_NAMED_DIFFERENCES = 5,
    /* A difference is worth listing from these parts of the frame's excess, and of its time. */
    PARTS_OF_EXCESS = 20,
    PARTS_OF_FRAME = 100,
};

static bool add_to_sample(struct gs_slow_frames *slow, const gs_uses *uses)
{
    /* Every nth frame would be fooled by work that comes every nth frame. */
    uint64_t count = ++slow->counted;
    size_t place = count <= GS_SAMPLED_FRAMES ? count - 1 : gs_hash(&count, sizeof count) % count;
    if (place >= GS_SAMPLED_FRAMES)
        return true;
    if (place == slow->sample.count) {
        if (!GS_ARRAY_RESERVE(&slow->sample, 1))
            return false;
        slow->sample.items[slow->sample.count++] = (gs_uses){0};
    }
    gs_uses *copy = &slow->sample.items[place];
    copy->count = 0;
    if (!GS_ARRAY_RESERVE(copy, uses->count))
        return false;
    for (size_t i = 0; i < uses->count; i++)
        copy->items[copy->count++] = uses->items[i];
    return true;
}

static bool collect_uses(struct gs_slow_candidate *candidate, const struct gs_open_frame *from)
{
    bool is_earlier = from->frame.number != candidate->frame.number;
    if (!GS_ARRAY_RESERVE(&candidate->uses, from->uses.count))
        return false;
    for (size_t i = 0; i < from->uses.count; i++) {
        const struct gs_use *use = &from->uses.items[i];
        if (!is_earlier || (use->activity->kind <= GS_ACTIVITY_FIRST_CALL &&
                            use->last_end_ns > candidate->frame.start_ns))
            candidate->uses.items[candidate->uses.count++] =
                (struct gs_frame_use){*use, from->frame.number};
    }
    return true;
}

static bool consider(struct gs_slow_frames *slow, const struct gs_open_frame *open)
{
    size_t place = slow->candidates.count;
    while (place > 0 && slow->candidates.items[place - 1].frame.time_ns < open->frame.time_ns)
        place--;
    if (place == slow->wanted)
        return true;
    if (slow->candidates.count == slow->wanted)
        free(slow->candidates.items[--slow->candidates.count].uses.items);
    if (!GS_ARRAY_RESERVE(&slow->candidates, 1))
        return false;
    struct gs_slow_candidate *candidate = &slow->candidates.items[place];
    memmove(candidate + 1, candidate, (slow->candidates.count++ - place) * sizeof *candidate);
    *candidate = (struct gs_slow_candidate){.frame = open->frame};
    for (size_t i = 0; i < GS_FRAMES_IN_FLIGHT; i++)
        if (!collect_uses(candidate, &slow->recent[i]))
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
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static int compare_activities(const void *left, const void *right)
{
    return compare_numbers(&((const struct gs_use *)left)->activity->key,
                           &((const struct gs_use *)right)->activity->key);
}

/* Of an even count the lower, so that it is a value that some frame had. */
static uint64_t median_of(uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return values[(count - 1) / 2];
}

/* `known` keeps the answers, by the activity's key. NULL if memory ran out. */
static const struct gs_use *typical_use(const struct gs_slow_frames *slow, const struct gs_use *use,
                                        struct gs_map *known)
{
    struct gs_use *typical = gs_map_get(known, use->activity->key);
    if (typical)
        return typical;
    typical = calloc(1, sizeof *typical);
    if (!typical || !gs_map_put(known, use->activity->key, typical)) {
        free(typical);
        return NULL;
    }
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

/* Its name is borrowed. */
static struct gs_difference difference_of(const struct gs_frame_use *in_frame,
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
    uint64_t typical_ns = difference->typical_ns;
    return difference->time_ns > typical_ns ? difference->time_ns - typical_ns : 0;
}

static int compare_differences(const void *left, const void *right)
{
    const struct gs_difference *a = left;
    const struct gs_difference *b = right;
    if (excess_ns(a) != excess_ns(b))
        return excess_ns(a) > excess_ns(b) ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    int order = strcmp(a->name ? a->name : "", b->name ? b->name : "");
    return order ? order : compare_numbers(&a->frame, &b->frame);
}

static bool keep(struct gs_slow_frame *frame, struct gs_difference difference)
{
    if (!GS_ARRAY_RESERVE(&frame->differences, 1))
        return false;
    bool has_name = difference.name != NULL;
    difference.name = has_name ? strdup(difference.name) : NULL;
    frame->differences.items[frame->differences.count++] = difference;
    return !has_name || difference.name;
}

/* The largest by name, and the rest summed by kind: a hitch may be 200 short compiles. */
static bool choose(struct gs_slow_frame *frame, struct gs_difference *all, size_t count,
                   uint64_t least_ns)
{
    qsort(all, count, sizeof *all, compare_differences);
    struct gs_difference sums[GS_ACTIVITY_KIND_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        if (i < MAX_NAMED_DIFFERENCES && excess_ns(&all[i]) >= least_ns) {
            if (!keep(frame, all[i]))
                return false;
        } else if (all[i].frame == frame->frame.number) {
            struct gs_difference *sum = &sums[all[i].kind];
            *sum =
                (struct gs_difference){.kind = all[i].kind,
                                       .summed = sum->summed + 1,
                                       .frame = all[i].frame,
                                       .time_ns = sum->time_ns + all[i].time_ns,
                                       .calls = sum->calls + all[i].calls,
                                       .typical_ns = sum->typical_ns + all[i].typical_ns,
                                       .typical_calls = sum->typical_calls + all[i].typical_calls};
        }
    }
    for (enum gs_activity_kind kind = 0; kind < GS_ACTIVITY_KIND_COUNT; kind++)
        if (excess_ns(&sums[kind]) >= least_ns && !keep(frame, sums[kind]))
            return false;
    if (frame->differences.count > 0)
        qsort(frame->differences.items, frame->differences.count, sizeof *all, compare_differences);
    return true;
}

static bool explain(const struct gs_slow_frames *slow, const struct gs_slow_candidate *candidate,
                    uint64_t median_ns, struct gs_map *known, struct gs_slow_frame *frame)
{
    uint64_t time_ns = candidate->frame.time_ns;
    uint64_t least_ns = (time_ns - median_ns) / PARTS_OF_EXCESS;
    if (least_ns <= time_ns / PARTS_OF_FRAME)
        least_ns = time_ns / PARTS_OF_FRAME + 1;

    struct gs_difference *all = calloc(candidate->uses.count + 1, sizeof *all);
    size_t count = 0;
    bool succeeded = all != NULL;
    for (size_t i = 0; i < candidate->uses.count && succeeded; i++) {
        const struct gs_frame_use *in_frame = &candidate->uses.items[i];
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
        if (uses->count > 0)
            qsort(uses->items, uses->count, sizeof *uses->items, compare_activities);
    struct gs_map known;
    bool succeeded = gs_map_init(&known, 12) && GS_ARRAY_RESERVE(list, slow->candidates.count);
    for (size_t i = 0; i < slow->candidates.count && succeeded; i++) {
        const struct gs_slow_candidate *candidate = &slow->candidates.items[i];
        if (candidate->frame.time_ns <= median_ns)
            break;
        struct gs_slow_frame *frame = &list->items[list->count++];
        *frame = (struct gs_slow_frame){.frame = candidate->frame};
        succeeded = explain(slow, candidate, median_ns, &known, frame);
    }
    gs_map_finish(&known, free);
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
