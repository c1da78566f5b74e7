#include <string.h>

#include "model/self_time.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define SPAN_COUNT 5000
#define MAX_STEP_NS 20

struct span {
    uint64_t start_ns;
    uint64_t end_ns;
};

static struct span spans[SPAN_COUNT];

/* Makes spans in start order, which overlap if `max_length_ns` exceeds their steps. */
static void make_spans(struct gs_random *random, uint64_t max_length_ns)
{
    uint64_t at_ns = 0;
    for (size_t i = 0; i < SPAN_COUNT; i++) {
        uint64_t length_ns = gs_random_below(random, max_length_ns);
        spans[i] = (struct span){at_ns, at_ns + length_ns};
        at_ns +=
            (max_length_ns > MAX_STEP_NS ? 0 : length_ns) + gs_random_below(random, MAX_STEP_NS);
    }
}

/* Makes `count` spans from `first` on arrive after the `delay` spans that follow them. */
static void hold_back(size_t first, size_t count, size_t delay)
{
    struct span *held =
        memcpy(gs_test_alloc(count * sizeof *spans), spans + first, count * sizeof *spans);
    memmove(spans + first, spans + first + count, delay * sizeof *spans);
    memcpy(spans + first + delay, held, count * sizeof *spans);
}

static void assert_as_brute_force(void)
{
    bool *is_busy = gs_test_alloc((size_t)2 * SPAN_COUNT * MAX_STEP_NS);
    struct gs_busy_time busy = {0};
    for (size_t i = 0; i < SPAN_COUNT; i++) {
        uint64_t expected_ns = 0;
        for (uint64_t ns = spans[i].start_ns; ns < spans[i].end_ns; ns++) {
            expected_ns += !is_busy[ns];
            is_busy[ns] = true;
        }
        assert_int_equal(gs_busy_time_add(&busy, spans[i].start_ns, spans[i].end_ns), expected_ns);
        assert_in_range(busy.stretches.capacity, 0, GS_MAX_BUSY_STRETCHES);
    }
    gs_busy_time_finish(&busy);
}

static void overlapping_spans_are_exact_in_order_or_a_little_late(void **state)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct gs_random random = {seed};
        make_spans(&random, MAX_STEP_NS + 1 + seed);
        for (size_t first = 0; seed % 4 && first + 400 < SPAN_COUNT; first += 400)
            hold_back(first, gs_random_below(&random, 50), gs_random_below(&random, 350));
        assert_as_brute_force();
    }
}

static void the_spans_of_an_in_order_queue_are_exact_however_late(void **state)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct gs_random random = {seed};
        make_spans(&random, MAX_STEP_NS);
        for (int i = 0; i < 5; i++)
            hold_back(gs_random_below(&random, 1000), 150, gs_random_below(&random, 3800));
        assert_as_brute_force();
    }
}

static void both_ways_agree_on_spans_in_start_order(void **state)
{
    struct gs_busy_time general = {0};
    struct gs_busy_time in_order = {0};
    struct gs_random random = {3};
    for (uint64_t start_ns = 0; start_ns < 200000; start_ns += gs_random_below(&random, 40)) {
        uint64_t end_ns = start_ns + gs_random_below(&random, 60);
        assert_int_equal(gs_busy_time_add_in_order(&in_order, start_ns, end_ns),
                         gs_busy_time_add(&general, start_ns, end_ns));
    }
    gs_busy_time_finish(&general);
}

static void very_late_spans_do_not_count_their_overlap_twice(void **state)
{
    struct gs_busy_time busy = {0};
    for (uint64_t i = 0; i < 100000; i++)
        if (i != 5)
            gs_busy_time_add(&busy, 1000 * i, 1000 * i + 900);
    assert_int_equal(gs_busy_time_add(&busy, 5000, 5500), 500);
    assert_int_equal(gs_busy_time_add(&busy, 5400, 5900), 400);
    gs_busy_time_finish(&busy);
}

static void self_time_is_what_no_earlier_span_covered(void **state)
{
    static bool is_busy[3000];
    struct gs_busy_time busy = {0};
    struct gs_random random = {11};
    for (int i = 0; i < 600; i++) {
        uint64_t start_ns = gs_random_below(&random, 2900);
        uint64_t end_ns = start_ns + gs_random_below(&random, i % 50 ? 6 : 100);
        uint64_t expected_ns = 0;
        for (uint64_t ns = start_ns; ns < end_ns; ns++) {
            expected_ns += !is_busy[ns];
            is_busy[ns] = true;
        }
        assert_int_equal(gs_busy_time_add(&busy, start_ns, end_ns), expected_ns);
    }
    gs_busy_time_finish(&busy);
}

static void a_long_span_after_many_short_ones_gets_the_gaps(void **state)
{
    struct gs_busy_time busy = {0};
    for (uint64_t i = 0; i < 100000; i++)
        assert_int_equal(gs_busy_time_add(&busy, 1000 + 10 * i, 1003 + 10 * i), 3);
    assert_in_range(busy.stretches.count, 1, GS_MAX_BUSY_STRETCHES);
    assert_int_equal(gs_busy_time_add(&busy, 0, 2000000), 2000000 - 300000);
    gs_busy_time_finish(&busy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(overlapping_spans_are_exact_in_order_or_a_little_late),
        GS_TEST(the_spans_of_an_in_order_queue_are_exact_however_late),
        GS_TEST(both_ways_agree_on_spans_in_start_order),
        GS_TEST(very_late_spans_do_not_count_their_overlap_twice),
        GS_TEST(self_time_is_what_no_earlier_span_covered),
        GS_TEST(a_long_span_after_many_short_ones_gets_the_gaps),
    };
    return GS_RUN_TESTS(tests);
}
