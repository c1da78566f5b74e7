/* Works out what in a comparison can't be trusted. */
#include "cli/common/units.h"
#include "cli/diff/diff.h"

#define FEW_RUNS 5
#define LISTED(texts) GS_JOINED(texts, " and ", 512)

/* Other tools' traces name no device or setting, which is no sign of a difference. */
static bool differ(const struct gs_texts *a, const struct gs_texts *b)
{
    if (a->count == 0 || b->count == 0)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!gs_texts_hold(b, a->items[i]))
            return true;
    return a->count != b->count;
}

static void warn_of_runs(const struct gs_diff *diff, struct gs_texts *warnings)
{
    size_t runs = gs_min(diff->comparison.sides[GS_SIDE_BASE].run_count,
                         diff->comparison.sides[GS_SIDE_NEW].run_count);
    if (runs < diff->planned_runs)
        gs_texts_add(warnings, "interrupted after %zu of %zu pairs of runs.", runs,
                     diff->planned_runs);
    if (runs < 2)
        gs_texts_add(warnings,
                     "one run can't tell a change from noise, so there is no verdict. Use "
                     "'gpuspan compare' with its 10 runs, or give 'gpuspan diff' a folder "
                     "of runs for each side.");
    else if (runs < FEW_RUNS)
        gs_texts_add(warnings, "%zu runs can show only a large change; 10 a side is usual.", runs);
    if (runs >= 2 && !diff->comparison.is_paired)
        gs_texts_add(warnings, "the sides were recorded separately, so drift in the machine (heat, "
                               "clocks, other load) can pass for a change. 'gpuspan compare' runs "
                               "them in turns.");
}

static void warn_of_side(const struct gs_diff *diff, enum gs_side which, struct gs_texts *warnings)
{
    const struct gs_diff_side *side = &diff->sides[which];
    const char *name = gs_side_name(which);
    if (side->incomplete_runs > 0)
        gs_texts_add(warnings,
                     "%zu of %zu %s runs %s incomplete (killed or cut), so calls and the total may "
                     "be too low.",
                     side->incomplete_runs, diff->comparison.sides[which].run_count, name,
                     side->incomplete_runs == 1 ? "is" : "are");
    if (side->dropped > 0 || side->untimed > 0)
        gs_texts_add(warnings,
                     "the %s runs have %s dropped and %s untimed events, which calls and the total "
                     "leave out.",
                     name, GS_COUNT_TEXT(side->dropped), GS_COUNT_TEXT(side->untimed));
    if (side->ranks.count > 1)
        gs_texts_add(warnings,
                     "the %s runs are of different ranks. The ranks of one job are one run: put "
                     "each job's files in a folder of their own.",
                     name);
}

static void warn_of_setup(const struct gs_diff *diff, struct gs_texts *warnings)
{
    const struct gs_diff_side *base = &diff->sides[GS_SIDE_BASE];
    const struct gs_diff_side *changed = &diff->sides[GS_SIDE_NEW];
    if (differ(&base->devices, &changed->devices))
        gs_texts_add(warnings, "the devices or drivers differ. Base: %s. New: %s.",
                     LISTED(&base->devices), LISTED(&changed->devices));
    if (differ(&base->settings, &changed->settings))
        gs_texts_add(warnings,
                     "the sides were traced differently, which changes times. Base: %s. New: %s.",
                     LISTED(&base->settings), LISTED(&changed->settings));
    if (gs_recorded_windows_differ(&base->recorded, &changed->recorded))
        gs_texts_add(warnings,
                     "the sides' windows differ, and so may their calls. Base: %s. New: %s.",
                     base->recorded.window, changed->recorded.window);
    if (diff->comparison.is_total_per_frame)
        gs_texts_add(warnings, "the runs have different numbers of frames, so the total is per "
                               "frame. Calls are per run.");
}

static void warn_of_matches(const struct gs_diff *diff, struct gs_texts *warnings)
{
    bool has_edited_kernel = false;
    bool has_nameless[GS_SIDE_COUNT] = {false};
    bool has_match = false;
    GS_ARRAY_FOR_EACH (row, &diff->comparison.rows) {
        const struct gs_series *subject = gs_change_subject(row);
        has_edited_kernel |= row->is_edited && subject->queue_api == GS_QUEUE_API_CUDA;
        has_match |= gs_change_has_both_sides(row);
        if (!gs_change_has_both_sides(row) && subject->has_shader)
            has_nameless[row->sides[GS_SIDE_NEW] ? GS_SIDE_NEW : GS_SIDE_BASE] |=
                row->is_ambiguous || gs_name_is_made_up(subject->name, &subject->shader);
    }
    if (has_edited_kernel &&
        differ(&diff->sides[GS_SIDE_BASE].devices, &diff->sides[GS_SIDE_NEW].devices))
        gs_texts_add(warnings, "a CUDA kernel's hash is of its machine code, so on another GPU or "
                               "driver it may show as edited when its source is the same.");
    if (has_nameless[GS_SIDE_BASE] && has_nameless[GS_SIDE_NEW])
        gs_texts_add(warnings, "an added shader may be an edit of a removed one. To match them, "
                               "give it a debug name or label of its own.");
    else if (!has_match)
        gs_texts_add(warnings, "the sides have no shader in common.");
}

bool gs_diff_add_warnings(struct gs_diff *diff)
{
    warn_of_runs(diff, &diff->warnings);
    warn_of_side(diff, GS_SIDE_BASE, &diff->warnings);
    warn_of_side(diff, GS_SIDE_NEW, &diff->warnings);
    warn_of_setup(diff, &diff->warnings);
    warn_of_matches(diff, &diff->warnings);
    for (size_t i = 0; i < diff->run_warnings.count; i++)
        gs_texts_add(&diff->warnings, "%s", diff->run_warnings.items[i]);
    return !diff->warnings.failed && !diff->run_warnings.failed;
}
