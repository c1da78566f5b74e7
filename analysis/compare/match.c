/* Each round gives keys to the shaders that are left, and matches two only if each shares its keys
 * with the other alone. */
#include "analysis/compare/match.h"

#include "base/hash.h"

enum clue {
    BY_HASH = 1 << 0,
    BY_API = 1 << 1,
    BY_NAME = 1 << 2,
    BY_LABEL = 1 << 3,
    BY_ALL_STAGES = 1 << 4, /* so only constants, options or the entry point differ */
    BY_ANY_STAGE = 1 << 5,
    /* These two are for render passes, whose hash has no stages. */
    BY_SIZE = 1 << 6,
    BY_VERTEX_STAGE = 1 << 7,
    BY_SIZE_IN_NAME = 1 << 8, /* all that is known of a pass with draws but no hash */
};

static const struct round {
    unsigned clues;
    enum gs_match match;
} rounds[] = {
    {BY_HASH, GS_MATCH_HASH},
    {BY_NAME | BY_API, GS_MATCH_NAME},
    {BY_NAME | BY_LABEL, GS_MATCH_NAME},
    {BY_NAME | BY_ALL_STAGES, GS_MATCH_NAME},
    {BY_NAME | BY_ANY_STAGE, GS_MATCH_NAME},
    {BY_NAME | BY_SIZE, GS_MATCH_NAME},
    {BY_NAME, GS_MATCH_NAME},
    {BY_LABEL | BY_ANY_STAGE, GS_MATCH_LABEL},
    {BY_ALL_STAGES, GS_MATCH_STAGES},
    {BY_LABEL, GS_MATCH_LABEL},
    {BY_ANY_STAGE, GS_MATCH_STAGES},
    {BY_SIZE | BY_VERTEX_STAGE, GS_MATCH_STAGES},
    {BY_SIZE, GS_MATCH_ELIMINATION},
    {BY_SIZE_IN_NAME, GS_MATCH_ELIMINATION},
};

struct candidate {
    const struct gs_series *series;
    enum gs_side side;
    bool has_given_name;
    enum gs_match match;
    struct candidate *partner; /* until it has a match, only a proposal */
    bool is_contested;         /* in this round */
    bool was_contested;
};

struct entry {
    uint64_t key;
    struct candidate *candidate;
};

struct matching {
    struct gs_comparison *comparison;
    GS_ARRAY(struct candidate) candidates;
    GS_ARRAY(struct entry) entries;
};

static bool is_pass(const struct gs_series *series)
{
    return series->category == GS_CATEGORY_GPU_PASS;
}

/* A pass with no debug name is called by its size and its first shader, which an edit renames. This
 * is the length of "render pass WxH" in such a name, and 0 for any other. */
static size_t length_of_size(const struct gs_series *series)
{
    static const char prefix[] = "render pass ";
    size_t length = strlen(prefix);
    return is_pass(series) && strncmp(series->name, prefix, length) == 0
               ? length + strspn(series->name + length, "0123456789x")
               : 0;
}

static bool has_given_name(const struct gs_series *series)
{
    return !series->has_shader || !gs_name_is_made_up(series->name, &series->shader);
}

static bool has_own_name(const struct candidate *candidate)
{
    return candidate->has_given_name && length_of_size(candidate->series) == 0;
}

/* A pass that only clears has no hash either. */
static bool may_draw(const struct gs_series *series)
{
    return series->has_shader || series->has_members || series->is_remainder;
}

static bool add_keys(struct matching *matching, struct candidate *candidate, unsigned clues)
{
    const struct gs_series *series = candidate->series;
    const struct gs_shader *shader = &series->shader;
    if (clues & BY_HASH)
        return !series->has_shader ||
               GS_ARRAY_APPEND(&matching->entries,
                               (struct entry){shader->hash + series->is_remainder, candidate});
    if ((clues & BY_NAME && !candidate->has_given_name) ||
        (clues & BY_LABEL && !series->usage.label) ||
        (clues & BY_ALL_STAGES && !shader->stage_mask) ||
        (clues & BY_SIZE && !(series->has_shader && is_pass(series))) ||
        (clues & BY_SIZE_IN_NAME && !(length_of_size(series) && may_draw(series))) ||
        (clues & BY_VERTEX_STAGE && !series->usage.vertex_stage))
        return true;

    /* A pass that draws but has no hash must not match one of its name that only clears. */
    bool draws_without_hash = length_of_size(series) && !series->has_shader && series->has_members;
    struct entry entry = {.candidate = candidate};
    entry.key = GS_KEY_OF(
        series->is_remainder, gs_hash_text(series->kind), clues & BY_SIZE ? series->usage.size : 0,
        clues & BY_VERTEX_STAGE ? series->usage.vertex_stage : 0,
        clues & BY_SIZE_IN_NAME ? gs_hash(series->name, length_of_size(series)) : 0,
        clues & BY_API ? gs_hash_text(series->api) : 0,
        clues & BY_NAME ? gs_hash_text(series->name) + draws_without_hash : 0,
        clues & BY_LABEL ? series->usage.label : 0);
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++) {
        if (!(shader->stage_mask >> stage & 1))
            continue;
        struct entry with_stage = {GS_KEY_OF(entry.key, stage, shader->stage_hashes[stage]),
                                   candidate};
        if (clues & BY_ANY_STAGE && !GS_ARRAY_APPEND(&matching->entries, with_stage))
            return false;
        entry = clues & BY_ALL_STAGES ? with_stage : entry;
    }
    return clues & BY_ANY_STAGE || GS_ARRAY_APPEND(&matching->entries, entry);
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return GS_COMPARE(a->key, b->key) ?: GS_COMPARE(a->candidate->side, b->candidate->side);
}

static void propose(struct candidate *candidate, struct candidate *partner)
{
    candidate->is_contested |= candidate->partner && candidate->partner != partner;
    candidate->partner = partner;
}

/* The group has the entries of one key, those of the base first. */
static void propose_in_group(const struct entry *group, size_t count)
{
    struct candidate *first = group[0].candidate;
    struct candidate *last = group[count - 1].candidate;
    if (first->side == last->side)
        return;
    propose(first, last);
    propose(last, first);
    for (size_t i = 0; i < count; i++)
        group[i].candidate->is_contested |= count > 2;
}

/* An OpenCL program's kernels share a stage, as do passes over the whole screen. */
static bool are_told_apart(const struct candidate *a, const struct candidate *b, unsigned clues)
{
    if (clues & (BY_HASH | BY_NAME))
        return false;
    if (has_own_name(a) && has_own_name(b) && strcmp(a->series->name, b->series->name) != 0)
        return true;
    return a->series->usage.label && b->series->usage.label &&
           a->series->usage.label != b->series->usage.label;
}

static bool have_same_calls(const struct matching *matching, const struct candidate *a,
                            const struct candidate *b)
{
    struct gs_change change = {0};
    change.sides[a->side] = a->series;
    change.sides[b->side] = b->series;
    return !gs_calls_differ(matching->comparison, &change);
}

static void accept_proposals(struct matching *matching, const struct round *round)
{
    GS_ARRAY_FOR_EACH (one, &matching->candidates) {
        const struct candidate *other = one->partner;
        if (one->match != GS_MATCH_NONE || (other && are_told_apart(one, other, round->clues)))
            continue;
        if (one->is_contested || (other && other->is_contested))
            one->was_contested = true;
        else if (other &&
                 (round->match != GS_MATCH_ELIMINATION || have_same_calls(matching, one, other)))
            one->match = round->match;
    }
    GS_ARRAY_FOR_EACH (one, &matching->candidates) {
        one->partner = one->match == GS_MATCH_NONE ? NULL : one->partner;
        one->is_contested = false;
    }
}

static bool run_round(struct matching *matching, const struct round *round)
{
    matching->entries.count = 0;
    GS_ARRAY_FOR_EACH (candidate, &matching->candidates)
        if (candidate->match == GS_MATCH_NONE && !add_keys(matching, candidate, round->clues))
            return false;
    struct entry *entries = matching->entries.items;
    size_t count = matching->entries.count;
    GS_ARRAY_SORT(&matching->entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].key == entries[first].key)
            end++;
        propose_in_group(entries + first, end - first);
    }
    accept_proposals(matching, round);
    return true;
}

/* Gives NULL if none is left, or several are. */
static struct candidate *only_one_left(struct matching *matching, enum gs_side side,
                                       enum gs_category kind)
{
    struct candidate *found = NULL;
    GS_ARRAY_FOR_EACH (one, &matching->candidates) {
        if (one->side != side || one->partner || !one->series->has_shader ||
            one->series->category != kind)
            continue;
        if (found)
            return NULL;
        found = one;
    }
    return found;
}

/* An edited compute shader with no name or label has nothing in common with its old self but how it
 * is called. */
static void match_by_elimination(struct matching *matching, enum gs_category kind)
{
    struct candidate *before = only_one_left(matching, GS_SIDE_BASE, kind);
    struct candidate *after = only_one_left(matching, GS_SIDE_NEW, kind);
    if (!before || !after || are_told_apart(before, after, 0) ||
        before->series->usage.size != after->series->usage.size ||
        !have_same_calls(matching, before, after))
        return;
    before->partner = after;
    after->partner = before;
    before->match = after->match = GS_MATCH_ELIMINATION;
}

static struct gs_change row_of(const struct candidate *candidate)
{
    const struct candidate *partner = candidate->partner;
    struct gs_change row = {.match = candidate->match,
                            .is_ambiguous = !partner && candidate->was_contested};
    row.sides[candidate->side] = candidate->series;
    if (partner) {
        row.sides[partner->side] = partner->series;
        row.is_edited = candidate->series->has_shader && partner->series->has_shader &&
                        row.match != GS_MATCH_HASH;
    }
    return row;
}

bool gs_comparison_match(struct gs_comparison *comparison)
{
    struct matching matching = {.comparison = comparison};
    bool succeeded = true;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        GS_ARRAY_FOR_EACH (series, &comparison->sides[side].shaders)
            succeeded &= GS_ARRAY_APPEND(
                &matching.candidates,
                (struct candidate){*series, side, .has_given_name = has_given_name(*series)});
    for (size_t i = 0; i < GS_COUNT_OF(rounds); i++)
        succeeded = succeeded && run_round(&matching, &rounds[i]);
    match_by_elimination(&matching, GS_CATEGORY_GPU_DISPATCH);
    match_by_elimination(&matching, GS_CATEGORY_GPU_DRAW);
    GS_ARRAY_FOR_EACH (candidate, &matching.candidates)
        if (candidate->side == GS_SIDE_BASE || !candidate->partner)
            succeeded = succeeded && GS_ARRAY_APPEND(&comparison->rows, row_of(candidate));
    GS_ARRAY_FINISH(&matching.candidates);
    GS_ARRAY_FINISH(&matching.entries);
    return succeeded;
}
