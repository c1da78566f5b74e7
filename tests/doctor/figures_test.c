/* From given times of rounds to doctor's findings about a frame. */
#include <math.h>

#include "cli/doctor/frame_checkup.h"
#include "tests/support/test.h"

#define ROUNDS 20
#define SHARE 0.2

struct given {
    double slowdowns[GS_FRAME_LEVELS];
    double share_errors[GS_FRAME_LEVELS]; /* of the heavy fragment shader */
    double noise;                         /* of each variant against the whole frame, either way */
    size_t starved_rounds;
};

#define JUDGE(...) judge((struct given){__VA_ARGS__})

/* The frame's time doubles over the rounds, which pairing must cancel. */
static struct gs_frame_checkup judge(struct given given)
{
    struct gs_frame_samples *samples = gs_test_alloc(sizeof *samples);
    samples->round_count = ROUNDS;
    for (size_t i = 0; i < ROUNDS; i++) {
        double *round = samples->rounds_ns[i];
        double whole_ns = 4e6 * (1 + (double)i / ROUNDS);
        double noise = i % 2 ? given.noise : -given.noise;
        round[GS_VARIANT_WHOLE] = whole_ns;
        for (size_t part = 0; part < GS_PART_COUNT; part++)
            round[part] = whole_ns * (1 - SHARE + noise);
        for (size_t level = 0; level < GS_FRAME_LEVELS; level++) {
            if (i >= given.starved_rounds)
                round[GS_VARIANT_TRACED + level] = whole_ns * (1 + given.slowdowns[level] + noise);
            for (size_t part = 0; part < GS_PART_COUNT; part++)
                gs_readings_add(
                    &samples->shares[level][part],
                    SHARE + (part == GS_PART_HEAVY_FRAGMENT ? given.share_errors[level] : 0));
        }
    }
    struct gs_frame_checkup checkup;
    gs_frame_judge(samples, &checkup);
    return checkup;
}

static struct gs_median median_of_one_to(size_t count)
{
    struct gs_readings readings = {0};
    for (size_t value = count; value > 0; value--)
        gs_readings_add(&readings, (double)value);
    return gs_readings_median(&readings);
}

/* The ranks are those of the sign test's table, at 1% on both sides together. */
static void a_median_has_the_bounds_of_the_sign_test(void **state)
{
    const size_t counts_and_ranks[][2] = {{8, 1}, {11, 1}, {12, 2}, {20, 4}, {30, 8}, {100, 37}};
    for (size_t i = 0; i < sizeof counts_and_ranks / sizeof *counts_and_ranks; i++) {
        size_t count = counts_and_ranks[i][0];
        struct gs_median median = median_of_one_to(count);
        assert_int_equal(2 * median.value, count + 1);
        assert_int_equal(median.low, counts_and_ranks[i][1]);
        assert_int_equal(median.high, count + 1 - counts_and_ranks[i][1]);
    }
    assert_true(isinf(median_of_one_to(GS_FRAME_MIN_ROUNDS - 1).low));
    assert_true(isnan(median_of_one_to(0).value));
}

static void a_slight_slowdown_needs_no_advice(void **state)
{
    struct gs_frame_checkup frame = JUDGE(.slowdowns = {0.08, 0.01}, .noise = 0.005);
    assert_float_equal(frame.levels[GS_DETAIL_DRAW].slowdown.value, 0.08, 1e-6);
    assert_float_equal(frame.levels[GS_DETAIL_DRAW].slowdown.low, 0.075, 1e-6);
    assert_float_equal(frame.saved[GS_PART_LIGHT_COMPUTE].value, SHARE, 1e-6);
    assert_true(gs_slowdown_is_decided(frame.levels[GS_DETAIL_SUBMIT].slowdown));
    assert_int_equal(frame.levels[GS_DETAIL_DRAW].agreement, GS_AGREEMENT_RIGHT);
    assert_int_equal(frame.levels[GS_DETAIL_PASS].agreement, GS_AGREEMENT_NOT_CHECKED);
    assert_int_equal(frame.finding.health, GS_HEALTH_OK);
    assert_null(frame.recommended);
}

static void the_finest_level_that_adds_little_is_advised(void **state)
{
    struct gs_frame_checkup frame = JUDGE(.slowdowns = {0.4, 0.05, 0.01});
    assert_int_equal(frame.finding.health, GS_HEALTH_WARNING);
    gs_assert_contains(frame.finding.problem, "at least 40% longer");
    gs_assert_contains(frame.finding.remedy, "--detail shader");

    assert_string_equal(JUDGE(.slowdowns = {0.4, 0.2, 0.01}).recommended, "pass");
    assert_string_equal(JUDGE(.slowdowns = {4, 0.5, 0.3}).recommended, "pass");
    assert_string_equal(JUDGE(.slowdowns = {0.4}, .share_errors = {0, 0.1}).recommended, "pass");
    assert_string_equal(JUDGE(.slowdowns = {4, 0.05, 0.3}, .noise = 0.5).recommended, "pass");
    frame = JUDGE(.slowdowns = {0.4, 0.39, 0.39}, .noise = 0.02);
    assert_null(frame.recommended);
    gs_assert_contains(frame.finding.remedy, "--every");
}

static void a_share_may_be_wrong_either_way(void **state)
{
    struct gs_frame_checkup frame = JUDGE(.share_errors = {0.1}, .noise = 0.02);
    gs_assert_contains(
        frame.finding.problem,
        "heavy fragment shader reads 30% of the frame, but leaving it out saves at most 22%");
    assert_string_equal(frame.recommended, "shader");
    assert_int_equal(frame.levels->agreements[GS_PART_LIGHT_FRAGMENT], GS_AGREEMENT_RIGHT);
    gs_assert_contains(JUDGE(.share_errors = {-0.06}).finding.problem, "saves at least 20%");
    assert_int_equal(JUDGE(.share_errors = {-0.04}).levels->agreement, GS_AGREEMENT_RIGHT);
}

static void noise_leaves_figures_undecided(void **state)
{
    struct gs_frame_checkup frame = JUDGE(.slowdowns = {0.15}, .share_errors = {0.1}, .noise = 0.2);
    assert_false(gs_slowdown_is_decided(frame.levels->slowdown));
    assert_false(gs_slowdown_is_decided((struct gs_median){0.37, 0.19, 0.86}));
    assert_int_equal(frame.levels->agreement, GS_AGREEMENT_UNDECIDED);
    assert_int_equal(frame.finding.health, GS_HEALTH_OK);
}

static void rounds_in_which_the_gpu_waited_do_not_count(void **state)
{
    struct gs_frame_checkup frame = JUDGE(.slowdowns = {0.4}, .starved_rounds = 12);
    assert_float_equal(frame.levels->slowdown.low, 0.4, 1e-6);
    frame = JUDGE(.slowdowns = {0.4}, .starved_rounds = 13);
    assert_false(gs_slowdown_is_decided(frame.levels->slowdown));
    assert_int_equal(frame.finding.health, GS_HEALTH_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_median_has_the_bounds_of_the_sign_test),
        GS_TEST(a_slight_slowdown_needs_no_advice),
        GS_TEST(the_finest_level_that_adds_little_is_advised),
        GS_TEST(a_share_may_be_wrong_either_way),
        GS_TEST(noise_leaves_figures_undecided),
        GS_TEST(rounds_in_which_the_gpu_waited_do_not_count),
    };
    return GS_RUN_TESTS(tests);
}
