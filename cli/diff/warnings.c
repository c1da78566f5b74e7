#include "cli/diff/warnings.h"

#include <inttypes.h>
#include <string.h>

enum {
    FEW_RUNS = 5,
    LIST_SIZE = 512,
};

/* Others' traces name no device or setting, which is no sign of a difference. */
static bool differ(const gs_texts *a, const gs_texts *b)
{
    if (a->count == 0 || b->count == 0)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!gs_texts_hold(b, a->items[i]))
            return true;
    return a->count != b->count;
}

static const char *join(const gs_texts *texts, char list[LIST_SIZE])
{
    list[0] = '\0';
    for (size_t i = 0; i < texts->count; i++)
        snprintf(list + strlen(list), LIST_SIZE - strlen(list), "%s%s", i ? " and " : "",
                 texts->items[i]);
    return list;
}

static bool warn_of_runs(const struct gs_diff *diff, gs_texts *warnings)
{
    size_t base = diff->comparison.sides[GS_SIDE_BASE].run_count;
    size_t changed = diff->comparison.sides[GS_SIDE_NEW].run_count;
    size_t runs = base < changed ? base : changed;
    if (runs < diff->planned_runs &&
        !gs_texts_add(warnings, "interrupted after %zu of %zu pairs of runs.", runs,
                      diff->planned_runs))
        return false;
    if (runs < 2)
        return gs_texts_add(warnings, "one run can't tell a change from noise, so there is no "
                                      "verdict. Use 'gpuspan compare' with its 10 runs, or give "
                                      "'gpuspan diff' a folder of runs for each side.");
    if (runs < FEW_RUNS &&
        !gs_texts_add(warnings, "%zu runs can show only a large change; 10 a side is usual.", runs))
        return false;
    return diff->comparison.is_paired ||
           gs_texts_add(warnings, "the sides were recorded separately, so drift in the machine "
                                  "(heat, clocks, other load) can pass for a change. 'gpuspan "
                                  "compare' runs them in turns.");
}

static bool warn_of_side(const struct gs_diff *diff, enum gs_side which, gs_texts *warnings)
{
    const struct gs_diff_side *side = &diff->sides[which];
    const char *name = gs_side_name(which);
    char dropped[GS_UNIT_TEXT_SIZE];
    char untimed[GS_UNIT_TEXT_SIZE];
    bool succeeded = true;
    if (side->incomplete_runs > 0)
        succeeded &= gs_texts_add(warnings,
                                  "%zu of %zu %s runs %s incomplete (killed or cut), so calls and "
                                  "the total may be too low.",
                                  side->incomplete_runs, diff->comparison.sides[which].run_count,
                                  name, side->incomplete_runs == 1 ? "is" : "are");
    if (side->dropped > 0 || side->untimed > 0)
        succeeded &= gs_texts_add(warnings,
                                  "the %s runs have %s dropped and %s untimed events, which calls "
                                  "and the total leave out.",
                                  name, gs_format_count(side->dropped, dropped),
                                  gs_format_count(side->untimed, untimed));
    if (side->ranks.count > 1)
        succeeded &=
            gs_texts_add(warnings,
                         "the %s runs are of different ranks. The ranks of one job are one "
                         "run: put each job's files in a folder of their own.",
                         name);
    return succeeded;
}

static bool warn_of_setup(const struct gs_diff *diff, gs_texts *warnings)
{
    const struct gs_diff_side *base = &diff->sides[GS_SIDE_BASE];
    const struct gs_diff_side *changed = &diff->sides[GS_SIDE_NEW];
    char lists[GS_SIDE_COUNT][LIST_SIZE];
    bool succeeded = true;
    if (differ(&base->devices, &changed->devices))
        succeeded &=
            gs_texts_add(warnings, "the devices or drivers differ. Base: %s. New: %s.",
                         join(&base->devices, lists[0]), join(&changed->devices, lists[1]));
    if (differ(&base->settings, &changed->settings))
        succeeded &= gs_texts_add(
            warnings, "the sides were traced differently, which changes times. Base: %s. New: %s.",
            join(&base->settings, lists[0]), join(&changed->settings, lists[1]));
    if (gs_recorded_windows_differ(&base->recorded, &changed->recorded))
        succeeded &= gs_texts_add(warnings,
                                  "the sides' windows differ, and so may their calls. Base: %s. "
                                  "New: %s.",
                                  base->recorded.window, changed->recorded.window);
    if (diff->comparison.is_total_per_frame)
        succeeded &=
            gs_texts_add(warnings, "the runs have different numbers of frames, so the total "
                                   "is per frame. Calls are per run.");
    return succeeded;
}

static bool warn_of_matches(const struct gs_diff *diff, gs_texts *warnings)
{
    bool has_edited_kernel = false;
    bool has_nameless[GS_SIDE_COUNT] = {false};
    bool has_match = false;
    for (size_t i = 0; i < diff->comparison.rows.count; i++) {
        const struct gs_change *row = &diff->comparison.rows.items[i];
        const struct gs_series *subject = gs_change_subject(row);
        has_edited_kernel |= row->is_edited && subject->queue_api == GS_QUEUE_API_CUDA;
        has_match |= gs_change_has_both_sides(row);
        if (!gs_change_has_both_sides(row) && subject->has_shader)
            has_nameless[row->sides[GS_SIDE_NEW] ? GS_SIDE_NEW : GS_SIDE_BASE] |=
                row->is_ambiguous || gs_name_is_made_up(subject->name, &subject->shader);
    }
    bool succeeded = true;
    if (has_edited_kernel &&
        differ(&diff->sides[GS_SIDE_BASE].devices, &diff->sides[GS_SIDE_NEW].devices))
        succeeded &= gs_texts_add(warnings, "a CUDA kernel's hash is of its machine code, so on "
                                            "another GPU or driver it may show as edited when its "
                                            "source is the same.");
    if (has_nameless[GS_SIDE_BASE] && has_nameless[GS_SIDE_NEW])
        succeeded &=
            gs_texts_add(warnings, "an added shader may be an edit of a removed one. To "
                                   "match them, give it a debug name or label of its own.");
    else if (!has_match)
        succeeded &= gs_texts_add(warnings, "the sides have no shader in common.");
    return succeeded;
}

bool gs_diff_add_warnings(struct gs_diff *diff)
{
    gs_texts of_runs = diff->warnings;
    gs_texts *warnings = &diff->warnings;
    *warnings = (gs_texts){0};
    bool succeeded = warn_of_runs(diff, warnings) && warn_of_side(diff, GS_SIDE_BASE, warnings) &&
                     warn_of_side(diff, GS_SIDE_NEW, warnings) && warn_of_setup(diff, warnings) &&
                     warn_of_matches(diff, warnings);
    GS_ARRAY_FOR_EACH (warning, &of_runs)
        succeeded = succeeded && gs_texts_add(warnings, "%s", *warning);
    gs_texts_finish(&of_runs);
    return succeeded;
}
