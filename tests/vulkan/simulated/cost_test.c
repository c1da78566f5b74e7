/* The commands that tracing adds to a frame, as the driver counts them. It prints the table of
 * docs/performance.md. */
#include <stdio.h>
#include <string.h>

#include "tests/support/files.h"
#include "tests/vulkan/simulated/frames.h"
#include "tests/vulkan/workload.h"

#define FRAMES 16
/* Until then the pools of queries grow to hold the frames in flight. */
#define STEADY_FRAME 4
#define MOST_RESETS_AND_COPIES 8

struct frame_cost {
    unsigned long timestamps;
    unsigned long resets_and_copies;
};

struct cost {
    struct frame_cost frames[FRAMES];
    struct gs_trace trace;
};

static struct cost trace_frames(const char *way, const char *const *options)
{
    remove(GS_TRACE_FILE);
    /* As on a GPU, each draw starts before the one ahead of it has ended. */
    const char *const *driver =
        GS_LIST("VK_DRIVER_FILES=" GS_TEST_LIB_DIR "/simulated_driver.json",
                "GPUSPAN_SIM_LOG=driver.log", "GPUSPAN_SIM_OVERLAP_TICKS=500");
    GS_RUN_OK(.argv = GS_LIST(GS_TEST_BIN_DIR "/frames", gs_test_format("%d", FRAMES), way),
              .env = gs_layer_enabled(gs_list_join(driver, options)));
    struct cost cost = {.trace = gs_trace_read(GS_TRACE_FILE)};
    char *line = gs_file_read("driver.log", NULL);
    for (struct frame_cost *frame = cost.frames; frame < cost.frames + FRAMES; frame++) {
        line = strstr(line, "batch ");
        assert_non_null(line);
        assert_int_equal(strtoul(line + strlen("batch "), &line, 10), GS_FRAME_DRAWS);
        frame->timestamps = strtoul(line, &line, 10);
        frame->resets_and_copies = strtoul(line, &line, 10);
        frame->resets_and_copies += strtoul(line, &line, 10);
    }
    assert_null(strstr(line, "batch "));
    return cost;
}

static struct frame_cost steady_cost(const struct cost *cost)
{
    struct frame_cost most = {0};
    for (size_t i = STEADY_FRAME; i < FRAMES; i++) {
        if (most.timestamps < cost->frames[i].timestamps)
            most.timestamps = cost->frames[i].timestamps;
        if (most.resets_and_copies < cost->frames[i].resets_and_copies)
            most.resets_and_copies = cost->frames[i].resets_and_copies;
    }
    return most;
}

static void a_frame_gets_few_resets_and_copies_at_any_detail(void **state)
{
    static const struct {
        const char *detail;
        unsigned most_timestamps;
    } levels[] = {
        {"draw", 2 * GS_FRAME_DRAWS + 2 * GS_FRAME_BUFFERS + 2},
        {"shader", GS_FRAME_RUNS * 11 / 10 + 4 * GS_FRAME_BUFFERS},
        {"pass", 2 * GS_FRAME_BUFFERS + 2},
        {"submit", 2},
    };
    print_message("| Detail | Recorded | Timestamps | Resets and copies |\n");
    for (size_t i = 0; i < GS_COUNT_OF(levels); i++) {
        for (const char *const *way = GS_LIST("in_order", "in_turn"); *way; way++) {
            struct cost cost =
                trace_frames(*way, GS_LIST(gs_test_format("GPUSPAN_DETAIL=%s", levels[i].detail)));
            struct frame_cost most = steady_cost(&cost);
            print_message("| %s | %s | %lu | %lu |\n", levels[i].detail, *way, most.timestamps,
                          most.resets_and_copies);
            gs_assert_trace_whole(cost.trace);
            assert_in_range(most.timestamps, 2, levels[i].most_timestamps);
            assert_in_range(most.resets_and_copies, 2, MOST_RESETS_AND_COPIES);
        }
    }
}

/* A line for each shader, in the order of their first calls. */
static const char *describe_totals(struct gs_trace trace)
{
    struct gs_events draws = gs_trace_select(trace, GS_ONLY(GPU_DRAW));
    struct {
        uint64_t hash, calls, self_ns;
    } totals[GS_FRAME_SHADERS] = {0};
    GS_ARRAY_FOR_EACH (draw, &draws) {
        size_t row = 0;
        while (totals[row].calls && totals[row].hash != draw->shader->hash)
            assert_true(++row < GS_FRAME_SHADERS);
        totals[row].hash = draw->shader->hash;
        totals[row].calls += gs_event_calls(draw);
        totals[row].self_ns += draw->work.self_ns;
    }
    const char *lines = "";
    for (size_t row = 0; row < GS_FRAME_SHADERS; row++) {
        assert_true(totals[row].self_ns > 0);
        lines = gs_test_format("%s%ju: %ju calls, %ju ns\n", lines, (uintmax_t)totals[row].hash,
                               (uintmax_t)totals[row].calls, (uintmax_t)totals[row].self_ns);
    }
    return lines;
}

static void runs_add_up_to_what_their_draws_do(void **state)
{
    struct gs_trace runs = trace_frames("in_order", GS_LIST("GPUSPAN_DETAIL=shader")).trace;
    assert_int_equal(GS_TRACE_COUNT(runs, GPU_DRAW), FRAMES * GS_FRAME_RUNS);
    assert_string_equal(describe_totals(runs),
                        describe_totals(trace_frames("in_order", NULL).trace));
}

/* An x for each frame that the driver ran timestamps in. */
static const char *describe_stamped(const struct cost *cost)
{
    char *marks = gs_test_alloc(FRAMES + 1);
    for (size_t i = 0; i < FRAMES; i++)
        marks[i] = cost->frames[i].timestamps || cost->frames[i].resets_and_copies ? 'x' : '.';
    return marks;
}

/* An x for each frame of which the trace has every draw. It has none of the others. */
static const char *describe_traced(struct gs_trace trace)
{
    uint64_t calls[FRAMES] = {0};
    gs_assert_trace_whole(trace);
    struct gs_events draws = gs_trace_select(trace, GS_ONLY(GPU_DRAW));
    GS_ARRAY_FOR_EACH (draw, &draws) {
        assert_in_range(draw->work.frame, 0, FRAMES - 1);
        calls[draw->work.frame] += gs_event_calls(draw);
    }
    char *marks = gs_test_alloc(FRAMES + 1);
    for (size_t i = 0; i < FRAMES; i++) {
        assert_true(calls[i] == 0 || calls[i] == GS_FRAME_DRAWS);
        marks[i] = calls[i] ? 'x' : '.';
    }
    return marks;
}

static void assert_frames(const char *way, const char *option, const char *traced,
                          const char *stamped)
{
    struct cost cost = trace_frames(way, GS_LIST("GPUSPAN_DETAIL=shader", option));
    assert_string_equal(describe_traced(cost.trace), traced);
    assert_string_equal(describe_stamped(&cost), stamped);
}

static void frames_outside_the_window_get_nothing(void **state)
{
    assert_frames("in_order", "GPUSPAN_EVERY=5", "x....x....x....x", "x....x....x....x");
    assert_frames("in_order", "GPUSPAN_FRAMES=6-8", "......xxx.......", "......xxx.......");
    assert_frames("in_order", "GPUSPAN_DELAY=3600", "................", "................");
    assert_frames("in_order", "GPUSPAN_TRIGGER=absent", "................", "................");
}

/* What it records in a timed frame might be submitted in that frame, and so gets timestamps too. */
static void a_program_that_records_ahead_loses_nothing(void **state)
{
    assert_frames("ahead", "GPUSPAN_EVERY=5", "x....x....x....x", "xx...xx...xx...x");
    assert_frames("ahead", "GPUSPAN_FRAMES=1-1", ".x..............", "xxx.............");
}

static void a_buffer_that_may_be_submitted_again_keeps_its_timestamps(void **state)
{
    assert_frames("reusable", "GPUSPAN_EVERY=5", "x....x....x....x", "xxxxxxxxxxxxxxxx");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_frame_gets_few_resets_and_copies_at_any_detail),
        GS_TEST(runs_add_up_to_what_their_draws_do),
        GS_TEST(frames_outside_the_window_get_nothing),
        GS_TEST(a_program_that_records_ahead_loses_nothing),
        GS_TEST(a_buffer_that_may_be_submitted_again_keeps_its_timestamps),
    };
    return GS_RUN_TESTS(tests);
}
