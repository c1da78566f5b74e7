/* A planted secret, and the boot id, are in nothing that gpuspan writes or prints. */
#include "tests/convert/samples.h"

#define SECRET "hunter2"
#define SECRET_FLAG "name=--hf-token=" SECRET
#define OLD_BOOT "0a1b2c3d-1111-2222-3333-444455556666"
#define GPUSPAN(...) GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, __VA_ARGS__))

static bool holds(const char *path, const char *text)
{
    size_t size;
    const char *bytes = gs_file_read(path, &size);
    return memmem(bytes, size, text, strlen(text)) != NULL;
}

static const char *command_line_of(const char *trace)
{
    return gs_json_string(GS_REPORT(trace), "processes.0.command_line");
}

static const char *this_boot(void)
{
    return gs_test_format("%.36s",
                          GS_RUN_OK(.argv = GS_LIST("cat", "/proc/sys/kernel/random/boot_id")).out);
}

static void a_process_stores_no_secret_and_no_boot_id(void **state)
{
    for (const char *const *path = GS_LIST("a.pftrace", "a.json"); *path; path++) {
        GS_RUN_OK(.argv = GS_LIST(ACTOR, "draw=1", SECRET_FLAG " and " SECRET, "device"),
                  .env = GS_LIST(gs_test_format("GPUSPAN_OUTPUT=%s", *path)));
        assert_false(holds(*path, SECRET));
        assert_false(holds(*path, this_boot()));
        assert_string_equal(command_line_of(*path), ACTOR " draw=1 name=--hf-token=*** device");
    }
}

static void a_title_is_masked_too(void **state)
{
    const char *line = "exec -a 'worker --token=" SECRET "' \"$0\" draw=1 raise=9";
    gs_assert_lacks(GS_RUN(.argv = RUN_ARGV("bash", "-c", line, ACTOR)).err, SECRET);
    assert_false(holds(DEFAULT_TRACE, SECRET));
}

static void the_user_chooses_what_is_stored(void **state)
{
    const char *twice = "\"$0\" draw=1 \"$1\"; \"$0\" draw=1 \"$1\"";
    GPUSPAN("run", "-o", "full", "--command-line", "full", "sh", "-c", twice, ACTOR, SECRET_FLAG);
    gs_assert_contains(command_line_of("full"), SECRET);
    GPUSPAN("run", "-o", "none", "--command-line", "none", ACTOR, "draw=1", SECRET_FLAG);
    assert_false(holds("none", "hf-token"));

    CONVERT("full", "-o", "masked");
    assert_false(holds("masked", SECRET));
    gs_assert_contains(command_line_of("masked"), "--hf-token=***");
    CONVERT("full", "--command-line", "full", "-o", "still_full");
    gs_assert_contains(command_line_of("still_full"), SECRET);
    CONVERT("full", "--command-line", "none", "-o", "emptied");
    assert_false(holds("emptied", "hf-token"));
}

static void assert_no_output_has_secret(const char *trace)
{
    for (const char *const *format = GS_LIST("text", "json", "csv", "html"); *format; format++) {
        const char *report = GPUSPAN("report", "--format", *format, trace).out;
        gs_assert_lacks(report, SECRET);
        gs_assert_lacks(report, OLD_BOOT);
        gs_assert_lacks(GPUSPAN("diff", "--format", *format, trace, trace).out, SECRET);
    }
    for (const char *const *path = GS_LIST("b.pftrace", "b.json", "b.utrace.csv", "b.utrace.json");
         *path; path++) {
        CONVERT(trace, "--force", "-o", *path);
        assert_false(holds(*path, SECRET));
        assert_false(holds(*path, OLD_BOOT));
    }
}

static void an_older_trace_is_masked_when_it_is_read(void **state)
{
    GPUSPAN("run", "-o", "a.json", "--command-line", "full", ACTOR, "draw=1", SECRET_FLAG);
    GS_RUN_OK(.argv =
                  GS_LIST("sed", "-i",
                          "s/,\"unmasked\":true//; s/\"boot\":\"[^\"]*/\"boot\":\"" OLD_BOOT "/",
                          "a.json"));
    assert_true(holds("a.json", SECRET) && holds("a.json", OLD_BOOT));
    assert_no_output_has_secret("a.json");
}

static void another_tools_process_name_is_masked(void **state)
{
    gs_file_write_text("a.json", "[{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{"
                                 "\"name\":\"train --api-key " SECRET "\"}},"
                                 "{\"ph\":\"X\",\"cat\":\"kernel\",\"pid\":1,\"tid\":7,\"ts\":1,"
                                 "\"dur\":2,\"name\":\"k\",\"args\":{\"device\":0,\"stream\":7}}]");
    assert_no_output_has_secret("a.json");
    gs_assert_contains(command_line_of("a.json"), "train --api-key ***");
}

static void an_older_trace_of_this_boot_shares_its_clock(void **state)
{
    GPUSPAN("run", "-o", "new", ACTOR, "draw=1");
    const char *host = gs_json_string(GS_REPORT("new"), "processes.0.host");
    gs_game_save((struct gs_game){1, 100, "game", host, this_boot(), MS, MS, .frames = 1}, "old");
    gs_assert_lacks(CONVERT("old", "new", "-o", "both").err, "clocks were aligned");
}

static void compare_masks_its_commands(void **state)
{
    const char *command = "API_KEY=" SECRET " '" ACTOR "' draw=1";
    for (const char *const *format = GS_LIST("text", "json", "markdown", "html"); *format;
         format++) {
        const char *out =
            GPUSPAN("compare", "-r1", "-w0", "--format", *format, command, command).out;
        gs_assert_contains(out, "API_KEY=");
        gs_assert_lacks(out, SECRET);
    }
    gs_assert_contains(
        GPUSPAN("compare", "-r1", "-w0", "--command-line=full", command, command).out, SECRET);
    gs_assert_lacks(GPUSPAN("compare", "-r1", "-w0", "--command-line=none", command, command).out,
                    "API_KEY");
}

static void messages_mask_the_command(void **state)
{
    const char *line = "API_KEY=" SECRET " false";
    const char *err = GS_RUN(.argv = GS_LIST(GS_GPUSPAN, "compare", line, line)).err;
    gs_assert_contains(err, "failed with status 1: API_KEY=*** false");
    gs_assert_lacks(err, SECRET);
    gs_assert_contains(GS_RUN(.argv = RUN_ARGV(line)).err, "can't run API_KEY=*** false");
}

static void warnings_name_the_process_that_has_no_end(void **state)
{
    gs_game_save((struct gs_game){1, 100, "script", "a", "1", MS, MS, .frames = 1}, "a");
    gs_game_save(
        (struct gs_game){2, 200, "worker", "a", "1", MS, MS, .frames = 1, .has_crashed = true},
        "b");
    CONVERT("a", "b", "-o", "both");
    const char *outputs[] = {
        GPUSPAN("report", "both").out,
        GPUSPAN("report", "--format", "html", "both").out,
        GPUSPAN("diff", "a", "both").out,
        GPUSPAN("run", "sh", "-c", "cp both gpuspan.pftrace.parts/1.pftrace").err,
    };
    for (size_t i = 0; i < GS_COUNT_OF(outputs); i++) {
        gs_assert_contains(outputs[i], "worker (pid 200)");
        gs_assert_lacks(outputs[i], "script (pid");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_process_stores_no_secret_and_no_boot_id),
        GS_TEST(a_title_is_masked_too),
        GS_TEST(the_user_chooses_what_is_stored),
        GS_TEST(an_older_trace_is_masked_when_it_is_read),
        GS_TEST(another_tools_process_name_is_masked),
        GS_TEST(an_older_trace_of_this_boot_shares_its_clock),
        GS_TEST(compare_masks_its_commands),
        GS_TEST(messages_mask_the_command),
        GS_TEST(warnings_name_the_process_that_has_no_end),
    };
    return GS_RUN_TESTS(tests);
}
