/* What a trace says of its window, and what falls inside it. */
#include "tests/zones/story.h"

static struct gs_result run(const char *scenario, const char *path, const char *const *flags)
{
    const char *const *argv =
        gs_list_join(GS_LIST(GS_GPUSPAN, "run", "--force", "-o", path), flags);
    return GS_RUN_OK(.argv = gs_list_join(argv, GS_LIST("--", GUEST, scenario)));
}

static const struct story *convert(const char *const *arguments, const char *path)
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
        play_traced("four_frames", path, cases[i][0]);
        const struct story *story = read_whole(path);
        assert_string_equal(story->window, cases[i][1]);
        assert_int_equal(story->every, strstr(cases[i][1], "every") ? 5 : 0);
    }
}

static void the_program_s_own_traces_state_theirs(void **state)
{
    play_traced("own_file", "main.json", "GPUSPAN_DURATION=600");
    assert_string_equal(read_whole("main.json")->window, "--duration 600s");
    assert_string_equal(read_whole("own.json")->window, "");
    GS_RUN_OK(.argv = GS_LIST(GUEST, "own_recorder"), .env = GS_LIST("GPUSPAN_TRIGGER=go"));
    assert_string_equal(read_whole("recorder.json")->window, "--history 300");
}

static void converting_keeps_the_window_and_trimming_narrows_it(void **state)
{
    run("four_frames", "whole", NULL);
    run("four_frames", "part", GS_LIST("--every", "2", "--frames", "1-3"));
    const struct story *story = convert(GS_LIST("whole", "part"), "joined.json");
    assert_string_equal(story->window, "--frames 1-3 --every 2");
    story = convert(GS_LIST("joined.json", "--frames", "3"), "t");
    assert_string_equal(story->window, "--frames 1-3 --every 2, then --frames 3");
    assert_int_equal(story->every, 2);
    assert_string_equal(convert(GS_LIST("whole", "--frames", "1-2"), "t")->window, "--frames 1-2");
    assert_string_equal(convert(GS_LIST("whole", "--to", "90"), "t")->window, "--to 90s");
    assert_string_equal(convert(GS_LIST("whole", "--from", "1ns", "--to", "90"), "t")->window,
                        "--from 1ns --to 90s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_option_that_limits_the_trace_is_stated),
        GS_TEST(the_program_s_own_traces_state_theirs),
        GS_TEST(converting_keeps_the_window_and_trimming_narrows_it),
    };
    return GS_RUN_TESTS(tests);
}
