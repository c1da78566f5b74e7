/* What a trace says of its window, and what falls inside it. */
#include "tests/zones/outline.h"

static struct gs_result run(const char *scenario, const char *path, const char *const *flags)
{
    const char *const *argv =
        gs_list_join(GS_LIST(GS_GPUSPAN, "run", "--force", "-o", path), flags);
    return GS_RUN_OK(.argv = gs_list_join(argv, GS_LIST("--", GUEST, scenario)));
}

static const struct outline *convert(const char *const *arguments, const char *path)
{
    GS_RUN_OK(.argv =
                  gs_list_join(GS_LIST(GS_GPUSPAN, "convert", "--force", "-o", path), arguments));
    return read_whole(path);
}

static void each_option_that_limits_the_trace_is_stated(void **state)
{
    static const char *const cases[][2] = {
        {"GPUSPAN_DETAIL=pass", ""},
        {"GPUSPAN_EVERY=1", ""},
        {"GPUSPAN_EVERY=5", "--every 5"},
        {"GPUSPAN_FRAMES=2", "--frames 2"},
        {"GPUSPAN_FRAMES=2-", "--frames 2-"},
        {"GPUSPAN_FRAMES=0-19", "--frames 0-19"},
        {"GPUSPAN_DELAY=2min", "--delay 120s"},
        {"GPUSPAN_DELAY=1.05", "--delay 1.05s"},
        {"GPUSPAN_DURATION=0.25", "--duration 250ms"},
        {"GPUSPAN_DURATION=1001ns", "--duration 1.001us"},
        {"GPUSPAN_DURATION=0", "--duration 0s"},
        {"GPUSPAN_TRIGGER=folder/go", "--trigger go"},
        {"GPUSPAN_PROFILER_RANGE=1", "--profiler-range"},
        {"GPUSPAN_HISTORY=30", "--history 30"},
        {"GPUSPAN_HISTORY=10s", "--history 10s"},
        {"GPUSPAN_HITCH=50ms", "--hitch 50ms"},
    };
    for (size_t i = 0; i < GS_COUNT_OF(cases); i++) {
        const char *path = gs_test_format(i % 2 ? "%zu.json" : "%zu.pftrace", i);
        run_traced("four_frames", path, cases[i][0]);
        const struct outline *outline = read_whole(path);
        assert_string_equal(outline->window, cases[i][1]);
        assert_int_equal(outline->every, strstr(cases[i][1], "every") ? 5 : 0);
    }
}

static void the_program_s_own_traces_state_theirs(void **state)
{
    run_traced("own_file", "main.json", "GPUSPAN_DURATION=600");
    assert_string_equal(read_whole("main.json")->window, "--duration 600s");
    assert_string_equal(read_whole("own.json")->window, "");
    GS_RUN_OK(.argv = GS_LIST(GUEST, "own_recorder"), .env = GS_LIST("GPUSPAN_TRIGGER=go"));
    assert_string_equal(read_whole("recorder.json")->window, "--history 300");
}

static void converting_keeps_the_window_and_trimming_narrows_it(void **state)
{
    run("four_frames", "whole", NULL);
    run("four_frames", "part", GS_LIST("--every", "2", "--frames", "1-3"));
    const struct outline *outline = convert(GS_LIST("whole", "part"), "joined.json");
    assert_string_equal(outline->window, "--frames 1-3 --every 2");
    outline = convert(GS_LIST("joined.json", "--frames", "3"), "t");
    assert_string_equal(outline->window, "--frames 1-3 --every 2, then --frames 3");
    assert_int_equal(outline->every, 2);
    assert_string_equal(convert(GS_LIST("whole", "--frames", "1-2"), "t")->window, "--frames 1-2");
    assert_string_equal(convert(GS_LIST("whole", "--to", "90"), "t")->window, "--to 90s");
    assert_string_equal(convert(GS_LIST("whole", "--from", "1ns", "--to", "90"), "t")->window,
                        "--from 1ns --to 90s");
}

static void a_window_that_caught_nothing_says_so_and_why(void **state)
{
    static const char *const cases[][3] = {
        {"four_frames", "GPUSPAN_FRAMES=9-",
         "(--frames 9-) caught no work of zones_guest; it got only as far as frame 4"},
        {"thread_exits", "GPUSPAN_FRAMES=9-", "never presents"},
        {"four_frames", "GPUSPAN_DELAY=600", "the delay was not over"},
        {"four_frames", "GPUSPAN_DURATION=0", "from the start of the process"},
        {"four_frames", "GPUSPAN_PROFILER_RANGE=1", "never called cudaProfilerStart"},
        {"four_frames", "GPUSPAN_TRIGGER=go", "the file was never seen"},
        {"idle_trigger", "GPUSPAN_TRIGGER=go", "keep the file while the program works"},
        {"one_idle_trigger", "GPUSPAN_TRIGGER=go", "in 1 of the 3 times"},
    };
    for (size_t i = 0; i < GS_COUNT_OF(cases); i++) {
        const char *path = gs_test_format("%zu.json", i);
        const char *logged = run_traced(cases[i][0], path, cases[i][1]).err;
        gs_assert_contains(logged, cases[i][2]);
        assert_string_equal(logged, gs_test_format("gpuspan: %s", read_whole(path)->notices));
    }
}

static void a_window_that_caught_work_says_nothing(void **state)
{
    assert_string_equal(run_traced("four_frames", "a", "GPUSPAN_FRAMES=3").err, "");
    assert_string_equal(run_traced("trigger", "b", "GPUSPAN_TRIGGER=go").err, "");
    assert_string_equal(read_whole("a")->notices, "");
}

/* The collector looks only every 10 ms, and each scenario stops it from doing even that. */
static void the_trigger_acts_without_the_collector(void **state)
{
    for (const char *const *scenario = GS_LIST("watched_trigger", "watch_is_replaced"); *scenario;
         scenario++) {
        assert_string_equal(run_traced(*scenario, *scenario, "GPUSPAN_TRIGGER=new/deep/go").err,
                            "");
        assert_track(read_whole(*scenario), "main", "during@0{ } during@0{ }");
    }
}

static void a_trigger_that_no_watch_sees_is_found_by_looking(void **state)
{
    run_traced("linked_trigger", "t.json", "GPUSPAN_TRIGGER=go");
    assert_track(read_whole("t.json"), "main", "during@0{ }");
}

static void the_trigger_s_thread_ends_after_the_program_s_last(void **state)
{
    gs_file_write_text("go", "");
    run_traced("main_exits_first", "t.json", "GPUSPAN_TRIGGER=go");
    gs_assert_contains(track_text(read_whole("t.json"), "worker"), "outer");
}

static void what_begins_in_a_recorded_frame_is_whole_and_the_rest_is_no_loss(void **state)
{
    FOR_EACH_FORMAT (path) {
        run_traced("across_frames", path, "GPUSPAN_EVERY=3");
        const struct outline *outline = read_whole(path);
        assert_track(outline, "main",
                     "across@0{ } inner@3{ } across@3{ } wait[cpu.wait]@3 inner@6{ }");
        assert_track(outline, "job", "0>job@0 0.step 0< 3>job@3 3.step 3<");
        assert_track(outline, "own", "late@0 late@3");
        assert_track(outline, "process", "!tick@0 !tick@3 !tick@6");
        assert_track(outline, "count", "=0 =3 =6");
        assert_track(outline, "Frames", "frame@0 frame@3 frame@6");
    }
}

static void every_counts_from_the_first_frame_and_skips_the_gaps_of_frame_zones(void **state)
{
    run("four_frames", "t", GS_LIST("--every", "2", "--frames", "1-", "--frame-zone", "step"));
    const struct outline *outline = read_whole("t");
    assert_track(outline, "main", "step@1{ part@1{ } } step@3{ part@3{ } }");
    assert_track(outline, "Frames", "frame@1 frame@3");
}

static void the_profiler_s_range_counts_only_if_asked_for(void **state)
{
    run_traced("profiler_ranges", "a", "GPUSPAN_PROFILER_RANGE=1");
    assert_track(read_whole("a"), "main", "inside@0{ } inside@0{ }");
    run_traced("profiler_ranges", "b", NULL);
    assert_track(read_whole("b"), "main", "outside@0{ } inside@0{ } outside@0{ } inside@0{ }");
}

static void min_duration_counts_each_call_of_a_run(void **state)
{
    run_traced("short_run", "t", "GPUSPAN_MIN_DURATION=1us");
    assert_int_equal(read_outline("t")->losses[GS_LOSS_MIN_DURATION], 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_option_that_limits_the_trace_is_stated),
        GS_TEST(the_program_s_own_traces_state_theirs),
        GS_TEST(converting_keeps_the_window_and_trimming_narrows_it),
        GS_TEST(a_window_that_caught_nothing_says_so_and_why),
        GS_TEST(a_window_that_caught_work_says_nothing),
        GS_TEST(the_trigger_acts_without_the_collector),
        GS_TEST(a_trigger_that_no_watch_sees_is_found_by_looking),
        GS_TEST(the_trigger_s_thread_ends_after_the_program_s_last),
        GS_TEST(what_begins_in_a_recorded_frame_is_whole_and_the_rest_is_no_loss),
        GS_TEST(every_counts_from_the_first_frame_and_skips_the_gaps_of_frame_zones),
        GS_TEST(the_profiler_s_range_counts_only_if_asked_for),
        GS_TEST(min_duration_counts_each_call_of_a_run),
    };
    return GS_RUN_TESTS(tests);
}
