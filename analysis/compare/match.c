/* Which shader of one side is which of the other. Each pass gives keys to those that are left, and
 * joins two only if each shares its keys with the other alone. */
#include <string.h>

#include "analysis/compare/steps.h"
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

static const struct pass {
    unsigned clues;
    enum gs_match match;
} passes[] = {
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
    bool is_contested;         /* in this pass */
    bool was_contested;
};

struct entry {
    uint64_t key;
    struct candidate *candidate;
};

struct matching {
    GS_ARRAY(struct candidate) candidates;
    GS_ARRAY(struct entry) entries;
};

static uint64_t mix(uint64_t key, uint64_t value)
{
    return gs_hash((uint64_t[]){key, value}, 2 * sizeof key);
}

static uint64_t mix_text(uint64_t key, const char *text)
{
    return mix(key, gs_hash(text, strlen(text)));
}

static bool add_entry(struct matching *matching, struct candidate *candidate, uint64_t key)
{
    struct entry *entry = GS_ARRAY_PUSH(&matching->entries);
    if (entry)
        *entry = (struct entry){key, candidate};
    return entry != NULL;
}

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
               add_entry(matching, candidate, shader->hash + series->is_remainder);
    if ((clues & BY_NAME && !candidate->has_given_name) ||
        (clues & BY_LABEL && !series->usage.label) ||
        (clues & BY_ALL_STAGES && !shader->stage_mask) ||
        (clues & BY_SIZE && !(series->has_shader && is_pass(series))) ||
        (clues & BY_SIZE_IN_NAME && !(length_of_size(series) && may_draw(series))) ||
        (clues & BY_VERTEX_STAGE && !series->usage.vertex_stage))
        return true;

    uint64_t key = mix_text(series->is_remainder, series->kind);
    key = clues & BY_SIZE ? mix(key, series->usage.size) : key;
    key = clues & BY_VERTEX_STAGE ? mix(key, series->usage.vertex_stage) : key;
    key = clues & BY_SIZE_IN_NAME ? mix(key, gs_hash(series->name, length_of_size(series))) : key;
    key = clues & BY_NAME && length_of_size(series) && !series->has_shader && series->has_members
              ? mix(key, 1)
              : key;
    key = clues & BY_API ? mix_text(key, series->api) : key;
    key = clues & BY_NAME ? mix_text(key, series->name) : key;
    key = clues & BY_LABEL ? mix(key, series->usage.label) : key;
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++) {
        if (!(shader->stage_mask >> stage & 1))
            continue;
        uint64_t with_stage = mix(mix(key, stage), shader->stage_hashes[stage]);
        if (clues & BY_ANY_STAGE && !add_entry(matching, candidate, with_stage))
            return false;
        key = clues & BY_ALL_STAGES ? with_stage : key;
    }
    return clues & BY_ANY_STAGE || add_entry(matching, candidate, key);
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (int)a->candidate->side - (int)b->candidate->side;
}

static void propose(struct candidate *candidate, struct candidate *partner)
{
    candidate->is_contested |= candidate->partner && candidate->partner != partner;
    candidate->partner = partner;
}

/* Entries of one key, the base's first. */
static void weigh_group(const struct entry *group, size_t count)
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

static bool have_same_calls(const struct gs_comparison *comparison, const struct candidate *a,
                            const struct candidate *b)
{
    struct gs_change change = {0};
    change.sides[a->side] = a->series;
    change.sides[b->side] = b->series;
    return !gs_calls_differ(comparison, &change);
}

static void settle(struct matching *matching, const struct gs_comparison *comparison,
                   const struct pass *pass)
{
    GS_ARRAY_FOR_EACH (one, &matching->candidates) {
        const struct candidate *other = one->partner;
        if (one->match != GS_MATCH_NONE || (other && are_told_apart(one, other, pass->clues)))
            continue;
        if (one->is_contested || (other && other->is_contested))
            one->was_contested = true;
        else if (other &&
                 (pass->match != GS_MATCH_ELIMINATION || have_same_calls(comparison, one, other)))
            one->match = pass->match;
    }
    GS_ARRAY_FOR_EACH (one, &matching->candidates) {
        one->partner = one->match == GS_MATCH_NONE ? NULL : one->partner;
        one->is_contested = false;
    }
}

static bool run_pass(struct matching *matching, const struct gs_comparison *comparison,
                     const struct pass *pass)
{
    matching->entries.count = 0;
    GS_ARRAY_FOR_EACH (candidate, &matching->candidates)
        if (candidate->match == GS_MATCH_NONE && !add_keys(matching, candidate, pass->clues))
            return false;
    struct entry *entries = matching->entries.items;
    size_t count = matching->entries.count;
    if (count > 0)
        qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].key == entries[first].key)
            end++;
        weigh_group(entries + first, end - first);
    }
    settle(matching, comparison, pass);
    return true;
}

/* NULL if none is left, or several. */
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
static void match_by_elimination(struct matching *matching, const struct gs_comparison *comparison,
                                 enum gs_category kind)
{
    struct candidate *before = only_one_left(matching, GS_SIDE_BASE, kind);
    struct candidate *after = only_one_left(matching, GS_SIDE_NEW, kind);
    if (!before || !after || are_told_apart(before, after, 0) ||
        before->series->usage.size != after->series->usage.size ||
        !have_same_calls(comparison, before, after))
        return;
    before->partner = after;
    after->partner = before;
    before->match = after->match = GS_MATCH_ELIMINATION;
}

static bool add_candidate(struct matching *matching, const struct gs_series *series,
                          enum gs_side side)
{
    struct candidate *candidate = GS_ARRAY_PUSH(&matching->candidates);
    if (!candidate)
        return false;
    bool is_made_up = series->has_shader && gs_name_is_made_up(series->name, &series->shader);
    *candidate = (struct candidate){series, side, .has_given_name = !is_made_up};
    return true;
}

static bool add_row(struct gs_comparison *comparison, const struct candidate *candidate)
{
    struct gs_change *row = GS_ARRAY_PUSH(&comparison->rows);
    if (!row)
        return false;
    const struct gs_series *series = candidate->series;
    *row = (struct gs_change){.match = candidate->match};
    row->sides[candidate->side] = series;
    if (!candidate->partner) {
        row->is_ambiguous = candidate->was_contested;
        return true;
    }
    const struct gs_series *other = candidate->partner->series;
    row->sides[candidate->partner->side] = other;
    row->is_edited = series->has_shader && other->has_shader && row->match != GS_MATCH_HASH;
    return true;
}

bool gs_comparison_match(struct gs_comparison *comparison)
{
    struct matching matching = {0};
    bool succeeded = true;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        GS_ARRAY_FOR_EACH (series, &comparison->sides[side].shaders)
            succeeded = succeeded && add_candidate(&matching, *series, side);
    for (size_t i = 0; i < GS_COUNT_OF(passes); i++)
        succeeded = succeeded && run_pass(&matching, comparison, &passes[i]);
    match_by_elimination(&matching, comparison, GS_CATEGORY_GPU_DISPATCH);
    match_by_elimination(&matching, comparison, GS_CATEGORY_GPU_DRAW);
    GS_ARRAY_FOR_EACH (candidate, &matching.candidates)
        if (candidate->side == GS_SIDE_BASE || !candidate->partner)
            succeeded = succeeded && add_row(comparison, candidate);
    GS_ARRAY_FINISH(&matching.candidates);
    GS_ARRAY_FINISH(&matching.entries);
    return succeeded;
}
