/* The trace's name, and that no file is lost unasked. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/launcher/launcher.h"

static void a_run_writes_one_file_and_its_summary_on_stderr(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV("--", SCRIPT("cat; cd /; $0 name=terrain draw=5")),
                  .input = "from stdin");
    assert_string_equal(result.out, "from stdin");
    gs_assert_contains(result.err, "terrain");
    gs_assert_contains(result.err, "wrote gpuspan.pftrace");
    gs_assert_lacks(result.err, "too large");
    assert_files("gpuspan.pftrace ");
    assert_whole_with_draws(DEFAULT_TRACE, 5);
}

static void the_suggested_command_reports_on_this_run(void **state)
{
    GS_RUN_OK(.argv = RUN_ARGV(ACTOR, "name=older", "draw=1"));
    const char *said =
        GS_RUN_OK(.argv = RUN_ARGV("-o", "-it's $new.csv", ACTOR, "name=newer", "draw=1")).err;
    gs_assert_contains(said, ".csv in Perfetto's format");
    gs_assert_contains(said, "gpuspan report");
    const char *script = gs_test_format("\"$0\" %s", strstr(said, " report ./"));
    gs_assert_contains(GS_RUN_OK(.argv = GS_LIST("sh", "-c", script, GS_GPUSPAN)).out, "newer");
}

static void launchers_at_once_get_different_default_names(void **state)
{
    gs_file_write_text(DEFAULT_TRACE, "mine");
    struct gs_process *runs[3];
    for (int i = 0; i < 3; i++)
        runs[i] = GS_START(.argv = RUN_ARGV(ACTOR, "draw=2", "await=go"));
    for (int i = 0; i < 3; i++)
        gs_process_await_output(runs[i], "ready");
    gs_file_write_text("go", "");
    for (int i = 0; i < 3; i++)
        gs_process_wait_ok(runs[i]);
    assert_files("go gpuspan.1.pftrace gpuspan.2.pftrace gpuspan.3.pftrace gpuspan.pftrace ");
    assert_string_equal(gs_file_read(DEFAULT_TRACE, NULL), "mine");
    assert_whole_with_draws("gpuspan.3.pftrace", 2);
}

static void patterns_are_filled_in_once(void **state)
{
    assert_int_equal(mkdir("50%h", 0777), 0);
    struct gs_process *run = GS_START(.argv = RUN_ARGV("-o", "%n.%r.%p.%%n.json", ACTOR, "draw=2"),
                                      .env = GS_LIST("RANK=4"), .directory = "50%h");
    gs_process_wait_ok(run);
    const char *path = gs_test_format("50%%h/actor.4.%d.%%n.json", (int)gs_process_pid(run));
    assert_true(gs_json_count(gs_json_parse(gs_file_read(path, NULL)), "") > 2);
    assert_whole_with_draws(path, 2);
}

static void an_existing_file_is_replaced_only_by_force_and_by_a_whole_trace(void **state)
{
    gs_file_write_text("a.json", "mine");
    assert_refused(GS_LIST("-o", "a.json"), NULL, "a.json exists");
    assert_refused(NULL, GS_LIST("GPUSPAN_OUTPUT=a.json"), "--force");
    gs_assert_contains(GS_RUN_OK(.argv = RUN_ARGV("--force", "-o", "a.json", ACTOR, "device")).err,
                       "a.json is unchanged");
    gs_assert_status(GS_RUN(.argv = RUN_ARGV("--force", "-o", "a.json", "./absent")), 127);
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV("--force", "-o", "a.json", SCRIPT("$0 draw=2; cat a.json")));
    assert_string_equal(result.out, "mine");
    assert_files("a.json ");
    assert_whole_with_draws("a.json", 2);
}

static void force_writes_through_a_link(void **state)
{
    gs_file_write_text("target", "mine");
    assert_int_equal(symlink("target", "link.json"), 0);
    GS_RUN_OK(.argv = RUN_ARGV("--force", "-o", "link.json", ACTOR, "draw=2"));
    assert_whole_with_draws("target", 2);
}

static void an_unusable_place_is_refused_at_once(void **state)
{
    assert_int_equal(mkdir("folder", 0555), 0);
    assert_int_equal(mkfifo("pipe", 0666), 0);
    assert_refused(GS_LIST("-o", "absent/a.json"), NULL, "no such folder");
    assert_refused(GS_LIST("--force", "-o", "folder"), NULL, "not a regular file");
    assert_refused(GS_LIST("--force", "-o", "pipe"), NULL, "not a regular file");
    assert_refused(GS_LIST("-o", gs_test_format("%0300d", 1)), NULL, "too long");
    if (access("folder", W_OK) != 0)
        assert_refused(GS_LIST("-o", "folder/a.json"), NULL, "permission denied");
    assert_files("folder pipe ");
}

static void a_name_that_is_taken_during_the_run_is_left_alone(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV("-o", "a.json", SCRIPT("$0 draw=2; printf mine >a.json")));
    gs_assert_contains(result.err, "kept in the folder a.json.parts");
    assert_string_equal(gs_file_read("a.json", NULL), "mine");
    assert_whole_with_draws("a.json.parts", 2);
}

static void a_killed_launcher_leaves_a_folder_that_is_a_trace(void **state)
{
    struct gs_process *run =
        GS_START(.argv =
                     RUN_ARGV("-o", "a.json", SCRIPT("$0 draw=2; $0 draw=3 to-disk await=never")));
    gs_process_await_output(run, "ready");
    kill(-gs_process_pid(run), SIGKILL);
    gs_process_wait(run);
    assert_refused(GS_LIST("-o", "a.json"), NULL, "a.json.parts belongs to a run");
    GS_RUN_OK(.argv = RUN_ARGV("--force", "-o", "a.json", ACTOR, "draw=1"));
    assert_whole_with_draws("a.json", 1);
    assert_incomplete_with_draws("a.json.parts", 5);
}

static void a_large_trace_comes_with_advice(void **state)
{
    const char *long_name = gs_test_format("name=%04000d", 0);
    struct gs_result result =
        GS_RUN_OK(.argv = RUN_ARGV("-o", "a.json", ACTOR, long_name, "draw=68000"));
    gs_assert_contains(result.err, "too large for Perfetto's UI");
    gs_assert_contains(result.err, "--frames");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_run_writes_one_file_and_its_summary_on_stderr),
        GS_TEST(the_suggested_command_reports_on_this_run),
        GS_TEST(launchers_at_once_get_different_default_names),
        GS_TEST(patterns_are_filled_in_once),
        GS_TEST(an_existing_file_is_replaced_only_by_force_and_by_a_whole_trace),
        GS_TEST(force_writes_through_a_link),
        GS_TEST(an_unusable_place_is_refused_at_once),
        GS_TEST(a_name_that_is_taken_during_the_run_is_left_alone),
        GS_TEST(a_killed_launcher_leaves_a_folder_that_is_a_trace),
        GS_TEST(a_large_trace_comes_with_advice),
    };
    return GS_RUN_TESTS(tests);
}
