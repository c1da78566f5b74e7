/* Threads and processes that end inside a zone, and more of anything than there is room for. */
#include "tests/zones/outline.h"

#define CUT_SHORT "outer@0{ inner@0{ }(unfinished=true) }(unfinished=true)"

static void a_thread_s_exit_ends_its_zones(void **state)
{
    run_scenario("thread_exits", "t.json");
    assert_track(read_whole("t.json"), "worker", CUT_SHORT);
}

static void exit_ends_the_caller_s_zones_and_the_trace(void **state)
{
    run_scenario("thread_calls_exit", "t.json");
    const struct outline *outline = read_whole("t.json");
    assert_track(outline, "worker", CUT_SHORT);
    assert_track(outline, "main", "waiting@0{");
}

static void our_threads_end_after_the_program_s_last(void **state)
{
    run_scenario("main_exits_first", "t.json");
    const struct outline *outline = read_whole("t.json");
    assert_track(outline, "worker", CUT_SHORT);
    assert_track(outline, "main", "left@0{ }(unfinished=true)");
}

static void a_child_leaves_the_program_s_trace_alone(void **state)
{
    run_scenario("forks", "t.json");
    assert_track(read_whole("t.json"), "main", "across@0{ parent@0{ } }");
    assert_int_equal(gs_list_count(gs_file_glob("*")), 1);
}

static void a_child_of_a_traced_run_has_its_own_file(void **state)
{
    run_traced("forks", "t.json", NULL);
    assert_track(read_whole("t.json"), "main", "across@0{ parent@0{ } }");
    assert_int_equal(gs_list_count(gs_file_glob("*")), 2);
    assert_track(read_whole(gs_file_glob("t.*.json")[0]), "main", "child@0{ }");
}

static void spans_past_the_limits_are_counted(void **state)
{
    run_scenario("too_many_open", "t.pftrace");
    const struct outline *outline = read_outline("t.pftrace");
    assert_int_equal(gs_count_occurrences(track_text(outline, "main"), "deep@0{"), 254);
    assert_int_equal(outline->counts[GS_EVENT_END], 255);
    gs_assert_contains(track_text(outline, "main"), "} } after@0{ }");
    assert_int_equal(outline->counts[GS_EVENT_ASYNC_BEGIN], 256);
    assert_int_equal(outline->counts[GS_EVENT_ASYNC_END], 256);
    assert_int_equal(outline->losses[GS_LOSS_INVALID], (300 - 254) + 2 * (300 - 256));
}

static void max_size_counts_the_rest(void **state)
{
    FOR_EACH_FORMAT (path) {
        run_traced("many_zones", path, "GPUSPAN_MAX_SIZE=50000");
        const struct outline *outline = read_outline(path);
        size_t size;
        gs_file_read(path, &size);
        assert_in_range(size, 1, 50000);
        assert_int_equal(outline->status, GS_READ_COMPLETE);
        assert_int_equal(outline->counts[GS_EVENT_BEGIN] + outline->counts[GS_EVENT_END] +
                             outline->counts[GS_EVENT_SPAN] + outline->losses[GS_LOSS_MAX_SIZE],
                         5000 * 9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_thread_s_exit_ends_its_zones),
        GS_TEST(exit_ends_the_caller_s_zones_and_the_trace),
        GS_TEST(our_threads_end_after_the_program_s_last),
        GS_TEST(a_child_leaves_the_program_s_trace_alone),
        GS_TEST(a_child_of_a_traced_run_has_its_own_file),
        GS_TEST(spans_past_the_limits_are_counted),
        GS_TEST(max_size_counts_the_rest),
    };
    return GS_RUN_TESTS(tests);
}
