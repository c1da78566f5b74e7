/* Concludes a comparison: a t test on the logarithms of each row's times, and Holm's correction
 * over all the tests. */
#include <math.h>

#include "analysis/compare/match.h"
#include "analysis/compare/statistics.h"

/* Two noisy runs can give an interval that a double can't hold. This is a factor of 10^12. */
#define MAX_LOG_RATIO 27.6

struct test {
    struct gs_change *row;
    struct gs_estimate log_ratio;
    /* What one tick of the timer adds to it. Times that are rounded alike in every run have no
     * variance, which would make any difference certain. */
    double tick;
};

static double log_time(const struct gs_comparison *comparison, const struct gs_run_value *value)
{
    return log(fmax((double)value->time_ns, (double)comparison->tick_ns));
}

static struct gs_moments sample_of(const struct gs_comparison *comparison,
                                   const struct gs_series *series)
{
    struct gs_moments sample = {0};
    for (size_t i = 0; i < series->runs.count; i++)
        gs_moments_add(&sample, log_time(comparison, &series->runs.items[i]));
    return sample;
}

/* Takes only the pairs of runs in both of which the shader ran. */
static struct gs_moments differences_of(const struct gs_comparison *comparison,
                                        const struct gs_change *row)
{
    struct gs_moments sample = {0};
    const struct gs_series *base = row->sides[GS_SIDE_BASE];
    const struct gs_series *changed = row->sides[GS_SIDE_NEW];
    for (size_t i = 0, j = 0; i < base->runs.count && j < changed->runs.count;) {
        const struct gs_run_value *before = &base->runs.items[i];
        const struct gs_run_value *after = &changed->runs.items[j];
        if (before->run == after->run)
            gs_moments_add(&sample, log_time(comparison, after) - log_time(comparison, before));
        i += before->run <= after->run;
        j += after->run <= before->run;
    }
    return sample;
}

/* Sets the row's change. False if it can have no test. */
static bool start_test(const struct gs_comparison *comparison, struct gs_change *row,
                       struct test *test)
{
    struct gs_moments base = sample_of(comparison, row->sides[GS_SIDE_BASE]);
    struct gs_moments changed = sample_of(comparison, row->sides[GS_SIDE_NEW]);
    struct gs_moments differences = differences_of(comparison, row);
    row->change = expm1(changed.mean - base.mean);
    if (comparison->is_paired ? differences.count < 2 : base.count < 2 || changed.count < 2)
        return false;
    if (gs_change_may_hold_compile(row))
        return false;

    *test = (struct test){
        .row = row,
        .log_ratio = comparison->is_paired ? gs_estimate_mean(differences)
                                           : gs_estimate_welch(base, changed),
        .tick = log1p((double)comparison->tick_ns / exp(fmin(base.mean, changed.mean))),
    };
    row->change = expm1(test->log_ratio.value);
    double excess = fabs(test->log_ratio.value) - test->tick * (1 + 1e-9);
    if (excess <= 0)
        row->p_value = 1;
    else if (test->log_ratio.standard_error > 0)
        row->p_value =
            gs_t_p_value(excess / test->log_ratio.standard_error, test->log_ratio.degrees);
    return true;
}

static void end_test(const struct test *test, double level)
{
    struct gs_change *row = test->row;
    const struct gs_estimate *ratio = &test->log_ratio;
    double margin = gs_t_critical(level, ratio->degrees) * ratio->standard_error + test->tick;
    row->low = expm1(ratio->value - margin);
    row->high = expm1(fmin(ratio->value + margin, fmax(ratio->value, MAX_LOG_RATIO)));
    if (row->p_value < level && fabs(row->change) >= GS_LEAST_CHANGE) {
        row->verdict = row->change > 0 ? GS_VERDICT_SLOWER : GS_VERDICT_FASTER;
        return;
    }
    row->verdict = GS_VERDICT_SAME;
    row->low = fmin(row->low, 0);
    row->high = fmax(row->high, 0);
}

static int compare_tests(const void *left, const void *right)
{
    return GS_COMPARE(((const struct test *)left)->row->p_value,
                      ((const struct test *)right)->row->p_value);
}

static bool judge(struct gs_comparison *comparison)
{
    struct test *tests = calloc(comparison->rows.count + 1, sizeof *tests);
    if (!tests)
        return false;
    size_t count = start_test(comparison, &comparison->total, tests);
    GS_ARRAY_FOR_EACH (row, &comparison->rows) {
        if (gs_change_has_both_sides(row))
            count += start_test(comparison, row, &tests[count]);
        else
            row->verdict = row->sides[GS_SIDE_NEW] ? GS_VERDICT_ADDED : GS_VERDICT_REMOVED;
    }

    /* Holm: each test that passes eases the level for the next. From the first that fails, the
     * level stays, so that the rest fail too and their intervals show why. */
    qsort(tests, count, sizeof *tests, compare_tests);
    size_t left = count;
    for (size_t i = 0; i < count; i++) {
        double level = GS_FALSE_ALARM_RATE / (double)left;
        end_test(&tests[i], level);
        left -= tests[i].row->p_value < level;
    }
    free(tests);
    return true;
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
static void choose_passes_or_parts(struct gs_comparison_side *sides)
{
    bool keeps_parts = has_draws_but_no_passes(&sides[GS_SIDE_BASE]) ||
                       has_draws_but_no_passes(&sides[GS_SIDE_NEW]);
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        GS_ARRAY_FILTER(series, &sides[side].shaders,
                        keeps_parts ? !(*series)->is_whole_pass : !(*series)->is_part);
}

/* Finds each side's medians over its runs. Both go by the mean time of a call if either must. */
static bool measure_row(const struct gs_comparison *comparison, struct gs_change *row)
{
    row->has_changed_calls = gs_calls_differ(comparison, row);
    bool uses_mean = false;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        uses_mean |= row->sides[side] && row->sides[side]->uses_mean;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        struct gs_series *series = (struct gs_series *)row->sides[side];
        if (!series)
            continue;
        series->uses_mean = uses_mean;
        GS_ARRAY_FOR_EACH (value, &series->runs)
            if (uses_mean)
                value->time_ns = value->calls ? value->self_ns / value->calls : 0;
        if (!GS_MEDIAN_OF(&series->runs, calls, &series->median.calls) ||
            !GS_MEDIAN_OF(&series->runs, self_ns, &series->median.self_ns) ||
            !GS_MEDIAN_OF(&series->runs, time_ns, &series->median.time_ns))
            return false;
    }
    return true;
}

static uint64_t weight_of(const struct gs_change *row)
{
    const struct gs_series *base = row->sides[GS_SIDE_BASE];
    return gs_max(base ? base->median.self_ns : 0, gs_change_subject(row)->median.self_ns);
}

static int compare_rows(const void *left, const void *right)
{
    return GS_COMPARE(weight_of(right), weight_of(left))
               ?: GS_COMPARE_ROW_NAMES(gs_change_subject(left), gs_change_subject(right));
}

bool gs_comparison_conclude(struct gs_comparison *comparison)
{
    choose_passes_or_parts(comparison->sides);
    choose_total(comparison);
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        comparison->total.sides[side] = &comparison->sides[side].total;
    if (!gs_comparison_match(comparison) || !measure_row(comparison, &comparison->total))
        return false;
    GS_ARRAY_FOR_EACH (row, &comparison->rows)
        if (!measure_row(comparison, row))
            return false;
    GS_ARRAY_SORT(&comparison->rows, compare_rows);
    return judge(comparison);
}
