/* Each of the layer's own Vulkan calls failing, running out of queries, and losing the device. */
#include <inttypes.h>
#include <string.h>

#include "layer/record/queries.h"
#include "tests/vulkan/simulated/outcome.h"

#define TWO_FAMILIES "GPUSPAN_SIM_FAMILIES=gct:1:64,ct:1:64"
#define FAIL_LATER "GPUSPAN_SIM_FAIL_LATER=1"
#define FAIL_ONCE "GPUSPAN_SIM_FAIL_LATER"
#define MAX_FAILURE_POINTS 2000

/* What is in the trace is right, and what is not is counted. */
static void assert_accounted_for(struct gs_outcome *outcome, const char *failure)
{
    GS_ARRAY_FOR_EACH (span, &outcome->traced) {
        if (span->size > 0 && span->end_ns - span->start_ns != span->size)
            gs_test_fail("%s: a %s has the wrong length", failure, span->command);
    }
    uint64_t known = outcome->traced.count + gs_outcome_losses(outcome, GS_LOSS_KIND_UNTIMED);
    uint64_t dropped = gs_outcome_losses(outcome, GS_LOSS_KIND_DROPPED);
    bool is_counted =
        outcome->status == GS_READ_COMPLETE && known + dropped >= outcome->submitted.count;
    bool is_told = strstr(outcome->result.err, "gpuspan");
    if (known > outcome->submitted.count || !is_counted) {
        gs_test_fail("%s: of %zu actions, %zu are timed, %" PRIu64 " timed or untimed, and %" PRIu64
                     " events dropped; read status %d\n%s",
                     failure, outcome->submitted.count, outcome->traced.count, known, dropped,
                     outcome->status, outcome->result.err);
    }
    if (outcome->losses[GS_LOSS_RESOURCES] > 0 && !is_told)
        gs_test_fail("%s: nothing on stderr", failure);
}

/* Fails the first call, then the second, and so on until there is none left to fail. */
static void fail_each(const char *persistence)
{
    for (unsigned number = 1; number < MAX_FAILURE_POINTS; number++) {
        const char *failure = gs_test_format("GPUSPAN_SIM_FAIL_CALL=%u", number);
        struct gs_outcome *outcome = gs_outcome_of(GS_LIST(GS_SCENARIOS, "everything", "4"),
                                                   GS_LIST(TWO_FAMILIES, persistence, failure));
        if (!strstr(outcome->driver_log, "failed ")) {
            assert_true(number > 10);
            gs_assert_exact(outcome, 1, 0);
            return;
        }
        assert_accounted_for(outcome, failure);
    }
    gs_test_fail("the layer's calls don't end");
}

static void survives_each_vulkan_call_failing(void **state)
{
    fail_each(FAIL_ONCE);
}

static void survives_all_later_vulkan_calls_failing(void **state)
{
    fail_each(FAIL_LATER);
}

static void times_small_buffers_after_one_that_took_every_query(void **state)
{
    const unsigned queries_per_draw = 2 * 32;
    const unsigned draws = GS_MAX_QUERIES / queries_per_draw + 100;
    /* More than could each have one of the large chunks that it gave back. */
    const unsigned small_buffers = 1536;
    struct gs_outcome *outcome =
        gs_outcome_of(GS_LIST(GS_SCENARIOS, "query_spike", gs_test_format("%u", draws),
                              gs_test_format("%u", small_buffers)),
                      NULL);
    gs_assert_exact(outcome, 1, 0);
    assert_int_equal(outcome->traced.count, small_buffers);
}

static void survives_an_instance_destroyed_before_its_device(void **state)
{
    struct gs_outcome *outcome = gs_outcome_of(GS_LIST(GS_SCENARIOS, "orphaned_device"), NULL);
    gs_assert_exact(outcome, 1, 0);
    assert_int_equal(outcome->traced.count, 2 * 7);
}

static size_t count_in_flight(struct gs_outcome *outcome, struct gs_in_flight wanted)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (work, &outcome->in_flight) {
        count += work->submit == wanted.submit && work->hash == wanted.hash &&
                 work->calls == wanted.calls;
    }
    return count;
}

/* Submit 0 finished. Each lost one repeats its three draws and three dispatches. */
static void assert_in_flight(struct gs_outcome *outcome, uint64_t last_submit)
{
    assert_int_equal(outcome->traced.count, 7);
    uint64_t draw_hash = outcome->traced.items[0].hash;
    uint64_t dispatch_hash = outcome->traced.items[3].hash;
    assert_true(draw_hash != 0 && dispatch_hash != 0 && draw_hash != dispatch_hash);
    assert_int_equal(count_in_flight(outcome, (struct gs_in_flight){0}), 0);
    for (uint64_t submit = 1; submit <= last_submit; submit++) {
        assert_int_equal(count_in_flight(outcome, (struct gs_in_flight){submit, 0, 0}), 1);
        assert_int_equal(count_in_flight(outcome, (struct gs_in_flight){submit, draw_hash, 3}), 1);
        assert_int_equal(count_in_flight(outcome, (struct gs_in_flight){submit, dispatch_hash, 3}),
                         1);
    }
    assert_true(outcome->notices > 0);
    gs_assert_contains(outcome->result.err, "lost");
}

static void names_the_work_in_flight_when_a_wait_finds_the_device_lost(void **state)
{
    struct gs_outcome *outcome =
        gs_outcome_of(GS_LIST(GS_SCENARIOS, "device_loss"), GS_LIST("GPUSPAN_SIM_HANG_AT=2"));
    gs_assert_exact(outcome, 1, 0);
    assert_in_flight(outcome, 3);
}

static void names_the_work_in_flight_when_a_submit_finds_the_device_lost(void **state)
{
    struct gs_outcome *outcome =
        gs_outcome_of(GS_LIST(GS_SCENARIOS, "device_loss"),
                      GS_LIST("GPUSPAN_SIM_HANG_AT=2", "GPUSPAN_SIM_LOSE_AT=4"));
    gs_assert_exact(outcome, 1, 0);
    assert_in_flight(outcome, 2);
}

static void assert_reset_is_named(const char *teller, uint64_t last_submit)
{
    struct gs_outcome *outcome =
        gs_outcome_of(GS_LIST(GS_SCENARIOS, "gpu_reset"), GS_LIST("GPUSPAN_SIM_HANG_AT=2", teller));
    gs_assert_exact(outcome, 1, 0);
    assert_in_flight(outcome, last_submit);
}

static void names_the_batch_that_a_reset_killed_when_only_a_wait_tells(void **state)
{
    assert_reset_is_named("GPUSPAN_SIM_RESET_TOLD_BY=wait", 1);
}

static void names_the_batch_that_a_reset_killed_when_only_a_submit_tells(void **state)
{
    assert_reset_is_named("GPUSPAN_SIM_RESET_TOLD_BY=submit", 2);
}

static void has_written_the_loss_before_the_program_hears_of_it(void **state)
{
    struct gs_outcome *outcome =
        gs_outcome_of(GS_LIST(GS_SCENARIOS, "device_loss", "1"), GS_LIST("GPUSPAN_SIM_HANG_AT=2"));
    assert_true(gs_read_succeeded(outcome->status));
    assert_int_equal(outcome->losses[GS_LOSS_DEVICE_LOST], 3 * 7);
    assert_in_flight(outcome, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(survives_each_vulkan_call_failing),
        GS_TEST(survives_all_later_vulkan_calls_failing),
        GS_TEST(names_the_work_in_flight_when_a_wait_finds_the_device_lost),
        GS_TEST(names_the_work_in_flight_when_a_submit_finds_the_device_lost),
        GS_TEST(names_the_batch_that_a_reset_killed_when_only_a_wait_tells),
        GS_TEST(names_the_batch_that_a_reset_killed_when_only_a_submit_tells),
        GS_TEST(times_small_buffers_after_one_that_took_every_query),
        GS_TEST_BOTH_STACKS(survives_an_instance_destroyed_before_its_device),
        GS_TEST(has_written_the_loss_before_the_program_hears_of_it),
    };
    return GS_RUN_TESTS(tests);
}
