#include <stdlib.h>

#include "model/device_clock.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

/* An hour of enqueues that take up to 20 us, on a clock that runs 100 ppm fast and then jumps. */
static void the_clock_follows_drift_within_its_stated_error(void **state)
{
    struct gs_device_clock clock = {0};
    struct gs_random random = {12};
    uint64_t error_sum_ns = 0;
    const uint64_t count = 3600000;
    for (uint64_t i = 1; i <= count; i++) {
        uint64_t host_ns = i * 1000000;
        uint64_t offset = -(UINT64_C(1) << 60) - host_ns / 10000 + (i > count / 2 ? 5000000000 : 0);
        gs_device_clock_sample(&clock, host_ns, offset - gs_random_below(&random, 10000),
                               offset + gs_random_below(&random, 10000));
        uint64_t error_ns = (uint64_t)llabs((int64_t)(clock.offset - offset));
        if (error_ns > gs_device_clock_error_ns(&clock, host_ns))
            gs_test_fail("sample %d is %d ns off", (int)i, (int)error_ns);
        error_sum_ns += error_ns;
    }
    assert_in_range(error_sum_ns / count, 0, 3000);
}

static void a_lopsided_clock_keeps_to_the_greatest_lower_bound(void **state)
{
    struct gs_device_clock clock = {.is_lopsided = true};
    const uint64_t least[] = {700, 900, 800};
    const uint64_t expected[] = {700, 900, 900};
    for (size_t i = 0; i < 3; i++) {
        gs_device_clock_sample(&clock, 1 + i, least[i], 10000000);
        assert_int_equal(clock.offset, expected[i]);
    }
}

/* The estimates wander by more than the gaps, and the device's clock wraps on the way. */
static void new_estimates_neither_make_nor_change_an_overlap(void **state)
{
    struct gs_random random = {13};
    struct gs_queue_clock queue = {0};
    uint64_t true_end_ns = 0;
    uint64_t placed_end_ns = 0;
    for (uint64_t true_ns = 1000000; true_ns < 9000000; true_ns += gs_random_below(&random, 400)) {
        const struct gs_device_times work = {true_ns - 5000000, gs_random_below(&random, 400),
                                             true_ns - 1000 + gs_random_below(&random, 2000), 0,
                                             UINT64_MAX};
        uint64_t start_ns = gs_queue_clock_place(&queue, &work);
        assert_in_range(start_ns, true_ns - 1000, true_ns + 1000);
        if (true_ns < true_end_ns)
            assert_int_equal(placed_end_ns - start_ns, true_end_ns - true_ns);
        else
            assert_true(start_ns >= placed_end_ns);
        if (true_ns + work.duration_ns > true_end_ns) {
            true_end_ns = true_ns + work.duration_ns;
            placed_end_ns = start_ns + work.duration_ns;
        }
    }
}

static uint64_t place(struct gs_queue_clock *queue, uint64_t device_ns, uint64_t estimate_ns,
                      uint64_t submitted_ns)
{
    return gs_queue_clock_place(
        queue, &(struct gs_device_times){device_ns, 100, estimate_ns, submitted_ns, 1000});
}

static void work_moved_after_its_submit_pushes_the_next_until_a_gap(void **state)
{
    struct gs_queue_clock queue = {0};
    assert_int_equal(place(&queue, 5000, 5000, 5299), 5300);
    assert_int_equal(place(&queue, 5150, 5150, 0), 5400);
    assert_int_equal(place(&queue, 5600, 5600, 0), 5600);
}

static void a_queue_follows_a_clock_that_has_jumped_back(void **state)
{
    struct gs_queue_clock queue = {0};
    assert_int_equal(place(&queue, 50000, 90000, 0), 90000);
    assert_int_equal(place(&queue, 10, 91000, 0), 91000);
    assert_int_equal(place(&queue, 500, 91600, 0), 91600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(the_clock_follows_drift_within_its_stated_error),
        GS_TEST(a_lopsided_clock_keeps_to_the_greatest_lower_bound),
        GS_TEST(new_estimates_neither_make_nor_change_an_overlap),
        GS_TEST(work_moved_after_its_submit_pushes_the_next_until_a_gap),
        GS_TEST(a_queue_follows_a_clock_that_has_jumped_back),
    };
    return GS_RUN_TESTS(tests);
}
