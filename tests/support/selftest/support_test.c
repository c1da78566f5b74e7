/* Controls: each check that other tests rely on to stay silent must also be able to speak. */
#include <signal.h>

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/perfetto.h"

#define PROBE GS_TEST_BIN_DIR "/support_probe"

static void command_gets_its_input_and_variables(void **state)
{
    struct gs_result result =
        GS_RUN(.argv = GS_LIST("sh", "-c", "cat; echo \"$A,${HOME-none},$PWD\" >&2; exit 5"),
               .env = GS_LIST("A=1", "A=2 3", "HOME"), .directory = "/", .input = "text");
    gs_assert_status(result, 5);
    assert_string_equal(result.out, "text");
    assert_string_equal(result.err, "2 3,none,/\n");
}

static void command_can_be_signalled(void **state)
{
    struct gs_process *process = GS_START(.argv = GS_LIST("sh", "-c", "echo up; exec sleep 100"));
    assert_string_equal(gs_process_await_line(process), "up");
    assert_int_equal(kill(-gs_process_pid(process), SIGTERM), 0);
    assert_int_equal(gs_process_wait(process).signal, SIGTERM);
}

static void stack_is_the_one_asked_for(void **state)
{
    const char *out = GS_RUN_OK(.argv = GS_LIST(PROBE, "version")).out;
    gs_assert_contains(out, "llvmpipe");
    if (gs_test_stack() == GS_STACK_NEW)
        gs_assert_contains(out, "loader 1.4, driver 1.4");
}

static void validation_finds_mistakes(void **state)
{
    gs_assert_valid(GS_RUN_OK(.argv = GS_LIST(PROBE, "valid"), .validate = true));

    struct gs_result invalid = GS_RUN_OK(.argv = GS_LIST(PROBE, "invalid"), .validate = true);
    assert_int_equal(gs_validation_message_count(invalid), 1);
    gs_assert_contains(invalid.out, "VUID-vkCmdFillBuffer-dstOffset-00025");

    struct gs_result hazard = GS_RUN_OK(.argv = GS_LIST(PROBE, "hazard"), .validate = true);
    assert_int_equal(gs_validation_message_count(hazard), 1);
    gs_assert_contains(hazard.out, "SYNC-HAZARD-WRITE-AFTER-WRITE");
}

static void vkcube_runs_without_us(void **state)
{
    GS_RUN_OK(.argv = GS_LIST("vkcube", "--c", "3"), .display = true, .validate = true,
              .foreign = true);
}

#ifdef __SANITIZE_ADDRESS__
static void suppressions_do_not_hide_our_leaks(void **state)
{
    /* The report goes to a file, since on stderr it would fail this test. */
    const char *script =
        "cp \"$0\" leak.so; LD_PRELOAD=$LD_PRELOAD:./leak.so exec vkcube --c 1 2>report";
    struct gs_result result =
        GS_RUN(.argv = GS_LIST("sh", "-c", script, GS_TEST_LIB_DIR "/libsupport_leak.so"),
               .display = true, .foreign = true);
    assert_int_not_equal(result.status, 0);
    gs_assert_contains(gs_file_read("report", NULL), "selftest/leak.c");
}
#endif

#define SLICE "{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":1,"

static void perfetto_answers_for_each_trace(void **state)
{
    gs_file_write_text("good.json", "[" SLICE "\"dur\":2.5}]");
    gs_file_write_text("no-time.json", "[" SLICE "\"dur\":1},{\"ph\":\"X\",\"ts\":\"x\"}]");
    gs_file_write_text("garbage", "garbage");
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        GS_LIST("garbage", "no-time.json", "good.json"),
        GS_LIST("select name, ts, dur, null, -1, 0.5, 9007199254740993 from slice",
                "with recursive n(i) as (select 1 union all select i + 1 from n where i < 99999) "
                "select i, 'row' from n"));
    gs_assert_contains(results[0].problems, "Unknown trace type");
    gs_assert_contains(results[1].problems, "json_");
    assert_string_equal(results[2].problems, "");
    assert_string_equal(results[2].answers[0], "a|1000|2500|NULL|-1|0.5|9007199254740993");
    assert_int_equal(gs_count_occurrences(results[2].answers[1], "|row"), 99999);
}

/* The stand-in answers nothing, which the helper must not take for a clean import. */
static void perfetto_shell_on_path_is_preferred(void **state)
{
    gs_file_write_text("trace_processor_shell",
                       "#!/bin/sh\necho \"$@\" >arguments; cat >requests\n");
    GS_RUN_OK(.argv = GS_LIST("chmod", "+x", "trace_processor_shell"));
    gs_file_write_text("trace", "[]");
    const char *script = "PATH=$PWD:$PATH exec node \"$0\" none 'select 1' -- trace";
    struct gs_result result =
        GS_RUN(.argv =
                   GS_LIST("sh", "-c", script, GS_SOURCE_DIR "/tests/support/perfetto/query.js"));
    gs_assert_status(result, 1);
    assert_string_equal(gs_file_read("arguments", NULL), "--stdiod\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(command_gets_its_input_and_variables),
        GS_TEST(command_can_be_signalled),
        GS_TEST_BOTH_STACKS(stack_is_the_one_asked_for),
        GS_TEST_BOTH_STACKS(validation_finds_mistakes),
        GS_TEST_BOTH_STACKS(vkcube_runs_without_us),
#ifdef __SANITIZE_ADDRESS__
        GS_TEST(suppressions_do_not_hide_our_leaks),
#endif
        GS_TEST(perfetto_answers_for_each_trace),
        GS_TEST(perfetto_shell_on_path_is_preferred),
    };
    return GS_RUN_TESTS(tests);
}
