/* A stranger's first tries. */

#include "base/array.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

#define GPUSPAN(...) GS_RUN(.argv = GS_LIST(GS_GPUSPAN, __VA_ARGS__))

struct mistake {
    const char *line; /* for the shell, after "gpuspan " */
    const char *message;
};

static void assert_fail(const struct mistake *mistakes, size_t count, int status)
{
    gs_file_write_text("empty", "");
    GS_RUN_OK(.argv = GS_LIST("cp", GS_SOURCE_DIR "/tests/reader/format-1/trace.pftrace", "trace"));
    for (size_t i = 0; i < count; i++) {
        const char *script = gs_test_format("exec \"$0\" %s", mistakes[i].line);
        struct gs_result result = GS_RUN(.argv = GS_LIST("sh", "-c", script, GS_GPUSPAN));
        gs_assert_contains(result.err, mistakes[i].message);
        gs_assert_status(result, status);
        assert_string_equal(result.out, "");
    }
    assert_int_equal(gs_list_count(gs_file_glob("*")), 2);
}

static void help_and_version_go_to_stdout(void **state)
{
    const char *help = GPUSPAN("run", "--help").out;
    gs_assert_contains(help, "Usage: gpuspan run");
    assert_string_equal(GPUSPAN("help", "run").out, help);
    assert_string_equal(GPUSPAN("run", "-h", "--nonsense").out, help);
    assert_string_equal(GPUSPAN("--version").out, "gpuspan " GPUSPAN_VERSION "\n");
}

static void a_typo_gets_a_guess_if_one_is_close(void **state)
{
    static const struct mistake mistakes[] = {
        {"reprot", "unknown command 'reprot': did you mean 'gpuspan report'?"},
        {"conv", "did you mean 'gpuspan convert'?"},
        {"version", "did you mean 'gpuspan --version'?"},
        {"--verison", "unknown option '--verison': did you mean 'gpuspan --version'?"},
        {"vkcube", "unknown command 'vkcube'\nTo trace a program: gpuspan run -- PROGRAM"},
        {"-o x run true", "unknown option '-o': a command comes first"},
        {"run --ouput=x true", "unknown option '--ouput=x': did you mean --output?"},
        {"run --durration 1 true", "did you mean --duration?"},
        {"report --frame 3", "did you mean --frames?"},
        {"report --json", "unknown option '--json': did you mean --format json?"},
        {"report --colour", "unknown option '--colour'\nSee 'gpuspan report --help'."},
    };
    assert_fail(mistakes, GS_COUNT_OF(mistakes), 2);
}

static void a_slip_is_not_taken_for_something_else(void **state)
{
    static const struct mistake mistakes[] = {
        {"run -output true", "unknown option '-output': did you mean --output?"},
        {"run -o -- true", "-o needs a value"},
        {"convert trace -o --force", "-o needs a value"},
        {"run --isolate 0 -- true", "as in --isolate=0"},
        {"compare --keep '' true true", "--keep needs a value"},
        {"compare true ''", "an argument is empty"},
        {"run -- ''", "an argument is empty"},
        {"compare ./trace ./trace", "for traces that you have: gpuspan diff"},
        {"env -o a.json.gz", "a traced process can't write gzip"},
    };
    assert_fail(mistakes, GS_COUNT_OF(mistakes), 2);
}

static void what_only_looks_like_a_slip_is_taken(void **state)
{
    gs_assert_contains(GPUSPAN("env", "-oout.json").out, "/out.json'");
    gs_assert_contains(GPUSPAN("env", "--frame-zone=--api").out, "GPUSPAN_FRAME_ZONE='--api'");
    assert_string_equal(GPUSPAN("run", "printf", "<%s>", "", "-output").out, "<><-output>");
}

static void a_command_that_is_not_found_gets_a_hint(void **state)
{
    static const struct mistake mistakes[] = {
        {"run -- A=/b true", "env NAME=VALUE PROGRAM"},
        {"run -- './game --level=1'", "give the arguments outside the quotes"},
        {"run -- empty", "write ./empty"},
    };
    assert_fail(mistakes, GS_COUNT_OF(mistakes), 127);
}

static void a_result_that_is_not_written_fails_with_the_cause(void **state)
{
    static const struct mistake mistakes[] = {
        {"--help >/dev/full", "standard output: No space left on device"},
        {"report trace >&-", "standard output: Bad file descriptor"},
        {"report --format csv trace >/dev/full", "standard output: No space left on device"},
        {"diff --format csv trace trace >/dev/full", "standard output: No space left on device"},
    };
    assert_fail(mistakes, GS_COUNT_OF(mistakes), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(help_and_version_go_to_stdout),
        GS_TEST(a_typo_gets_a_guess_if_one_is_close),
        GS_TEST(a_slip_is_not_taken_for_something_else),
        GS_TEST(what_only_looks_like_a_slip_is_taken),
        GS_TEST(a_command_that_is_not_found_gets_a_hint),
        GS_TEST(a_result_that_is_not_written_fails_with_the_cause),
    };
    return GS_RUN_TESTS(tests);
}
