#include "cli/diff/gate.h"

#include "cli/syntax/syntax.h"

struct suspects {
    size_t count;
    const struct gs_change *worst;
};

static bool is_total(const struct gs_change *row)
{
    return row->match == GS_MATCH_NONE && gs_change_has_both_sides(row);
}

/* The total comes last, and is named only if no shader is. */
static void suspect(struct suspects *suspects, const struct gs_change *row)
{
    if (suspects->count++ == 0 || (!is_total(row) && row->change > suspects->worst->change))
        suspects->worst = row;
}

static bool say_suspects(const struct gs_diff *diff, const struct suspects *suspects, double limit,
                         const char *words)
{
    if (suspects->count == 0)
        return false;
    const struct gs_change *worst = suspects->worst;
    char change[GS_UNIT_TEXT_SIZE];
    char more[GS_DIFF_TEXT_SIZE] = "";
    if (suspects->count > 1)
        snprintf(more, sizeof more, " and %zu more", suspects->count - 1);
    gs_say("--fail-above %g%% %s %.200s (%s)%s", limit * 100, words,
           is_total(worst) ? gs_diff_total_name(diff) : gs_change_subject(worst)->name,
           gs_format_change(worst->change, change), more);
    return true;
}

static bool alone_lacks_work(const struct gs_diff *diff, enum gs_side which)
{
    const struct gs_diff_side *side = &diff->sides[which];
    const struct gs_diff_side *other =
        &diff->sides[which == GS_SIDE_NEW ? GS_SIDE_BASE : GS_SIDE_NEW];
    return (side->incomplete_runs && !other->incomplete_runs) ||
           (side->dropped && !other->dropped) || (side->untimed && !other->untimed);
}

static const char *why_no_pass(const struct gs_diff *diff)
{
    if (diff->comparison.total.verdict == GS_VERDICT_UNKNOWN)
        return "a verdict needs at least 2 runs a side";
    if (diff->comparison.sides[GS_SIDE_BASE].run_count < diff->planned_runs)
        return "the runs were interrupted";
    if (alone_lacks_work(diff, GS_SIDE_NEW))
        return "work is missing from the new runs alone, which makes them look faster";
    return NULL;
}

static int cannot_decide(double limit, const char *why)
{
    gs_say("--fail-above %g%% can't be decided: %s", limit * 100, why);
    return GS_EXIT_BAD_INPUT;
}

int gs_diff_apply_limit(const struct gs_diff *diff, double limit)
{
    const struct gs_comparison *comparison = &diff->comparison;
    struct suspects slower = {0};
    struct suspects noisy = {0};
    struct suspects unknown = {0};
    for (size_t i = 0; i <= comparison->rows.count; i++) {
        const struct gs_change *row =
            i < comparison->rows.count ? &comparison->rows.items[i] : &comparison->total;
        if (row->verdict == GS_VERDICT_SLOWER && row->change > limit * (1 + 1e-9))
            suspect(&slower, row);
        else if (row->verdict == GS_VERDICT_SAME && row->high > limit)
            suspect(&noisy, row);
        else if (row->verdict == GS_VERDICT_UNKNOWN)
            suspect(&unknown, row);
    }
    if (slower.count == 1 && is_total(slower.worst) && alone_lacks_work(diff, GS_SIDE_BASE))
        return cannot_decide(
            limit,
            "work is missing from the base runs alone, which makes the new total look slower");
    if (say_suspects(diff, &slower, limit, "fails for"))
        return GS_EXIT_REGRESSION;
    if (why_no_pass(diff))
        return cannot_decide(limit, why_no_pass(diff));
    say_suspects(diff, &noisy, limit, "passes, but noise could hide that much in");
    say_suspects(diff, &unknown, limit, "passes, but there is no verdict for");
    return GS_EXIT_OK;
}
