/* Myers's greedy difference algorithm, in stretches of a bounded number of skipped items. */
#include "analysis/capture/alignment.h"

#include <stdlib.h>

enum {
    MAX_SKIPS = 256,
};

/* A path skips `skips` items, `own` of them in the first sequence. */
struct path {
    ptrdiff_t skips;
    ptrdiff_t own;
};

struct stretch {
    struct gs_sequence first;
    struct gs_sequence second;
    ptrdiff_t first_start;
    ptrdiff_t second_start;
    ptrdiff_t (*pairs)[MAX_SKIPS + 1]; /* [skips][own]: the most that such a path has */
};

static ptrdiff_t first_at(const struct stretch *stretch, struct path path, ptrdiff_t pairs)
{
    return stretch->first_start + path.own + pairs;
}

static ptrdiff_t second_at(const struct stretch *stretch, struct path path, ptrdiff_t pairs)
{
    return stretch->second_start + path.skips - path.own + pairs;
}

/* Steps back over the last skip, and gives the pairs before it. */
static ptrdiff_t step_back(const struct stretch *stretch, struct path *path)
{
    if (path->skips-- == 0)
        return 0;
    const ptrdiff_t *row = stretch->pairs[path->skips];
    if (path->own > path->skips || (path->own > 0 && row[path->own - 1] > row[path->own]))
        path->own--;
    return row[path->own];
}

/* True if the path has come to the end of both sequences. */
static bool extend(struct stretch *stretch, struct path path)
{
    struct path shorter = path;
    ptrdiff_t pairs = step_back(stretch, &shorter);
    size_t i = (size_t)first_at(stretch, path, pairs);
    size_t j = (size_t)second_at(stretch, path, pairs);
    const struct gs_sequence *first = &stretch->first;
    const struct gs_sequence *second = &stretch->second;
    for (; i < first->count && j < second->count; i++, j++, pairs++)
        if (second->items[j] && second->items[j] != first->items[i])
            break;
    stretch->pairs[path.skips][path.own] = pairs;
    return i >= first->count && j >= second->count;
}

/* Of the paths with the most pairs, it picks the one that leaves the rests most alike in length. */
static struct path most_promising(const struct stretch *stretch)
{
    const ptrdiff_t *row = stretch->pairs[MAX_SKIPS];
    struct path best = {MAX_SKIPS, 0};
    ptrdiff_t least_excess = PTRDIFF_MAX;
    for (struct path path = best; path.own <= MAX_SKIPS; path.own++) {
        ptrdiff_t excess = labs((ptrdiff_t)stretch->first.count - first_at(stretch, path, 0) -
                                (ptrdiff_t)stretch->second.count + second_at(stretch, path, 0));
        if (row[path.own] > row[best.own] ||
            (row[path.own] == row[best.own] && excess < least_excess)) {
            best = path;
            least_excess = excess;
        }
    }
    return best;
}

static struct path search(struct stretch *stretch)
{
    for (struct path path = {0}; path.skips <= MAX_SKIPS; path.skips++)
        for (path.own = 0; path.own <= path.skips; path.own++)
            if (extend(stretch, path))
                return path;
    return most_promising(stretch);
}

static void follow(struct stretch *stretch, struct path end, size_t *partners)
{
    ptrdiff_t all_pairs = stretch->pairs[end.skips][end.own];
    ptrdiff_t pairs = all_pairs;
    for (struct path path = end, shorter = end; pairs > 0; path = shorter) {
        ptrdiff_t earlier_pairs = step_back(stretch, &shorter);
        for (; pairs > earlier_pairs; pairs--)
            partners[first_at(stretch, path, pairs - 1)] =
                (size_t)second_at(stretch, path, pairs - 1);
    }
    stretch->first_start = first_at(stretch, end, all_pairs);
    stretch->second_start = second_at(stretch, end, all_pairs);
}

bool gs_align(struct gs_sequence first, struct gs_sequence second, size_t *partners)
{
    struct stretch stretch = {.first = first, .second = second};
    stretch.pairs = malloc((MAX_SKIPS + 1) * sizeof *stretch.pairs);
    if (!stretch.pairs)
        return false;
    for (size_t i = 0; i < first.count; i++)
        partners[i] = GS_UNPAIRED;
    while ((size_t)stretch.first_start < first.count && (size_t)stretch.second_start < second.count)
        follow(&stretch, search(&stretch), partners);
    free(stretch.pairs);
    return true;
}
