/* The table of frames past the sizes at which it closes frames, folds intervals and samples. */
#include <stdio.h>
#include <string.h>

#include "analysis/frames/table.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static const struct gs_process process = {1, 1, "game"};
static const struct gs_track thread = {0, GS_TRACK_THREAD, &process, .name = "main"};
static const struct gs_track queues[] = {{1, GS_TRACK_QUEUE, &process, .api = "vulkan"},
                                         {2, GS_TRACK_QUEUE, &process, .api = "vulkan"}};

static void finish_table(void *table)
{
    gs_frame_table_finish(table);
}

static struct gs_frame_table *start(bool keeps_rows)
{
    struct gs_frame_table *table = gs_test_alloc(sizeof *table);
    gs_test_defer(finish_table, table);
    *table = (struct gs_frame_table){.options = {{0, UINT64_MAX}, 2, keeps_rows}};
    return table;
}

static void add(struct gs_frame_table *table, const struct gs_track *track,
                enum gs_category category, uint64_t frame, uint64_t start_ns, uint64_t end_ns)
{
    struct gs_event event = {.category = category,
                             .track = track,
                             .name = "name",
                             .start_ns = start_ns,
                             .end_ns = end_ns,
                             .work = {frame, 0, 0, end_ns - start_ns},
                             .args = &GS_UINT_ARG("frame", frame),
                             .arg_count = 1};
    struct gs_cost cost = {&event, .is_new = true, .has_time = true, .calls = 1,
                           .self_ns = end_ns - start_ns};
    if (!(gs_event_has_work(&event) ? gs_frame_table_add_cost(table, &cost)
                                    : gs_frame_table_add(table, &event)))
        gs_test_fail("out of memory");
}

static const struct gs_process_frames *close_table(struct gs_frame_table *table)
{
    assert_true(gs_frame_table_close(table));
    assert_int_equal(table->processes.count, 1);
    return table->processes.items[0];
}

static void busy_time_is_the_union_in_any_order(void **state)
{
    enum {
        FRAMES = 20,
        LENGTH = 50
    };
    for (uint64_t seed = 1; seed <= 30; seed++) {
        struct gs_random random = {seed};
        bool is_busy[FRAMES * LENGTH + 100] = {false};
        struct gs_frame_table *table = start(true);
        for (uint64_t frame = 0; frame < FRAMES; frame++) {
            add(table, &thread, GS_CATEGORY_FRAME, frame, frame * LENGTH,
                (frame + 1) * LENGTH - seed % 3);
            for (size_t i = 0; i < 2; i++) {
                uint64_t start_ns = gs_random_below(&random, FRAMES * LENGTH);
                uint64_t length_ns = gs_random_below(&random, 3 * seed);
                add(table, &queues[i], GS_CATEGORY_GPU_DRAW, frame, start_ns, start_ns + length_ns);
                memset(is_busy + start_ns, true, length_ns);
            }
        }
        const struct gs_process_frames *frames = close_table(table);
        assert_int_equal(frames->rows.count, FRAMES);
        GS_ARRAY_FOR_EACH (row, &frames->rows) {
            uint64_t expected_ns = 0;
            for (uint64_t i = 0; i < row->time_ns; i++)
                expected_ns += is_busy[row->start_ns + i];
            assert_int_equal(row->gpu_busy_ns, expected_ns);
        }
    }
}

/* Frames take 100, or 110 each 50th time. The slowest comes early, and is explained at the end. */
static void a_long_run_stays_exact(void **state)
{
    const uint64_t count = 3 * GS_WINDOW_MAX_FRAMES;
    const uint64_t late = 1024;
    struct gs_frame_table *table = start(false);
    for (uint64_t frame = 0; frame < count + late; frame++) {
        uint64_t start_ns = frame * 1000;
        uint64_t extra_ns = frame == 77 ? 800 : frame % 50 == 0 ? 10 : 0;
        if (frame < count) {
            add(table, &thread, GS_CATEGORY_CPU_WAIT, frame, start_ns, start_ns + 5 + extra_ns);
            add(table, &thread, GS_CATEGORY_FRAME, frame, start_ns, start_ns + 100 + extra_ns);
        }
        start_ns -= late * 1000;
        for (size_t i = 0; i < 2 && frame >= late; i++)
            add(table, &queues[i], GS_CATEGORY_GPU_DRAW, frame - late, start_ns + 10 * i,
                start_ns + 10 * i + 30);
    }
    add(table, &queues[0], GS_CATEGORY_GPU_DRAW, 0, count * 1000, count * 1000 + 1);
    add(table, &thread, GS_CATEGORY_CPU_WAIT, 0, 50, 51);

    const struct gs_process_frames *frames = close_table(table);
    assert_int_equal(frames->count, count);
    assert_int_equal(table->late_spans, 2);
    assert_false(table->has_approximate_busy_time);
    assert_int_equal(frames->statistics[GS_FRAME_TIME].percentiles.p95_ns, 100);
    assert_int_equal(frames->statistics[GS_FRAME_TIME].percentiles.p99_ns, 110);
    assert_int_equal(frames->statistics[GS_FRAME_GPU_BUSY].total_ns, count * 40);
    assert_int_equal(frames->statistics[GS_FRAME_GPU_SUBMITTED].total_ns, count * 60);
    assert_int_equal(frames->statistics[GS_FRAME_WAIT].total_ns,
                     frames->statistics[GS_FRAME_TIME].total_ns - count * 95);
    const struct gs_slow_frame *slowest = &frames->slowest.items[0];
    assert_int_equal(slowest->frame.number, 77);
    assert_int_equal(slowest->differences.count, 1);
    assert_int_equal(slowest->differences.items[0].time_ns, 805);
    assert_int_equal(slowest->differences.items[0].typical_ns, 5);
}

static void calls_and_frames_may_come_in_long_turns(void **state)
{
    const uint64_t turn = 5 * GS_WINDOW_MAX_FRAMES / 4;
    struct gs_frame_table *table = start(false);
    for (uint64_t i = 0; i < 4 * turn; i++)
        add(table, &thread, GS_CATEGORY_CPU_WAIT, i / 4, i * 25, i * 25 + 1);
    for (uint64_t i = 0; i < 4 * turn; i++)
        add(table, &thread, GS_CATEGORY_CPU_WAIT, turn - 1, turn * 100 - 1, turn * 100 - 1);
    for (uint64_t frame = 0; frame < 2 * turn; frame++)
        add(table, &thread, GS_CATEGORY_FRAME, frame, frame * 100, frame * 100 + 100);
    for (uint64_t frame = turn; frame < 2 * turn; frame++)
        add(table, &thread, GS_CATEGORY_CPU_WAIT, frame, frame * 100, frame * 100 + 4);
    const struct gs_process_frames *frames = close_table(table);
    assert_int_equal(table->late_spans, 0);
    assert_int_equal(frames->count, 2 * turn);
    assert_int_equal(frames->statistics[GS_FRAME_WAIT].total_ns, 2 * turn * 4);
}

/* A compile of 1 ns for each name, in frames of `per_frame` and then in one slow frame. */
static const struct gs_slow_frame *compile_names(uint64_t before, uint64_t per_frame,
                                                 uint64_t in_slow_frame)
{
    struct gs_frame_table *table = start(false);
    uint64_t slow = before / per_frame;
    for (uint64_t i = 0; i < before + in_slow_frame; i++) {
        char name[32];
        snprintf(name, sizeof name, "%u", (unsigned)i);
        assert_true(
            gs_frame_table_add(table, &(struct gs_event){.category = GS_CATEGORY_CPU_COMPILE,
                                                         .track = &thread,
                                                         .name = name,
                                                         .start_ns = i,
                                                         .end_ns = i + 1}));
    }
    for (uint64_t frame = 0; frame <= slow; frame++)
        add(table, &thread, GS_CATEGORY_FRAME, frame, frame * per_frame,
            frame * per_frame + (frame < slow ? per_frame : in_slow_frame));
    const struct gs_slow_frame *slowest = close_table(table)->slowest.items;
    assert_int_equal(slowest->frame.compile_ns, in_slow_frame);
    return slowest;
}

static void names_past_the_limits_are_summed(void **state)
{
    const struct gs_slow_frame *slow = compile_names(GS_MAX_ACTIVITIES_OF_KIND, 1024, 2000);
    assert_int_equal(slow->differences.count, 1);
    assert_string_equal(slow->differences.items[0].activity->name, "(others)");
    assert_int_equal(slow->differences.items[0].calls, 2000);

    slow = compile_names(2, 1, GS_MAX_USES_IN_FRAME + 1000);
    assert_int_equal(slow->differences.count, 2);
    assert_int_equal(slow->differences.items[0].summed, GS_MAX_USES_IN_FRAME);
    assert_string_equal(slow->differences.items[1].activity->name, "(others)");
    assert_int_equal(slow->differences.items[1].time_ns, 1000);
}

static void add_huge_frames(struct gs_frame_table *table, uint64_t calls)
{
    for (uint64_t frame = 0, now_ns = 0; frame < 2; frame++) {
        for (uint64_t i = 0; i < calls; i++, now_ns += 10) {
            add(table, &queues[0], GS_CATEGORY_GPU_DRAW, frame, now_ns, now_ns + 3);
            add(table, &thread, GS_CATEGORY_CPU_WAIT, frame, now_ns, now_ns + 2);
        }
        add(table, &thread, GS_CATEGORY_FRAME, frame, now_ns - calls * 10, now_ns);
    }
}

static void frames_of_more_calls_than_are_held_stay_exact(void **state)
{
    const uint64_t calls = GS_BUSY_MAX_INTERVALS + 1000;
    struct gs_frame_table *table = start(true);
    add_huge_frames(table, calls);
    const struct gs_process_frames *frames = close_table(table);
    assert_int_equal(frames->rows.count, 2);
    GS_ARRAY_FOR_EACH (row, &frames->rows) {
        assert_int_equal(row->gpu_busy_ns, calls * 3);
        assert_int_equal(row->wait_ns, calls * 2);
    }
    assert_false(table->has_approximate_busy_time);
}

static void work_for_a_time_already_folded_is_owned_up_to(void **state)
{
    struct gs_frame_table *table = start(false);
    add_huge_frames(table, GS_BUSY_MAX_INTERVALS / 2 + 1);
    add(table, &queues[1], GS_CATEGORY_GPU_DRAW, 0, 0, 5);
    close_table(table);
    assert_true(table->has_approximate_busy_time);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(busy_time_is_the_union_in_any_order),
        GS_TEST(a_long_run_stays_exact),
        GS_TEST(calls_and_frames_may_come_in_long_turns),
        GS_TEST(names_past_the_limits_are_summed),
        GS_TEST(frames_of_more_calls_than_are_held_stay_exact),
        GS_TEST(work_for_a_time_already_folded_is_owned_up_to),
    };
    return GS_RUN_TESTS(tests);
}
