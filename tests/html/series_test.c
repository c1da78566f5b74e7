#include "analysis/frames/table.h"
#include "tests/support/test.h"

static void add(struct gs_frame_series *series, uint64_t number, uint64_t time_ns)
{
    struct gs_frame frame = {.number = number, .time_ns = time_ns, .gpu_busy_ns = 3};
    assert_true(gs_frame_series_add(series, &frame, 1));
}

static void a_short_run_keeps_every_frame(void **state)
{
    struct gs_frame_series series = {0};
    for (uint64_t i = 0; i < GS_SERIES_MAX_POINTS; i++)
        add(&series, 7 + i, 100 + i);
    gs_test_defer(free, series.points.items);
    assert_int_equal(series.points.count, GS_SERIES_MAX_POINTS);
    for (uint64_t i = 0; i < GS_SERIES_MAX_POINTS; i++) {
        assert_int_equal(series.points.items[i].slowest, 7 + i);
        assert_int_equal(series.points.items[i].time_ns, 100 + i);
        assert_false(series.points.items[i].has_gap);
    }
}

static void a_million_frames_keep_their_hitches_gaps_and_sums(void **state)
{
    enum {
        FRAMES = 1000000,
        HITCH_EVERY = 99991,
        BEFORE_GAP = 300001,
        GAP = 50,
        WIDTH = 512,
    };
    struct gs_frame_series series = {0};
    for (uint64_t i = 0; i < FRAMES; i++)
        add(&series, i < BEFORE_GAP ? i : i + GAP, i % HITCH_EVERY == 5 ? 1010 : 10);
    gs_test_defer(free, series.points.items);

    assert_int_equal(series.points.count, FRAMES / WIDTH + 1);
    uint64_t hitches = 0;
    for (size_t i = 0; i < series.points.count; i++) {
        const struct gs_frame_point *point = &series.points.items[i];
        bool has_hitch = point->slowest_ns == 1010;
        assert_int_equal(point->frames, i < FRAMES / WIDTH ? WIDTH : FRAMES % WIDTH);
        assert_int_equal(point->has_gap, i == BEFORE_GAP / WIDTH);
        assert_int_equal(point->last - point->first + 1,
                         point->frames + (point->has_gap ? GAP : 0));
        assert_int_equal(point->time_ns, point->frames * 10 + (has_hitch ? 1000 : 0));
        assert_int_equal(point->gpu_busy_ns, point->frames * 3);
        uint64_t place = hitches * HITCH_EVERY + 5;
        if (has_hitch)
            assert_int_equal(point->slowest, place < BEFORE_GAP ? place : place + GAP);
        hitches += has_hitch;
    }
    assert_int_equal(hitches, FRAMES / HITCH_EVERY + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_short_run_keeps_every_frame),
        GS_TEST(a_million_frames_keep_their_hitches_gaps_and_sums),
    };
    return GS_RUN_TESTS(tests);
}
