/* Many threads at once. These also run under ThreadSanitizer. */
#include "tests/zones/outline.h"

static void eight_threads_lose_no_event(void **state)
{
    run_scenario("eight_threads", "t.pftrace");
    const struct outline *outline = read_whole("t.pftrace");
    for (int i = 0; i < 8; i++) {
        const char *text = track_text(outline, gs_test_format("worker %d", i));
        assert_int_equal(gs_count_occurrences(text, "{ inner@"), 500);
        assert_int_equal(gs_count_occurrences(text, "{ }(text='some') }"), 500);
    }
    assert_int_equal(outline->counts[GS_EVENT_ASYNC_BEGIN], 4000);
    assert_int_equal(outline->counts[GS_EVENT_ASYNC_END], 4000);
    assert_int_equal(outline->counts[GS_EVENT_INSTANT], 4000);
    assert_int_equal(outline->counts[GS_EVENT_COUNTER], 4000);
    assert_int_equal(gs_count_occurrences(track_text(outline, "own"), "span@"), 4000);
    assert_int_equal(gs_count_occurrences(track_text(outline, "Frames"), "frame@"), 4000);
    gs_assert_contains(track_text(outline, "Frames"), "frame@3998 frame@3999");
}

static void control_calls_race_with_events(void **state)
{
    run_scenario("racing_control", NULL);
    size_t zone_count = 0;
    for (int i = 0; i < 40; i++) {
        const struct outline *outline = read_outline(gs_test_format("%d.pftrace", i));
        const size_t *counts = outline->counts;
        assert_int_equal(outline->status, GS_READ_COMPLETE);
        /* Each of three threads may end an async span that began before the trace did. */
        assert_in_range(outline->loss_count, 0, 3);
        assert_true(counts[GS_EVENT_END] <= counts[GS_EVENT_BEGIN]);
        assert_true(counts[GS_EVENT_ASYNC_END] <= counts[GS_EVENT_ASYNC_BEGIN]);
        zone_count += counts[GS_EVENT_END];
    }
    assert_true(zone_count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(eight_threads_lose_no_event),
        GS_TEST(control_calls_race_with_events),
    };
    return GS_RUN_TESTS(tests);
}
