/* No trace is more public than the user has made it, or lands where nobody asked for one. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/convert/samples.h"

static void a_replaced_trace_keeps_its_mode(void **state)
{
    static const mode_t modes[] = {0600, 0666};
    for (size_t i = 0; i < 2 * GS_COUNT_OF(modes); i++) {
        gs_file_write_text("a", "old");
        assert_int_equal(chmod("a", modes[i / 2]), 0);
        struct gs_result result =
            GS_RUN_OK(.argv = RUN_ARGV("--force", "-o", "a",
                                       SCRIPT(i % 2 ? "$0 draw=2; stat -c %a a.parts"
                                                    : "$0 draw=1; $0 draw=1; stat -c %a a.parts")));
        assert_string_equal(result.out, "700\n");
        assert_whole_with_draws("a", 2);
        struct stat file;
        assert_int_equal(stat("a", &file), 0);
        assert_int_equal(file.st_mode & 0777, modes[i / 2]);
    }
}

/* The links keep a failing test from writing into /dev. */
static void nothing_is_written_beside_a_device_or_a_pipe(void **state)
{
    assert_int_equal(symlink("/dev/null", "null"), 0);
    assert_int_equal(symlink("/proc/self/fd/1", "stdout"), 0);
    assert_int_equal(mkfifo("pipe", 0666), 0);
    for (const char *const *path = GS_LIST("null", "pipe", "stdout"); *path; path++) {
        struct gs_result result = GS_RUN(.argv = GS_LIST(GS_GPUSPAN, "env", "-o", *path));
        gs_assert_status(result, 2);
        gs_assert_contains(result.err, "not a regular file");
        result = GS_RUN_OK(.argv = GS_LIST(ACTOR, "draw=1"),
                           .env = GS_LIST(gs_test_format("GPUSPAN_OUTPUT=%s", *path)));
        gs_assert_contains(result.err, "not a regular file; nothing is traced");
    }
    assert_files("null pipe stdout ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_replaced_trace_keeps_its_mode),
        GS_TEST(nothing_is_written_beside_a_device_or_a_pipe),
    };
    return GS_RUN_TESTS(tests);
}
