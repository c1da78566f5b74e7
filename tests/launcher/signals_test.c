/* Exit statuses, signals, and the trace of an interrupted run. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/launcher/launcher.h"

static struct gs_process *start_until_ready(const char *const *argv)
{
    struct gs_process *run = GS_START(.argv = argv);
    gs_process_await_output(run, "ready");
    return run;
}

static void assert_interrupted_whole(struct gs_result result, const char *trace, int64_t draws)
{
    gs_assert_contains(result.err, "shader");
    assert_files(gs_test_format("%s ", trace));
    assert_whole_with_draws(trace, draws);
}

static void the_exit_status_is_the_command_s(void **state)
{
    gs_assert_status(GS_RUN(.argv = RUN_ARGV(ACTOR, "draw=1", "exit=42")), 42);
    assert_whole_with_draws(DEFAULT_TRACE, 1);
}

static void a_command_that_cannot_run_gives_126_or_127(void **state)
{
    gs_file_write_text("data", "");
    gs_assert_status(GS_RUN(.argv = RUN_ARGV("./data")), 126);
    struct gs_result result = GS_RUN(.argv = RUN_ARGV("no-such-program"));
    gs_assert_status(result, 127);
    assert_string_equal(result.err, "gpuspan: can't run no-such-program: command not found\n");
    assert_files("data ");
}

static void a_killed_command_kills_the_launcher_and_is_named(void **state)
{
    struct gs_result result = GS_RUN(.argv = RUN_ARGV(ACTOR, "draw=3", "raise=9"));
    assert_int_equal(result.signal, SIGKILL);
    gs_assert_contains(result.err, "actor (pid ");
    assert_ended_abruptly_with_draws(DEFAULT_TRACE, 3);
}

static void the_command_inherits_signals_and_files_as_without_us(void **state)
{
    const char *const *setup =
        GS_LIST("env", "--ignore-signal=HUP,CHLD,PIPE", "--block-signal=USR1");
    const char *const *const probes[] = {
        GS_LIST("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"),
        GS_LIST("ls", "/proc/self/fd"),
    };
    for (int i = 0; i < 2; i++) {
        const char *const *traced = gs_list_join(RUN_ARGV("--"), probes[i]);
        assert_string_equal(GS_RUN_OK(.argv = gs_list_join(setup, traced)).out,
                            GS_RUN_OK(.argv = gs_list_join(setup, probes[i])).out);
    }
}

static void a_signal_arrives_once_whoever_it_was_sent_to(void **state)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGUSR1};
    for (int i = 0; i < 6; i++) {
        int number = numbers[i / 2];
        struct gs_process *run =
            start_until_ready(RUN_ARGV("--force", "-o", "a.json", ACTOR, "draw=1",
                                       gs_test_format("count-signals=%d", number), "draw=2"));
        kill(i % 2 ? -gs_process_pid(run) : gs_process_pid(run), number);
        struct gs_result result = gs_process_wait_ok(run);
        assert_string_equal(result.out, "ready\nsignals: 1\n");
        gs_assert_lacks(result.err, "interrupted");
        assert_whole_with_draws("a.json", 3);
    }
}

static void close_terminal(void *terminal)
{
    close(*(int *)terminal);
}

/* Runs the actor on a terminal of its own, and types Ctrl-C there. */
static struct gs_result type_ctrl_c(const char *last_step)
{
    int *terminal = gs_test_alloc(sizeof *terminal);
    *terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(*terminal >= 0 && unlockpt(*terminal) == 0);
    gs_test_defer(close_terminal, terminal);
    const char *script = "setsid --ctty \"$@\" <\"$0\"; echo \"status $?\"";
    struct gs_process *run = start_until_ready(GS_LIST(
        "sh", "-c", script, ptsname(*terminal), GS_GPUSPAN, "run", ACTOR, "draw=4", last_step));
    assert_int_equal(write(*terminal, "\003", 1), 1);
    return gs_process_wait_ok(run);
}

static void ctrl_c_at_a_terminal_arrives_once(void **state)
{
    assert_string_equal(type_ctrl_c("count-signals=2").out, "ready\nsignals: 1\nstatus 0\n");
}

static void ctrl_c_at_a_terminal_leaves_a_whole_trace(void **state)
{
    struct gs_result result = type_ctrl_c("await=never");
    gs_assert_contains(result.out, "status 130");
    gs_assert_contains(result.err, "ended by a signal");
    assert_interrupted_whole(result, DEFAULT_TRACE, 4);
}

static void a_signal_to_the_launcher_reaches_the_child_of_a_shell(void **state)
{
    struct gs_process *run = start_until_ready(
        RUN_ARGV("-o", "a.json", SCRIPT("$0 draw=1; $0 draw=2 await=never; echo unreached")));
    kill(gs_process_pid(run), SIGTERM);
    struct gs_result result = gs_process_wait(run);
    assert_int_equal(result.signal, SIGTERM);
    gs_assert_lacks(result.err, "leaving");
    assert_interrupted_whole(result, "a.json", 3);
    gs_json_parse(gs_file_read("a.json", NULL));
}

static void an_interruption_does_not_hide_an_earlier_crash(void **state)
{
    struct gs_process *run =
        start_until_ready(RUN_ARGV(SCRIPT("$0 draw=1 raise=9; sleep 1; $0 draw=2 await=never")));
    kill(-gs_process_pid(run), SIGINT);
    assert_int_equal(gs_process_wait(run).signal, SIGINT);
    assert_whole_with_draws(DEFAULT_TRACE, 3);
    const char *report = GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report")).out;
    assert_int_equal(gs_count_occurrences(report, "ended by a signal"), 2);
}

static void an_interruption_does_not_hide_a_crash_on_the_way_out(void **state)
{
    struct gs_process *run =
        start_until_ready(RUN_ARGV(ACTOR, "draw=2", "count-signals=2", "raise=9"));
    kill(-gs_process_pid(run), SIGINT);
    assert_int_equal(gs_process_wait(run).signal, SIGKILL);
    assert_ended_abruptly_with_draws(DEFAULT_TRACE, 2);
}

/* A shell starts a background job with SIGINT ignored. */
static void the_wait_for_a_descendant_that_will_not_end_can_be_interrupted(void **state)
{
    struct gs_process *run = start_until_ready(RUN_ARGV(SCRIPT("$0 draw=2 await=never &")));
    gs_process_await_output(run, "waiting for actor");
    kill(-gs_process_pid(run), SIGINT);
    struct gs_result result = gs_process_wait_ok(run);
    gs_assert_contains(result.err, "leaving actor");
    gs_assert_contains(result.err, "interrupted");
    assert_interrupted_whole(result, DEFAULT_TRACE, 2);
}

static void the_wait_for_an_untraced_descendant_can_be_interrupted(void **state)
{
    struct gs_process *run = GS_START(.argv = RUN_ARGV(SCRIPT("sleep 600 &")));
    gs_process_await_output(run, "for sleep (pid ");
    kill(gs_process_pid(run), SIGINT);
    gs_assert_lacks(gs_process_wait_ok(run).err, "leaving");
    assert_files("");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(the_exit_status_is_the_command_s),
        GS_TEST(a_command_that_cannot_run_gives_126_or_127),
        GS_TEST(a_killed_command_kills_the_launcher_and_is_named),
        GS_TEST(the_command_inherits_signals_and_files_as_without_us),
        GS_TEST(a_signal_arrives_once_whoever_it_was_sent_to),
        GS_TEST(ctrl_c_at_a_terminal_arrives_once),
        GS_TEST(ctrl_c_at_a_terminal_leaves_a_whole_trace),
        GS_TEST(a_signal_to_the_launcher_reaches_the_child_of_a_shell),
        GS_TEST(an_interruption_does_not_hide_an_earlier_crash),
        GS_TEST(an_interruption_does_not_hide_a_crash_on_the_way_out),
        GS_TEST(the_wait_for_a_descendant_that_will_not_end_can_be_interrupted),
        GS_TEST(the_wait_for_an_untraced_descendant_can_be_interrupted),
    };
    return GS_RUN_TESTS(tests);
}
