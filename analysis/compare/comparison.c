#include "analysis/compare/comparison.h"

#include <string.h>

#include "analysis/compare/steps.h"
#include "base/hash.h"

const char *gs_side_name(enum gs_side side)
{
    return side == GS_SIDE_BASE ? "base" : "new";
}

const char *gs_verdict_name(enum gs_verdict verdict)
{
    static const char *const names[] = {
        [GS_VERDICT_UNKNOWN] = "unknown", [GS_VERDICT_SAME] = "same",
        [GS_VERDICT_SLOWER] = "slower",   [GS_VERDICT_FASTER] = "faster",
        [GS_VERDICT_ADDED] = "added",     [GS_VERDICT_REMOVED] = "removed",
    };
    return names[verdict];
}

const char *gs_match_name(enum gs_match match)
{
    static const char *const names[] = {
        [GS_MATCH_NONE] = "none",     [GS_MATCH_HASH] = "hash",
        [GS_MATCH_NAME] = "name",     [GS_MATCH_LABEL] = "label",
        [GS_MATCH_STAGES] = "stages", [GS_MATCH_ELIMINATION] = "elimination",
    };
    return names[match];
}

bool gs_comparison_init(struct gs_comparison *comparison, bool is_paired)
{
    *comparison = (struct gs_comparison){.is_paired = is_paired, .tick_ns = 1};
    return gs_map_init(&comparison->sides[GS_SIDE_BASE].shaders_by_key, 16) &&
           gs_map_init(&comparison->sides[GS_SIDE_NEW].shaders_by_key, 16);
}

static uint64_t key_of(const struct gs_row *row)
{
    uint64_t role = (row->cost_kind == GS_COST_REMAINDER) + 2U * row->is_part;
    if (row->has_shader)
        return row->shader.hash + role;
    uint64_t hashes[] = {gs_hash(row->api, strlen(row->api)), gs_hash(row->kind, strlen(row->kind)),
                         gs_hash(row->name, strlen(row->name))};
    return gs_hash(hashes, sizeof hashes) + role;
}

static struct gs_series *find_or_add_series(struct gs_comparison_side *side,
                                            const struct gs_row *row, struct gs_usage usage)
{
    struct gs_series *series = gs_map_get(&side->shaders_by_key, key_of(row));
    if (series) {
        gs_usage_merge(&series->usage, usage);
        return series;
    }
    series = GS_ARRAY_RESERVE(&side->shaders, 1) ? malloc(sizeof *series) : NULL;
    if (!series)
        return NULL;
    side->shaders.items[side->shaders.count++] = series;
    *series = (struct gs_series){.api = strdup(row->api),
                                 .kind = strdup(row->kind),
                                 .name = strdup(row->name),
                                 .queue_api = row->queue_api,
                                 .category = row->category,
                                 .is_cxx_kernel = row->is_cxx_kernel,
                                 .has_shader = row->has_shader,
                                 .is_remainder = row->cost_kind == GS_COST_REMAINDER,
                                 .is_whole_pass = row->cost_kind == GS_COST_PASS,
                                 .is_part = row->is_part,
                                 .has_members = row->members.count > 0,
                                 .shader = row->shader,
                                 .usage = usage};
    bool has_texts = series->api && series->kind && series->name;
    return has_texts && gs_map_put(&side->shaders_by_key, key_of(row), series) ? series : NULL;
}

static bool add_value(struct gs_series *series, struct gs_run_value value)
{
    if (!series || !GS_ARRAY_RESERVE(&series->runs, 1))
        return false;
    series->runs.items[series->runs.count++] = value;
    return true;
}

bool gs_comparison_add_run(struct gs_comparison *comparison, enum gs_side which,
                           const struct gs_run *run)
{
    struct gs_comparison_side *side = &comparison->sides[which];
    const struct gs_shader_table *table = run->table;
    size_t number = side->run_count++;
    if (run->tick_ns > comparison->tick_ns)
        comparison->tick_ns = run->tick_ns;
    for (size_t i = 0; i < table->all.count; i++) {
        const struct gs_row *row = table->all.items[i];
        if (gs_row_is_empty(row))
            continue;
        struct gs_usage usage =
            row->has_shader ? gs_usage_of(run->usages, row->shader.hash) : (struct gs_usage){0};
        struct gs_run_value value = {number, row->measures[GS_MEASURE_CALLS],
                                     row->measures[GS_MEASURE_SELF],
                                     row->measures[GS_MEASURE_MEDIAN]};
        bool has_only_first = !gs_row_has(row, GS_MEASURE_SELF);
        if (has_only_first)
            value.self_ns = row->compile_ns;
        struct gs_series *series = find_or_add_series(side, row, usage);
        if (!add_value(series, value))
            return false;
        series->uses_mean |= row->lacks_per_call;
        series->has_only_first |= has_only_first;
    }
    if (!GS_ARRAY_RESERVE(&side->frames, 1))
        return false;
    side->frames.items[side->frames.count++] = run->frames;
    return add_value(&side->total,
                     (struct gs_run_value){number, table->calls, table->self_ns, table->self_ns});
}

/* A program that runs for a fixed time draws more frames when it is faster. */
static void choose_total(struct gs_comparison *comparison)
{
    uint64_t first = comparison->sides[GS_SIDE_BASE].frames.items[0];
    bool differ = false;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        GS_ARRAY_FOR_EACH (frames, &comparison->sides[side].frames) {
            if (*frames == 0)
                return;
            differ |= *frames != first;
        }
    }
    comparison->is_total_per_frame = differ;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT && differ; side++)
        GS_ARRAY_FOR_EACH (value, &comparison->sides[side].total.runs)
            value->time_ns /= comparison->sides[side].frames.items[value->run];
}

static bool find_median(const struct gs_series *series, size_t member_offset, uint64_t *median)
{
    struct gs_distribution values = {0};
    bool succeeded = true;
    for (size_t i = 0; i < series->runs.count && succeeded; i++) {
        uint64_t value;
        memcpy(&value, (const char *)&series->runs.items[i] + member_offset, sizeof value);
        succeeded = gs_distribution_add(&values, value);
    }
    if (succeeded)
        *median = gs_distribution_median(&values);
    gs_distribution_finish(&values);
    return succeeded;
}

static bool find_medians(struct gs_series *series)
{
    return find_median(series, offsetof(struct gs_run_value, calls), &series->median.calls) &&
           find_median(series, offsetof(struct gs_run_value, self_ns), &series->median.self_ns) &&
           find_median(series, offsetof(struct gs_run_value, time_ns), &series->median.time_ns);
}

/* Both sides go by the mean if either must. */
static bool choose_means(const struct gs_change *row)
{
    bool uses_mean = false;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        uses_mean |= row->sides[side] && row->sides[side]->uses_mean;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT && uses_mean; side++) {
        struct gs_series *series = (struct gs_series *)row->sides[side];
        if (!series)
            continue;
        series->uses_mean = true;
        GS_ARRAY_FOR_EACH (value, &series->runs)
            value->time_ns = value->calls ? value->self_ns / value->calls : 0;
        if (!find_medians(series))
            return false;
    }
    return true;
}

bool gs_calls_differ(const struct gs_comparison *comparison, const struct gs_change *row)
{
    if (!gs_change_has_both_sides(row))
        return false;
    uint64_t least[GS_SIDE_COUNT];
    uint64_t most[GS_SIDE_COUNT] = {0};
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        const struct gs_series *series = row->sides[side];
        least[side] = series->runs.count < comparison->sides[side].run_count ? 0 : UINT64_MAX;
        GS_ARRAY_FOR_EACH (value, &series->runs) {
            least[side] = value->calls < least[side] ? value->calls : least[side];
            most[side] = value->calls > most[side] ? value->calls : most[side];
        }
    }
    return least[GS_SIDE_NEW] > most[GS_SIDE_BASE] || least[GS_SIDE_BASE] > most[GS_SIDE_NEW];
}

static uint64_t weight_of(const struct gs_change *row)
{
    uint64_t weight = 0;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        if (row->sides[side] && row->sides[side]->median.self_ns > weight)
            weight = row->sides[side]->median.self_ns;
    return weight;
}

static int compare_rows(const void *left, const void *right)
{
    const struct gs_series *a = gs_change_subject(left);
    const struct gs_series *b = gs_change_subject(right);
    const int keys[] = {
        (weight_of(left) < weight_of(right)) - (weight_of(left) > weight_of(right)),
        strcmp(a->name, b->name),
        (a->shader.hash > b->shader.hash) - (a->shader.hash < b->shader.hash),
        strcmp(a->kind, b->kind),
        strcmp(a->api, b->api),
    };
    for (size_t i = 0; i < GS_COUNT_OF(keys); i++)
        if (keys[i] != 0)
            return keys[i];
    return 0;
}

static void destroy_series(struct gs_series *series)
{
    free(series->api);
    free(series->kind);
    free(series->name);
    free(series->runs.items);
    free(series);
}

static bool has_draws_but_no_passes(const struct gs_comparison_side *side)
{
    bool has_draws = false;
    GS_ARRAY_FOR_EACH (series, &side->shaders) {
        if ((*series)->is_whole_pass)
            return false;
        has_draws |= (*series)->category == GS_CATEGORY_GPU_DRAW;
    }
    return has_draws;
}

/* Whole passes are compared, unless one side has only draws, as a RenderDoc replay does. */
static void choose_passes_or_parts(struct gs_comparison *comparison)
{
    bool keeps_parts = has_draws_but_no_passes(&comparison->sides[GS_SIDE_BASE]) ||
                       has_draws_but_no_passes(&comparison->sides[GS_SIDE_NEW]);
    for (enum gs_side which = 0; which < GS_SIDE_COUNT; which++) {
        struct gs_comparison_side *side = &comparison->sides[which];
        size_t kept = 0;
        GS_ARRAY_FOR_EACH (series, &side->shaders) {
            if (keeps_parts ? (*series)->is_whole_pass : (*series)->is_part)
                destroy_series(*series);
            else
                side->shaders.items[kept++] = *series;
        }
        side->shaders.count = kept;
    }
}

bool gs_comparison_conclude(struct gs_comparison *comparison)
{
    choose_passes_or_parts(comparison);
    choose_total(comparison);
    for (enum gs_side which = 0; which < GS_SIDE_COUNT; which++) {
        struct gs_comparison_side *side = &comparison->sides[which];
        comparison->total.sides[which] = &side->total;
        if (!find_medians(&side->total))
            return false;
        GS_ARRAY_FOR_EACH (series, &side->shaders)
            if (!find_medians(*series))
                return false;
    }
    if (!gs_comparison_match(comparison))
        return false;
    comparison->total.has_changed_calls = gs_calls_differ(comparison, &comparison->total);
    GS_ARRAY_FOR_EACH (row, &comparison->rows) {
        row->has_changed_calls = gs_calls_differ(comparison, row);
        if (!choose_means(row))
            return false;
    }
    qsort(comparison->rows.items, comparison->rows.count, sizeof(struct gs_change), compare_rows);
    return gs_comparison_judge(comparison);
}

void gs_comparison_finish(struct gs_comparison *comparison)
{
    for (enum gs_side which = 0; which < GS_SIDE_COUNT; which++) {
        struct gs_comparison_side *side = &comparison->sides[which];
        GS_ARRAY_FOR_EACH (series, &side->shaders)
            destroy_series(*series);
        free(side->shaders.items);
        free(side->total.runs.items);
        free(side->frames.items);
        gs_map_finish(&side->shaders_by_key, NULL);
    }
    free(comparison->rows.items);
    *comparison = (struct gs_comparison){0};
}
