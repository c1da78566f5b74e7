/* Times, commands and what is left untimed, on devices unlike lavapipe. */
#include <signal.h>
#include <string.h>

#include "tests/vulkan/driver/actions.h"
#include "tests/vulkan/simulated/outcome.h"

#define RUN(scenario, ...) gs_outcome_of(scenario, GS_LIST(__VA_ARGS__))
#define SCENARIO(...) GS_LIST(GS_SCENARIOS, __VA_ARGS__)
#define EIGHT_ROUNDS SCENARIO("rounds", "8")
#define ONE_QUEUE "GPUSPAN_SIM_FAMILIES=gct:1:64"
#define TWO_QUEUES "GPUSPAN_SIM_FAMILIES=gct:2:64"
#define NARROW_COUNTERS "GPUSPAN_SIM_FAMILIES=gct:2:36,ct:1:36"
#define COARSE_PERIOD "GPUSPAN_SIM_PERIOD_NS=52.08"
#define COARSE_PERIOD_NS 52.08F
#define LATE_BOTTOM "GPUSPAN_SIM_LATE_BOTTOM=1"
#define NO_CALIBRATION "GPUSPAN_SIM_CALIBRATION=0"
/* The actions of one round on a queue that can draw, and on one that can only dispatch. */
#define GRAPHICS_ROUND 7
#define COMPUTE_ROUND 4

static void assert_fates(struct gs_outcome *outcome, size_t timed, enum gs_loss reason,
                         uint64_t untimed)
{
    gs_assert_exact(outcome, 1, 0);
    assert_int_equal(outcome->traced.count, timed);
    assert_int_equal(outcome->losses[reason], untimed);
}

static void the_driver_refuses_invalid_use(void **state)
{
    static const char *const cases[][3] = {
        {"unreset_query", "the query was not reset"},
        {"wait_for_old_query", "a query of another batch"},
        {"reset_while_pending", "it is pending", "GPUSPAN_SIM_HANG_AT=1"},
        {"leak", "objects were leaked"},
    };
    for (size_t i = 0; i < GS_COUNT_OF(cases); i++) {
        struct gs_result result =
            GS_RUN(.argv = SCENARIO(cases[i][0]), .env = GS_LIST(GS_SIMULATED_DRIVER, cases[i][2]));
        assert_int_equal(result.signal, SIGABRT);
        gs_assert_contains(result.err, cases[i][1]);
    }
}

static void times_several_queues_and_families(void **state)
{
    struct gs_outcome *outcome = RUN(EIGHT_ROUNDS, "GPUSPAN_SIM_FAMILIES=gct:3:64,ct:2:48");
    assert_fates(outcome, 8 * (3 * GRAPHICS_ROUND + 2 * COMPUTE_ROUND), GS_LOSS_NONE, 0);
    assert_string_equal(outcome->clock, "calibrated");
    assert_string_equal(outcome->architecture, "immediate");
    assert_string_equal(outcome->result.err, "");
}

static void scales_by_a_fractional_period(void **state)
{
    struct gs_outcome *outcome = RUN(EIGHT_ROUNDS, COARSE_PERIOD);
    gs_assert_exact(outcome, COARSE_PERIOD_NS, 0);
    assert_float_equal(outcome->resolution_ns, COARSE_PERIOD_NS, 0.001);
}

/* A slow start can put the wrap before the work; the next try gives it more time. */
static void assert_exact_across_a_wrap(bool within_a_span, const char *calibration)
{
    for (unsigned wrap_ms = 60; wrap_ms < 10000; wrap_ms *= 3) {
        const char *ticks = gs_test_format("%.0f", wrap_ms * 1e6 / COARSE_PERIOD_NS);
        const char *pause_ms = gs_test_format("%u", wrap_ms / 5);
        struct gs_outcome *outcome = RUN(
            within_a_span ? SCENARIO("long_dispatch", ticks) : SCENARIO("rounds", "8", pause_ms),
            NARROW_COUNTERS, COARSE_PERIOD, calibration,
            gs_test_format("GPUSPAN_SIM_WRAP_AFTER_NS=%u000000", wrap_ms));
        gs_assert_exact(outcome, COARSE_PERIOD_NS, 0);
        const struct gs_true_action *actions = outcome->submitted.items;
        if (actions[0].end_ticks >> 36 != actions[outcome->submitted.count - 1].start_ticks >> 36)
            return;
    }
    gs_test_fail("the counter never wrapped during the work");
}

static void follows_a_36_bit_wrap(void **state)
{
    assert_exact_across_a_wrap(false, "GPUSPAN_SIM_CALIBRATION=1");
    assert_exact_across_a_wrap(true, "GPUSPAN_SIM_CALIBRATION=1");
}

static void follows_a_36_bit_wrap_without_calibration(void **state)
{
    assert_exact_across_a_wrap(false, NO_CALIBRATION);
    assert_exact_across_a_wrap(true, NO_CALIBRATION);
}

static void bounds_the_clock_without_calibration(void **state)
{
    struct gs_outcome *outcome = RUN(SCENARIO("rounds", "8", "3"), TWO_QUEUES, NO_CALIBRATION);
    gs_assert_exact(outcome, 1, 0);
    assert_string_equal(outcome->clock, "bounded");
}

static void stays_within_the_stated_error_under_drift(void **state)
{
    const char *const *scenario = SCENARIO("rounds", "24", "50");
    gs_assert_exact(RUN(scenario, "GPUSPAN_SIM_DRIFT_PPM=100"), 1, 100);
    gs_assert_exact(RUN(scenario, "GPUSPAN_SIM_DRIFT_PPM=-100"), 1, -100);
    gs_assert_exact(RUN(scenario, "GPUSPAN_SIM_DRIFT_PPM=100", NO_CALIBRATION), 1, 100);
}

static void gives_overlapping_spans_their_self_times(void **state)
{
    const char *overlap = "GPUSPAN_SIM_OVERLAP_TICKS=500";
    struct gs_outcome *outcome = RUN(EIGHT_ROUNDS, TWO_QUEUES, overlap);
    gs_assert_exact(outcome, 1, 0);
    size_t partly_hidden = 0;
    size_t wholly_hidden = 0;
    GS_ARRAY_FOR_EACH (span, &outcome->traced) {
        partly_hidden += span->self_ns > 0 && span->self_ns < span->end_ns - span->start_ns;
        wholly_hidden += span->self_ns == 0;
    }
    assert_true(partly_hidden > 0 && wholly_hidden > 0);
    gs_assert_exact(RUN(EIGHT_ROUNDS, overlap, COARSE_PERIOD), COARSE_PERIOD_NS, 0);
}

static void orders_spans_by_their_starts(void **state)
{
    struct gs_outcome *outcome = RUN(SCENARIO("rounds", "1"), "GPUSPAN_SIM_OVERTAKE=1");
    const struct gs_true_action *truths = outcome->submitted.items;
    assert_true(truths[2].start_ticks < truths[1].start_ticks);
    assert_int_equal(outcome->traced.count, GRAPHICS_ROUND);
    uint64_t last_start_ns = 0;
    uint64_t busy_until_ns = 0;
    GS_ARRAY_FOR_EACH (span, &outcome->traced) {
        uint64_t from_ns = span->start_ns > busy_until_ns ? span->start_ns : busy_until_ns;
        assert_true(span->start_ns > last_start_ns);
        last_start_ns = span->start_ns;
        busy_until_ns = span->end_ns > from_ns ? span->end_ns : from_ns;
        assert_int_equal(span->self_ns, busy_until_ns - from_ns);
    }
}

static void isolation_ends_the_overlap_of_dispatches(void **state)
{
    struct gs_outcome *outcome =
        RUN(EIGHT_ROUNDS, "GPUSPAN_SIM_OVERLAP_TICKS=500", "GPUSPAN_ISOLATE=1");
    assert_int_equal(outcome->traced.count, 8 * GRAPHICS_ROUND);
    GS_ARRAY_FOR_EACH (span, &outcome->traced) {
        if (span->category != GS_CATEGORY_GPU_DISPATCH)
            continue;
        assert_int_equal(span->end_ns - span->start_ns, span->size);
        assert_int_equal(span->self_ns, span->size);
    }
}

static void waits_for_timestamps_that_land_late(void **state)
{
    assert_fates(RUN(EIGHT_ROUNDS, LATE_BOTTOM), 8 * GRAPHICS_ROUND, GS_LOSS_NONE, 0);
}

static void waits_for_late_timestamps_of_a_buffer_that_comes_twice(void **state)
{
    assert_fates(RUN(SCENARIO("twice_in_a_batch"), LATE_BOTTOM), 2 * GRAPHICS_ROUND, GS_LOSS_NONE,
                 0);
}

static void gives_no_hash_to_a_pipeline_from_binaries(void **state)
{
    struct gs_outcome *outcome = RUN(SCENARIO("pipeline_binaries"), ONE_QUEUE);
    assert_fates(outcome, GRAPHICS_ROUND, GS_LOSS_NONE, 0);
    GS_ARRAY_FOR_EACH (span, &outcome->traced)
        assert_int_equal(span->hash, 0);
}

static void says_once_that_a_draw_is_unknown(void **state)
{
    struct gs_outcome *outcome = RUN(SCENARIO("unknown_commands"), ONE_QUEUE);
    assert_fates(outcome, GRAPHICS_ROUND, GS_LOSS_NONE, 0);
    assert_int_equal(outcome->notices, 1);
    assert_int_equal(gs_count_occurrences(outcome->result.err, "Future"), 1);
    gs_assert_contains(outcome->result.err, "vkCmdDrawFutureEXT");
}

static void numbers_a_later_device_by_its_gpu(void **state)
{
    struct gs_outcome *outcome = RUN(SCENARIO("gpus_in_turn"), "GPUSPAN_SIM_GROUP_SIZE=2");
    const struct gs_traced_action *spans = outcome->traced.items;
    assert_int_equal(outcome->traced.count, 3 * GRAPHICS_ROUND);
    assert_int_equal(outcome->last_device_number, 1);
    assert_int_not_equal(spans[0].track, spans[GRAPHICS_ROUND].track);
    assert_int_equal(spans[0].track, spans[outcome->traced.count - 1].track);
}

static void knows_a_tiling_gpu_by_its_vendor(void **state)
{
    assert_string_equal(RUN(EIGHT_ROUNDS, "GPUSPAN_SIM_VENDOR=0x13B5")->architecture, "tiling");
}

static void times_every_entry_point_under_its_own_name(void **state)
{
#define ROW(name, category, ...) {#name, GS_CATEGORY_GPU_##category},
    static const struct {
        const char *command;
        enum gs_category category;
    } actions[] = {GS_ACTIONS(ROW)}, shader_actions[] = {GS_SHADER_ACTIONS(ROW)};
    assert_int_equal(GS_COUNT_OF(shader_actions), 44);

    struct gs_outcome *outcome = RUN(SCENARIO("entry_points"), ONE_QUEUE);
    for (size_t i = 0; i < GS_COUNT_OF(actions); i++) {
        if (i >= outcome->traced.count)
            gs_test_fail("%s was not timed", actions[i].command);
        const struct gs_traced_action *span = &outcome->traced.items[i];
        assert_string_equal(span->command, actions[i].command);
        /* Generated commands may be of either kind. */
        if (!strstr(span->command, "ExecuteGenerated"))
            assert_int_equal(span->category, actions[i].category);
    }
    gs_assert_exact(outcome, 1, 0);
}

static void counts_work_on_queues_without_timestamps(void **state)
{
    assert_fates(RUN(EIGHT_ROUNDS, "GPUSPAN_SIM_FAMILIES=gct:1:64,t:2:64,ct:1:0"),
                 8 * GRAPHICS_ROUND, GS_LOSS_QUEUE_TYPE, 8 * (2 + COMPUTE_ROUND));
}

static void counts_protected_work(void **state)
{
    assert_fates(RUN(EIGHT_ROUNDS, "GPUSPAN_SIM_FAMILIES=gct:1:64,gctp:1:64"), 8 * GRAPHICS_ROUND,
                 GS_LOSS_PROTECTED, 8 * GRAPHICS_ROUND);
}

static void counts_work_on_a_device_group(void **state)
{
    assert_fates(RUN(EIGHT_ROUNDS, "GPUSPAN_SIM_GROUP_SIZE=2"), 0, GS_LOSS_DEVICE_GROUP,
                 8 * GRAPHICS_ROUND);
}

static void times_simultaneous_use_only_on_a_lone_queue(void **state)
{
    assert_fates(RUN(SCENARIO("shared_buffer"), ONE_QUEUE), 2 * GRAPHICS_ROUND, GS_LOSS_NONE, 0);
    assert_fates(RUN(SCENARIO("shared_buffer"), TWO_QUEUES), 0, GS_LOSS_SHARED_BUFFER,
                 4 * GRAPHICS_ROUND);
}

static void counts_simultaneous_secondaries(void **state)
{
    assert_fates(RUN(SCENARIO("secondaries"), ONE_QUEUE), 5, GS_LOSS_SHARED_SECONDARY, 6);
}

static void counts_a_simultaneous_buffer_that_resumes(void **state)
{
    assert_fates(RUN(SCENARIO("shared_resume"), ONE_QUEUE), 2, GS_LOSS_SHARED_RESUME, 3);
}

static void times_work_that_waited_for_a_later_signal(void **state)
{
    assert_fates(RUN(SCENARIO("wait_before_signal", "1"), ONE_QUEUE), 2 * GRAPHICS_ROUND,
                 GS_LOSS_NONE, 0);
}

static void counts_work_that_never_finishes(void **state)
{
    assert_fates(RUN(SCENARIO("wait_before_signal", "0"), ONE_QUEUE), GRAPHICS_ROUND,
                 GS_LOSS_UNFINISHED, GRAPHICS_ROUND);
}

static void agrees_with_a_model_on_random_use(void **state)
{
    for (unsigned seed = 1; seed <= 40; seed++) {
        struct gs_outcome *outcome = RUN(
            SCENARIO("random_use", gs_test_format("%u", seed)), seed & 1 ? ONE_QUEUE : TWO_QUEUES,
            gs_test_format("GPUSPAN_SIM_LATE_BOTTOM=%u", seed & 4),
            gs_test_format("GPUSPAN_SIM_OVERLAP_TICKS=%u", seed & 2 ? 500 : 0));
        print_message("seed %u\n", seed);
        assert_true(outcome->traced.count > 100);
        gs_assert_exact(outcome, 1, 0);
    }
}

/* Each span ends with its last call, and with this much overlap no time passes between calls. */
static void runs_agree_with_a_model_on_random_use(void **state)
{
    for (unsigned seed = 1; seed <= 10; seed++) {
        struct gs_outcome *outcome =
            RUN(SCENARIO("random_use", gs_test_format("%u", seed)), "GPUSPAN_DETAIL=shader",
                gs_test_format("GPUSPAN_SIM_LATE_BOTTOM=%u", seed & 1),
                "GPUSPAN_SIM_OVERLAP_TICKS=500");
        const struct gs_true_action *truth = outcome->submitted.items;
        uint64_t busy_until_ticks = 0;
        uint64_t calls = 0;
        GS_ARRAY_FOR_EACH (span, &outcome->traced) {
            while (truth->fate)
                truth++;
            const struct gs_true_action *last = truth + span->calls - 1;
            assert_true(last < outcome->submitted.items + outcome->submitted.count);
            assert_true(strncmp(last->call, span->command, strlen(span->command)) == 0);
            if (busy_until_ticks < truth->start_ticks)
                busy_until_ticks = truth->start_ticks;
            assert_int_equal(span->self_ns, last->end_ticks - busy_until_ticks);
            busy_until_ticks = last->end_ticks;
            truth = last + 1;
            calls += span->calls;
        }
        assert_true(calls > outcome->traced.count);
        assert_int_equal(calls + gs_outcome_losses(outcome, GS_LOSS_KIND_UNTIMED),
                         outcome->submitted.count);
        assert_int_equal(gs_outcome_losses(outcome, GS_LOSS_KIND_UNTIMED),
                         outcome->losses[GS_LOSS_SHARED_SECONDARY]);
    }
}

static void a_barrier_is_in_no_run(void **state)
{
    struct gs_outcome *outcome =
        RUN(SCENARIO("barriers"), "GPUSPAN_DETAIL=shader", "GPUSPAN_SIM_BARRIER_TICKS=1000000");
    assert_int_equal(outcome->traced.count, 3);
    const struct gs_true_action *truth = outcome->submitted.items;
    GS_ARRAY_FOR_EACH (span, &outcome->traced) {
        assert_int_equal(span->calls, 2);
        assert_int_equal(span->self_ns, truth[1].end_ticks - truth[0].start_ticks);
        truth += 2;
    }
    assert_true(outcome->traced.items[1].start_ns >= outcome->traced.items[0].end_ns + 1000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(the_driver_refuses_invalid_use),
        GS_TEST_BOTH_STACKS(times_several_queues_and_families),
        GS_TEST(scales_by_a_fractional_period),
        GS_TEST(follows_a_36_bit_wrap),
        GS_TEST(follows_a_36_bit_wrap_without_calibration),
        GS_TEST(bounds_the_clock_without_calibration),
        GS_TEST(stays_within_the_stated_error_under_drift),
        GS_TEST(gives_overlapping_spans_their_self_times),
        GS_TEST(orders_spans_by_their_starts),
        GS_TEST(isolation_ends_the_overlap_of_dispatches),
        GS_TEST(waits_for_timestamps_that_land_late),
        GS_TEST(waits_for_late_timestamps_of_a_buffer_that_comes_twice),
        GS_TEST(gives_no_hash_to_a_pipeline_from_binaries),
        GS_TEST(says_once_that_a_draw_is_unknown),
        GS_TEST(numbers_a_later_device_by_its_gpu),
        GS_TEST(knows_a_tiling_gpu_by_its_vendor),
        GS_TEST_BOTH_STACKS(times_every_entry_point_under_its_own_name),
        GS_TEST(counts_work_on_queues_without_timestamps),
        GS_TEST(counts_protected_work),
        GS_TEST(counts_work_on_a_device_group),
        GS_TEST(times_simultaneous_use_only_on_a_lone_queue),
        GS_TEST(counts_simultaneous_secondaries),
        GS_TEST(counts_a_simultaneous_buffer_that_resumes),
        GS_TEST(times_work_that_waited_for_a_later_signal),
        GS_TEST(counts_work_that_never_finishes),
        GS_TEST(agrees_with_a_model_on_random_use),
        GS_TEST(runs_agree_with_a_model_on_random_use),
        GS_TEST(a_barrier_is_in_no_run),
    };
    return GS_RUN_TESTS(tests);
}
