#include "cli/doctor/frame_checkup.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/order.h"

#define CHANCE_OF_ERROR 0.01
#define NARROW_SLOWDOWN_RANGE 0.04

void gs_readings_add(struct gs_readings *readings, double value)
{
    if (readings->count < GS_COUNT_OF(readings->values))
        readings->values[readings->count++] = value;
}

static int compare_values(const void *left, const void *right)
{
    return GS_COMPARE(*(const double *)left, *(const double *)right);
}

/* Each value is below the true median with a chance of one half, so their number is binomial. */
struct gs_median gs_readings_median(struct gs_readings *readings)
{
    size_t count = readings->count;
    double *values = readings->values;
    struct gs_median median = {NAN, -INFINITY, INFINITY};
    if (count == 0)
        return median;
    qsort(values, count, sizeof *values, compare_values);
    median.value = (values[(count - 1) / 2] + values[count / 2]) / 2;

    double exactly = ldexp(1, -(int)count);
    double at_most = exactly;
    for (size_t below = 0; 2 * at_most <= CHANCE_OF_ERROR; below++) {
        median.low = values[below];
        median.high = values[count - 1 - below];
        exactly *= (double)(count - below) / (double)(below + 1);
        at_most += exactly;
    }
    return median;
}

/* It compares with the whole, untraced frame of the same round. */
static struct gs_median change_of(const struct gs_frame_samples *samples, size_t variant,
                                  double sign)
{
    struct gs_readings changes = {0};
    for (size_t i = 0; i < samples->round_count; i++) {
        const double *round = samples->rounds_ns[i];
        if (round[variant] > 0 && round[GS_VARIANT_WHOLE] > 0)
            gs_readings_add(&changes, sign * (round[variant] / round[GS_VARIANT_WHOLE] - 1));
    }
    return gs_readings_median(&changes);
}

static enum gs_agreement compare_share(struct gs_median share, struct gs_median saved)
{
    double least = share.low - saved.high;
    double most = share.high - saved.low;
    if (least > GS_SHARE_TOLERANCE || most < -GS_SHARE_TOLERANCE)
        return GS_AGREEMENT_WRONG;
    return least >= -GS_SHARE_TOLERANCE && most <= GS_SHARE_TOLERANCE ? GS_AGREEMENT_RIGHT
                                                                      : GS_AGREEMENT_UNDECIDED;
}

static void judge_level(struct gs_frame_samples *samples, struct gs_frame_checkup *checkup,
                        enum gs_detail detail)
{
    struct gs_level_checkup *level = &checkup->levels[detail];
    level->slowdown = change_of(samples, GS_VARIANT_TRACED + detail, 1);
    if (detail > (samples->by_pass ? GS_DETAIL_PASS : GS_DETAIL_SHADER))
        return;
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++) {
        if (!gs_part_has_share(part, samples->by_pass))
            continue;
        level->shares[part] = gs_readings_median(&samples->shares[detail][part]);
        level->agreements[part] = compare_share(level->shares[part], checkup->saved[part]);
        if (level->agreements[part] > level->agreement)
            level->agreement = level->agreements[part];
    }
}

/* Names the part that is furthest off. */
static const char *describe_wrong_share(const struct gs_frame_checkup *checkup,
                                        enum gs_detail detail)
{
    const struct gs_level_checkup *level = &checkup->levels[detail];
    enum gs_frame_part worst = 0;
    double worst_error = 0;
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++) {
        double error = fabs(level->shares[part].value - checkup->saved[part].value);
        if (level->agreements[part] == GS_AGREEMENT_WRONG && error > worst_error) {
            worst = part;
            worst_error = error;
        }
    }
    struct gs_median saved = checkup->saved[worst];
    bool reads_less = level->shares[worst].value < saved.value;
    return gs_intern_format(
        "under --detail %s the %s reads %.0f%% of the frame, but leaving it out "
        "saves at %s %.0f%%",
        gs_detail_name(detail), gs_frame_parts[worst].name, 100 * level->shares[worst].value,
        reads_less ? "least" : "most", 100 * (reads_less ? saved.low : saved.high));
}

/* --detail shader must be sure to add little, or noise would pick the advice. Batches
 * alone are too coarse to advise. */
static const char *better_level(const struct gs_level_checkup *levels)
{
    const struct gs_level_checkup *shader = &levels[GS_DETAIL_SHADER];
    const struct gs_level_checkup *pass = &levels[GS_DETAIL_PASS];
    if (shader->agreement != GS_AGREEMENT_WRONG && shader->slowdown.high <= GS_MUCH_SLOWDOWN)
        return gs_detail_name(GS_DETAIL_SHADER);
    if (pass->agreement != GS_AGREEMENT_WRONG &&
        pass->slowdown.value < fmax(GS_MUCH_SLOWDOWN, levels[GS_DETAIL_DRAW].slowdown.low))
        return gs_detail_name(GS_DETAIL_PASS);
    return NULL;
}

/* A poor level other than the default only shows in the figures. */
static void advise(struct gs_frame_checkup *checkup)
{
    const struct gs_level_checkup *draw = &checkup->levels[GS_DETAIL_DRAW];
    const char *problem = NULL;
    const char *remedy = NULL;
    if (draw->slowdown.low > GS_MUCH_SLOWDOWN) {
        problem = gs_intern_format("tracing each draw, which is the default, makes the frame take "
                                   "at least %.0f%% longer",
                                   100 * draw->slowdown.low);
        remedy = "To keep the frame rate, time fewer frames, as with --every 10.";
    }
    if (draw->agreement == GS_AGREEMENT_WRONG) {
        problem = gs_intern_format("%s%s%s", problem ? problem : "", problem ? ", and " : "",
                                   describe_wrong_share(checkup, GS_DETAIL_DRAW));
        remedy = "Confirm a gain by the frame's time, with gpuspan compare --detail submit.";
    }
    if (!problem)
        return;
    checkup->recommended = better_level(checkup->levels);
    if (checkup->recommended)
        remedy = gs_intern_format("For a program with many draws, use --detail %s.",
                                  checkup->recommended);
    checkup->finding = (struct gs_finding){GS_HEALTH_WARNING, .problem = problem, .remedy = remedy};
}

void gs_frame_judge(struct gs_frame_samples *samples, struct gs_frame_checkup *checkup)
{
    *checkup =
        (struct gs_frame_checkup){.by_pass = samples->by_pass, .round_count = samples->round_count};
    struct gs_readings frames = {0};
    for (size_t i = 0; i < samples->round_count; i++)
        if (samples->rounds_ns[i][GS_VARIANT_WHOLE] > 0)
            gs_readings_add(&frames, samples->rounds_ns[i][GS_VARIANT_WHOLE]);
    checkup->frame_ns = gs_readings_median(&frames);
    for (enum gs_frame_part part = 0; part < GS_PART_COUNT; part++)
        checkup->saved[part] = change_of(samples, part, -1);
    for (enum gs_detail detail = 0; detail < GS_FRAME_LEVELS; detail++)
        judge_level(samples, checkup, detail);
    advise(checkup);
}

bool gs_slowdown_is_decided(struct gs_median slowdown)
{
    return slowdown.high - slowdown.low <= fmax(NARROW_SLOWDOWN_RANGE, slowdown.value / 2);
}

const char *gs_agreement_name(enum gs_agreement agreement)
{
    static const char *const names[GS_AGREEMENT_COUNT] = {
        [GS_AGREEMENT_RIGHT] = "right",
        [GS_AGREEMENT_UNDECIDED] = "undecided",
        [GS_AGREEMENT_WRONG] = "wrong",
    };
    return names[agreement];
}
