#include "analysis/capture/join.h"

#include <math.h>

#include "base/order.h"

/* Any two points are in perfect order, one way or the other. */
#define MIN_CORRELATED 3

struct point {
    uint64_t value;
    uint64_t other_value;
    double other_rank;
};

static int by_value(const void *first, const void *second)
{
    return GS_COMPARE(((const struct point *)first)->value, ((const struct point *)second)->value);
}

/* Ranks `value` about a mean of 0, with ties sharing their mean rank, and then swaps the two
 * values. Returns the sum of the squared ranks; `products` gets that of rank times other_rank. */
static double rank(struct point *points, size_t count, double *products)
{
    qsort(points, count, sizeof *points, by_value);
    double squares = 0;
    *products = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && points[end].value == points[start].value)
            end++;
        double shared = ((double)(start + end) - (double)count) / 2;
        for (struct point *point = points + start; point < points + end; point++) {
            squares += shared * shared;
            *products += shared * point->other_rank;
            *point = (struct point){point->other_value, point->value, shared};
        }
    }
    return squares;
}

static double correlate(struct point *points, size_t count)
{
    if (count < MIN_CORRELATED)
        return NAN;
    double products;
    double squares = rank(points, count, &products);
    squares *= rank(points, count, &products);
    return squares > 0 ? products / sqrt(squares) : NAN;
}

static int by_identity(const void *first, const void *second)
{
    const struct gs_action_identity *a =
        ((const struct gs_joined_shader *)first)->slowest->identity;
    const struct gs_action_identity *b =
        ((const struct gs_joined_shader *)second)->slowest->identity;
    if (a->has_hash != b->has_hash)
        return GS_COMPARE(a->has_hash, b->has_hash);
    return a->has_hash ? GS_COMPARE(a->hash, b->hash) : strcmp(a->command, b->command);
}

static int by_time(const void *first, const void *second)
{
    const struct gs_joined_shader *a = first;
    const struct gs_joined_shader *b = second;
    return GS_COMPARE(b->traced_ns, a->traced_ns) ?: GS_COMPARE(a->slowest, b->slowest);
}

static bool merge_shader(struct gs_joined_shader *sum, const struct gs_joined_shader *next)
{
    if (by_identity(sum, next) != 0)
        return false;
    if (next->traced_ns > sum->slowest->traced_ns)
        sum->slowest = next->slowest;
    sum->calls++;
    sum->captured_ns += next->captured_ns;
    sum->traced_ns += next->traced_ns;
    return true;
}

/* Copies are left out, since the question is whether the tools rank shaders alike. */
static double correlate_shaders(const struct gs_capture_join *join, struct point *points)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (shader, &join->shaders)
        if (shader->slowest->identity->category != GS_CATEGORY_GPU_COPY)
            points[count++] = (struct point){shader->captured_ns, shader->traced_ns, 0};
    return correlate(points, count);
}

bool gs_capture_join_sum(struct gs_capture_join *join)
{
    join->action_correlation = join->shader_correlation = NAN;
    if (!GS_ARRAY_RESERVE(&join->shaders, join->actions.count))
        return false;
    GS_ARRAY_FOR_EACH (action, &join->actions) {
        join->matched += action->match == GS_MATCHED;
        if (action->match == GS_MATCHED && action->captured_ns != GS_NONE)
            join->shaders.items[join->shaders.count++] =
                (struct gs_joined_shader){action, 1, action->captured_ns, action->traced_ns};
    }
    if (join->shaders.count == 0)
        return true;
    struct point *points = calloc(join->shaders.count, sizeof *points);
    if (!points)
        return false;
    join->action_correlation = correlate_shaders(join, points);
    GS_ARRAY_SORT_AND_MERGE(&join->shaders, by_identity, merge_shader);
    GS_ARRAY_SORT(&join->shaders, by_time);
    join->shader_correlation = correlate_shaders(join, points);
    free(points);
    return true;
}

void gs_capture_join_finish(struct gs_capture_join *join)
{
    GS_ARRAY_FINISH(&join->actions);
    GS_ARRAY_FINISH(&join->shaders);
}

const char *gs_match_reason(enum gs_action_match match)
{
    static const char *const reasons[] = {
        [GS_MATCHED] = "",
        [GS_UNTIMED_IN_TRACE] = "the trace has no time for it",
        [GS_UNKNOWN_CODE] = "the capture lacks its shader's code",
        [GS_SHADER_NOT_TRACED] = "its shader is not in the trace",
        [GS_ONLY_CAPTURED] = "only in the capture",
        [GS_SHADER_NOT_CAPTURED] = "its shader is not in the capture",
        [GS_ONLY_TRACED] = "only in the trace",
    };
    return reasons[match];
}
