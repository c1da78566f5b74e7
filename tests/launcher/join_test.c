/* Trees of processes, and the one trace that they give. */
#include <signal.h>
#include <stdlib.h>

#include "tests/launcher/launcher.h"
#include "tests/support/perfetto.h"

static const char *const both_formats[] = {"a.pftrace", "a.json", NULL};

static void processes_are_joined_as_perfetto_reads_them(void **state)
{
    for (const char *const *trace = both_formats; *trace; trace++) {
        GS_RUN_OK(.argv = RUN_ARGV("-o", *trace,
                                   SCRIPT("$0 name=sky draw=30000 & $0 name=water draw=20; wait;"
                                          "$0 device; $0 name=sky draw=5")));
        assert_whole_with_draws(*trace, 30025);
    }
    assert_files("a.json a.pftrace ");
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        both_formats,
        GS_LIST("select name, count(*), sum(dur) from slice where category = 'gpu.draw' "
                "group by name order by name",
                "select extract_arg(arg_set_id, 'debug.parts') is 4 or "
                "extract_arg(arg_set_id, 'args.parts') is 4 from slice where name = 'gpuspan.join'",
                "select count(*) from process where name = 'actor'"));
    for (int i = 0; i < 2; i++) {
        assert_string_equal(results[i].problems, "");
        assert_string_equal(results[i].answers[0], "sky|30005|30005000\nwater|20|20000");
        assert_string_equal(results[i].answers[1], "1");
        assert_string_equal(results[i].answers[2], "4");
    }
}

static void a_part_that_was_killed_or_cut_makes_the_whole_incomplete(void **state)
{
    for (const char *const *trace = both_formats; *trace; trace++) {
        GS_RUN_OK(.argv = RUN_ARGV("-o", *trace,
                                   SCRIPT("unset GPUSPAN_LAUNCHER;"
                                          "$0 untimed=4 draw=3 raise=9; truncate -s -9 *.parts/*;"
                                          "$0 untimed=1 draw=10")));
        assert_incomplete_with_draws(*trace, 12);
        assert_int_equal(gs_json_integer(GS_REPORT(*trace), "untimed"), 5);
        /* What looks like a cut may be damage, with events behind it. */
        assert_int_equal(gs_list_count(gs_file_glob(gs_test_format("%s.parts/*", *trace))), 2);
    }
    gs_json_parse(gs_file_read("a.json", NULL));
}

static void an_empty_part_makes_the_whole_incomplete(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV(SCRIPT("$0 draw=3; : >gpuspan.pftrace.parts/1.pftrace")));
    assert_incomplete_with_draws(DEFAULT_TRACE, 3);
}

static void parts_are_kept_if_together_they_are_over_the_size_limit(void **state)
{
    for (const char *const *trace = both_formats; *trace; trace++) {
        struct gs_result result =
            GS_RUN_OK(.argv = RUN_ARGV("-o", *trace, "--max-size", "30000",
                                       SCRIPT("for n in 10 3000 100 3000; do $0 draw=$n; done")));
        gs_assert_contains(result.err, "its 4 parts together are over --max-size");
        assert_false(gs_file_exists(*trace));
        yajl_val report = GS_REPORT(gs_test_format("%s.parts", *trace));
        assert_true(gs_json_bool(report, "complete"));
        assert_int_equal(gs_report_calls(report, "draw") + gs_json_integer(report, "dropped"),
                         6110);
    }
    GS_RUN_OK(.argv = RUN_ARGV("-o", "b", "--max-size", "30000", SCRIPT("$0 draw=9; $0 draw=8")));
    assert_whole_with_draws("b", 17);
    GS_RUN_OK(.argv = RUN_ARGV("-o", "c.gz", "--max-size", "30000", ACTOR, "draw=3000"));
    assert_files("a.json.parts a.pftrace.parts b c.gz ");
}

static void parts_are_kept_if_utrace_has_no_place_for_their_zones(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV("-o", "a.utrace.csv", ACTOR, "draw=2", "zone"));
    gs_assert_contains(result.err, "the folder a.utrace.csv.parts is kept");
    assert_whole_with_draws("a.utrace.csv", 2);
    assert_int_equal(gs_json_integer(GS_REPORT("a.utrace.csv.parts"), "zones"), 1);
}

static void a_run_that_only_compiled_keeps_its_trace(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV("-o", "a.json", ACTOR, "compile"));
    gs_assert_contains(gs_file_read("a.json", NULL), "cpu.compile");
}

static void parts_are_kept_if_one_is_unreadable(void **state)
{
    struct gs_result result =
        GS_RUN(.argv = RUN_ARGV("-o", "a.json",
                                SCRIPT("$0 draw=3; echo '[{]}' >a.json.parts/bad.json")));
    gs_assert_status(result, 0);
    gs_assert_contains(result.err, "bad.json");
    assert_files("a.json.parts ");
    assert_int_equal(gs_list_count(gs_file_glob("a.json.parts/*")), 2);
}

static void parts_are_kept_if_there_is_no_room_to_join_them(void **state)
{
    struct gs_result result =
        GS_RUN(.argv = GS_LIST("prlimit", "--fsize=60000", GS_GPUSPAN, "run",
                               SCRIPT("for n in 1 2 3 4 5 6; do $0 draw=400; done")));
    gs_assert_status(result, 0);
    gs_assert_contains(result.err, "over the file size limit");
    assert_files("gpuspan.pftrace.parts ");
    assert_int_equal(gs_list_count(gs_file_glob("*.parts/*")), 6);
    assert_whole_with_draws("gpuspan.pftrace.parts", 2400);
}

static void a_launcher_inside_a_launcher_adds_to_its_trace(void **state)
{
    GS_RUN_OK(.argv =
                  RUN_ARGV(SCRIPT("$0 draw=1; \"$1\" run sh -c '\"$0\" draw=2; \"$0\" draw=4' $0"),
                           GS_GPUSPAN));
    assert_whole_with_draws(DEFAULT_TRACE, 7);
}

static void a_game_that_starts_after_its_script_has_ended_is_waited_for(void **state)
{
    struct gs_process *run =
        GS_START(.argv = RUN_ARGV(SCRIPT("$0 await=load draw=2 await=quit draw=3 & exit 4")));
    gs_process_await_output(run, "to use the GPU");
    gs_file_write_text("load", "");
    gs_process_await_output(run, "waiting for actor (pid ");
    gs_file_write_text("quit", "");
    gs_assert_status(gs_process_wait(run), 4);
    assert_whole_with_draws(DEFAULT_TRACE, 5);
}

static void an_untraced_daemon_is_left_running(void **state)
{
    struct gs_result result = GS_RUN_OK(.argv = RUN_ARGV(SCRIPT("$0 draw=2; sleep 600 & echo $!")));
    pid_t daemon = (pid_t)strtol(result.out, NULL, 10);
    gs_assert_contains(result.err, gs_test_format("leaving sleep (pid %d) running", (int)daemon));
    assert_int_equal(kill(daemon, 0), 0);
    assert_whole_with_draws(DEFAULT_TRACE, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(processes_are_joined_as_perfetto_reads_them),
        GS_TEST(a_part_that_was_killed_or_cut_makes_the_whole_incomplete),
        GS_TEST(an_empty_part_makes_the_whole_incomplete),
        GS_TEST(parts_are_kept_if_together_they_are_over_the_size_limit),
        GS_TEST(parts_are_kept_if_utrace_has_no_place_for_their_zones),
        GS_TEST(a_run_that_only_compiled_keeps_its_trace),
        GS_TEST(parts_are_kept_if_one_is_unreadable),
        GS_TEST(parts_are_kept_if_there_is_no_room_to_join_them),
        GS_TEST(a_launcher_inside_a_launcher_adds_to_its_trace),
        GS_TEST(a_game_that_starts_after_its_script_has_ended_is_waited_for),
        GS_TEST(an_untraced_daemon_is_left_running),
    };
    return GS_RUN_TESTS(tests);
}
