/* Child processes, stop signals, and the files that the command gives its children. */
#include "base/os/child.h"

#include <signal.h>
#include <stdlib.h>

#include "base/os/filesystem.h"
#include "tests/support/command.h"

#define SHELL(line) GS_LIST("sh", "-c", line)

static const char *contents_of(FILE *stream)
{
    char text[256] = "";
    rewind(stream);
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    fclose(stream);
    return gs_test_format("%s", text);
}

static struct gs_child_exit run(const char *const *argv)
{
    return gs_child_run(&(struct gs_child_plan){.argv = argv});
}

static void an_exit_reads_as_a_shell_gives_it(void **state)
{
    assert_int_equal(run(SHELL("exit 42")).status, 42);
    struct gs_child_exit killed = run(SHELL("kill -9 $$"));
    assert_int_equal(killed.signal, SIGKILL);
    assert_int_equal(killed.status, 128 + SIGKILL);
    struct gs_child_exit missing = run(GS_LIST("./absent"));
    assert_int_equal(missing.start_error, ENOENT);
    assert_int_equal(missing.status, 127);
    assert_int_equal(run(GS_LIST("/")).status, 126);
}

static void variables_change_only_in_the_child(void **state)
{
    assert_true(gs_set_variable("OLD", "old"));
    FILE *out = gs_stream_create_in_memory(0);
    gs_child_run(&(struct gs_child_plan){.argv = SHELL("echo ${OLD-unset} $NEW"),
                                         .variables = GS_LIST("OLD", "NEW=a=b"),
                                         .streams[1] = out});
    assert_string_equal(contents_of(out), "unset a=b\n");
    assert_string_equal(getenv("OLD"), "old");
    assert_null(getenv("NEW"));
}

static void two_streams_can_swap_their_descriptors(void **state)
{
    FILE *first = gs_stream_create_temporary();
    FILE *second = gs_stream_create_temporary();
    assert_true(fileno(first) < GS_CHILD_STREAMS && fileno(second) < GS_CHILD_STREAMS);
    const char *line = gs_test_format("echo 1 >&%d; echo 2 >&%d", fileno(second), fileno(first));
    struct gs_child_plan plan = {.argv = SHELL(line)};
    plan.streams[fileno(second)] = first;
    plan.streams[fileno(first)] = second;
    gs_child_run(&plan);
    assert_string_equal(contents_of(first), "1\n");
    assert_string_equal(contents_of(second), "2\n");
}

static void a_stream_of_fixed_size_does_not_grow(void **state)
{
    FILE *out = gs_stream_create_in_memory(4);
    gs_child_run(&(struct gs_child_plan){.argv = SHELL("printf ab; printf cd; printf ef"),
                                         .streams = {NULL, out, gs_null_stream()}});
    assert_string_equal(contents_of(out), "abcd");
}

static bool succeed_if_given(const void *context)
{
    return context;
}

static void a_preparation_can_cancel_the_start_or_be_all_there_is(void **state)
{
    struct gs_child_plan plan = {.argv = SHELL("touch ran"), .prepare = succeed_if_given};
    assert_int_equal(gs_child_run(&plan).start_error, ECANCELED);
    assert_false(gs_path_exists("ran"));
    plan = (struct gs_child_plan){.prepare = succeed_if_given, .context = &plan};
    assert_int_equal(gs_child_run(&plan).status, 0);
}

static void a_timeout_kills_the_whole_session(void **state)
{
    FILE *out = gs_stream_create_in_memory(0);
    gs_adopt_orphans(true);
    struct gs_child_exit outcome =
        gs_child_run(&(struct gs_child_plan){.argv = SHELL("sleep 60 & echo $!; wait"),
                                             .streams[1] = out,
                                             .on_stop = GS_ON_STOP_KILL,
                                             .timeout_ns = GS_NS_PER_S});
    gs_adopt_orphans(false);
    assert_true(outcome.timed_out);
    assert_int_equal(outcome.signal, SIGKILL);
    uint32_t sleeper = (uint32_t)strtoul(contents_of(out), NULL, 10);
    assert_true(sleeper > 0 && !gs_process_exists(sleeper));
}

static struct gs_child_exit run_until_stopped(const char *line, enum gs_stop_policy on_stop)
{
    gs_signals_hold(GS_HOLD_STOPS);
    struct gs_child_exit outcome =
        gs_child_run(&(struct gs_child_plan){.argv = SHELL(line), .on_stop = on_stop});
    assert_true(gs_stop_signal_has_come());
    gs_stop_signals_forget();
    assert_false(gs_stop_signal_has_come());
    gs_signals_release();
    return outcome;
}

static void a_stop_signal_follows_the_policy(void **state)
{
    const char *obeys = "kill $PPID; exec sleep 60";
    const char *resists = "trap 'kill $PPID' TERM; kill $PPID; while :; do sleep 1 & wait; done";
    assert_int_equal(run_until_stopped(obeys, GS_ON_STOP_FORWARD).signal, SIGTERM);
    assert_int_equal(run_until_stopped(obeys, GS_ON_STOP_FORWARD_THEN_KILL).signal, SIGTERM);
    assert_int_equal(run_until_stopped(resists, GS_ON_STOP_FORWARD_THEN_KILL).signal, SIGKILL);
    assert_int_equal(run_until_stopped(obeys, GS_ON_STOP_KILL).signal, SIGKILL);
}

static void a_channel_carries_answers_until_the_child_ends(void **state)
{
    struct gs_child child;
    const struct gs_child_plan plan = {.argv = SHELL("exec dd bs=8 count=1 status=none >&0"),
                                       .has_channel = true};
    assert_true(gs_child_start(&child, &plan));
    uint64_t answer;
    assert_true(gs_child_ask(&child, 7, &answer));
    assert_int_equal(answer, 7);
    assert_false(gs_child_ask(&child, 8, &answer));
    assert_int_equal(gs_child_wait(&child).status, 0);
}

static void descendants_are_found_by_their_open_files_and_ended(void **state)
{
    assert_true(gs_folder_create("parts"));
    gs_adopt_orphans(true);
    run(SHELL("sleep 60 & exec 3>parts/a; sleep 60 &"));
    gs_assert_contains(gs_descendants_describe(NULL), ") and 1 more");
    gs_assert_lacks(gs_descendants_describe("parts"), "more");
    gs_descendants_end(0);
    gs_adopt_orphans(false);
    assert_null(gs_descendants_describe(NULL));
}

static void a_file_is_in_use_while_its_writer_has_it_open(void **state)
{
    char folder[GS_PATH_SIZE];
    assert_true(gs_folder_create_unique(".", "scratch", folder) && folder[0] == '/');
    const char *path = gs_test_format("%s/a", folder);
    struct gs_file file;
    assert_int_equal(gs_file_create(&file, path), 0);
    assert_true(gs_file_is_in_use(path));
    gs_file_close(&file);
    assert_false(gs_file_is_in_use(path));
    gs_folder_remove_tree(folder);
    assert_false(gs_path_exists(folder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(an_exit_reads_as_a_shell_gives_it),
        GS_TEST(variables_change_only_in_the_child),
        GS_TEST(two_streams_can_swap_their_descriptors),
        GS_TEST(a_stream_of_fixed_size_does_not_grow),
        GS_TEST(a_preparation_can_cancel_the_start_or_be_all_there_is),
        GS_TEST(a_timeout_kills_the_whole_session),
        GS_TEST(a_stop_signal_follows_the_policy),
        GS_TEST(a_channel_carries_answers_until_the_child_ends),
        GS_TEST(descendants_are_found_by_their_open_files_and_ended),
        GS_TEST(a_file_is_in_use_while_its_writer_has_it_open),
    };
    return GS_RUN_TESTS(tests);
}
