/* gpuspan renderdoc, with the real RenderDoc on lavapipe. */
#include <signal.h>
#include <string.h>

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

#define LOAD GS_TEST_BIN_DIR "/renderdoc_load"
#define RENDERDOC(...) .argv = GS_LIST(GS_GPUSPAN, "renderdoc", "--replays", "1", __VA_ARGS__)
#define TRACE(...) GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "run", "-o", __VA_ARGS__))

static size_t count_rows(yajl_val result, const char *command)
{
    size_t count = 0;
    for (size_t i = 0; i < gs_json_count(result, "rows"); i++)
        count += strcmp(gs_json_string(gs_json_item(result, "rows", i), "command"), command) == 0;
    return count;
}

/* Each hash must also be in the trace's own report. */
static yajl_val assert_all_matched(const char *json, const char *trace, size_t count)
{
    const char *report =
        GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report", "--format", "json", trace)).out;
    yajl_val result = gs_json_parse(json);
    assert_int_equal(gs_json_integer(result, "matched"), count);
    assert_int_equal(gs_json_integer(result, "unmatched"), 0);
    assert_int_equal(gs_json_count(result, "rows"), count);
    int64_t last_event = 0;
    for (size_t i = 0; i < count; i++) {
        yajl_val row = gs_json_item(result, "rows", i);
        gs_assert_contains(report, gs_test_format("\"hash\": \"%s\"", gs_json_string(row, "hash")));
        assert_true(gs_json_integer(row, "event_id") > last_event);
        last_event = gs_json_integer(row, "event_id");
        assert_true(gs_json_integer(row, "renderdoc_ns") >= 0);
        assert_true(gs_json_integer(row, "gpuspan_ns") >= 0);
    }
    return result;
}

static int64_t sum_for_hash(yajl_val result, const char *hash, const char *key)
{
    int64_t sum = 0;
    for (size_t i = 0; i < gs_json_count(result, "rows"); i++) {
        yajl_val row = gs_json_item(result, "rows", i);
        const char *own = YAJL_GET_STRING(gs_json_get(row, "hash"));
        if (own && strcmp(own, hash) == 0)
            sum += gs_json_integer(row, key);
    }
    return sum;
}

/* The capture has every call, and neither view counts a first call's compilation. */
static void assert_times_are_the_traces(yajl_val result, const char *trace)
{
    yajl_val report = gs_json_parse(
        GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report", "--format", "json", trace)).out);
    for (size_t i = 0; i < gs_json_count(result, "rows"); i++) {
        const char *hash = gs_json_string(gs_json_item(result, "rows", i), "hash");
        assert_int_equal(sum_for_hash(result, hash, "gpuspan_ns"),
                         sum_for_hash(report, hash, "total_ns"));
    }
}

static void assert_refused(struct gs_result result, const char *message)
{
    gs_assert_status(result, 2);
    gs_assert_contains(result.err, message);
    assert_string_equal(result.out, "");
}

static void matches_the_frame_of_vkcube(void **state)
{
    struct gs_result run = GS_RUN_OK(RENDERDOC("--format", "json", "--", "vkcube", "--c", "10"),
                                     .display = true, .foreign = true);
    yajl_val result = assert_all_matched(run.out, "gpuspan-renderdoc.pftrace", 1);
    assert_int_equal(gs_json_integer(result, "frame"), 5);
    gs_assert_contains(gs_json_string(result, "warnings.0"), "per-draw times mean little");
    gs_assert_contains(run.err, "kept the capture as gpuspan-renderdoc.rdc");

    TRACE("other.pftrace", "--", LOAD, "frames");
    assert_refused(GS_RUN(RENDERDOC("gpuspan-renderdoc.rdc", "other.pftrace")),
                   "is a capture of another program, or of another build of it");
}

/* RenderDoc hides VK_EXT_multi_draw, so zink draws with other commands in the captured run. */
static void matches_glmark2_on_zink(void **state)
{
    struct gs_result run = GS_RUN_OK(
        RENDERDOC("--format", "json", "--", "glmark2", "-s", "64x48", "-b", "terrain:nframes=3"),
        .env = GS_LIST("LIBGL_ALWAYS_SOFTWARE=1", "MESA_LOADER_DRIVER_OVERRIDE=zink"),
        .display = true, .foreign = true);
    yajl_val result = gs_json_parse(run.out);
    assert_int_equal(count_rows(result, "vkCmdDraw"), 8);
    assert_int_equal(gs_json_integer(result, "unmatched"), 0);
}

static void matches_a_headless_program_in_every_format(void **state)
{
    gs_file_write_text("gpuspan-renderdoc.rdc", "mine");
    const char *capture = "gpuspan-renderdoc.1.rdc";
    const char *trace = "gpuspan-renderdoc.1.pftrace";
    struct gs_result run = GS_RUN_OK(RENDERDOC("--format", "json", "--", LOAD, "light"));
    assert_string_equal(gs_file_read("gpuspan-renderdoc.rdc", NULL), "mine");
    yajl_val result = assert_all_matched(run.out, trace, 8);
    assert_times_are_the_traces(result, trace);
    assert_true(YAJL_IS_NULL(gs_json_get(result, "frame")));
    assert_int_equal(gs_json_count(result, "shaders"), 4);
    assert_int_equal(gs_json_integer(result, "shaders.0.calls"), 2);
    assert_string_equal(gs_json_string(result, "rows.0.name"), "=1+1,\"\x1b[2J\nend");

    const char *text = GS_RUN_OK(RENDERDOC("--top", "5", capture, trace)).out;
    gs_assert_contains(text, "=1+1,\"\\x1b[2J\\nend");
    gs_assert_contains(text, "... and 3 more");
    gs_assert_contains(text, "8 actions matched, 0 unmatched.\nRank correlation: ");
    gs_assert_lacks(text, "\x1b");

    const char *csv = GS_RUN_OK(RENDERDOC(trace, capture, "--format", "csv")).out;
    assert_int_equal(gs_count_occurrences(csv, ",true,"), 8);
    gs_assert_contains(csv,
                       gs_test_format("\n%d,dispatch,vkCmdDispatch,\"'=1+1,\"\"\\x1b[2J\nend\",%s,",
                                      (int)gs_json_integer(result, "rows.0.event_id"),
                                      gs_json_string(result, "rows.0.hash")));

    TRACE("coarse.pftrace", "--detail", "submit", "--", LOAD, "light");
    assert_refused(GS_RUN(RENDERDOC(capture, "coarse.pftrace")), "trace again with --detail draw");
}

static void matches_secondaries_and_indirect_draws(void **state)
{
    struct gs_result run =
        GS_RUN_OK(RENDERDOC("--format", "json", "--frame", "3", "-o", "100%", "--", LOAD, "frames"),
                  .env = GS_LIST("GPUSPAN_EVERY=2", "GPUSPAN_DETAIL=shader"));
    yajl_val result = assert_all_matched(run.out, "100%.pftrace", 8);
    assert_int_equal(gs_json_integer(result, "frame"), 3);
    assert_int_equal(count_rows(result, "vkCmdDraw"), 2);
    assert_int_equal(count_rows(result, "vkCmdDrawIndirect"), 2);
    assert_int_equal(count_rows(result, "vkCmdDispatch"), 4);
    assert_int_equal(gs_json_count(result, "shaders"), 3);

    const char *text = GS_RUN_OK(RENDERDOC("--frame", "1", "100%.rdc", "100%.pftrace")).out;
    gs_assert_contains(text, "6 actions matched, 2 unmatched.\n  only in the capture: 2\n");
    assert_int_equal(gs_count_occurrences(text, ": only in the capture\n"), 2);

    TRACE("sampled.pftrace", "--every", "3", "--", LOAD, "frames");
    text = GS_RUN_OK(RENDERDOC("100%.rdc", "sampled.pftrace")).out;
    gs_assert_contains(text, "frame 3 of");
    gs_assert_contains(text, "8 actions matched, 0 unmatched.");
    assert_refused(GS_RUN(RENDERDOC("--frame", "2", "100%.rdc", "sampled.pftrace")),
                   "only a part of the run: it was made with --every 3");

    for (const char *const *detail = GS_LIST("shader", "pass"); *detail; detail++) {
        TRACE(*detail, "--detail", *detail, "--", LOAD, "frames");
        struct gs_result refusal = GS_RUN(RENDERDOC("100%.rdc", *detail));
        assert_refused(refusal, "trace again with --detail draw");
        gs_assert_contains(refusal.err, gs_test_format("made with --detail %s", *detail));
    }

    TRACE("filtered.pftrace", "--min-duration", "100s", "--", LOAD, "frames");
    assert_refused(GS_RUN(RENDERDOC("100%.rdc", "filtered.pftrace")),
                   "shorter than --min-duration");
}

static void refuses_before_running_anything(void **state)
{
    assert_refused(GS_RUN(RENDERDOC("--", "touch", "ran"),
                          .env = GS_LIST("GPUSPAN_RENDERDOC_PYTHON=/no/such/python")),
                   "/no/such/python");
    gs_file_write_text("mine.rdc", "mine");
    assert_refused(GS_RUN(RENDERDOC("-o", "mine", "--", "touch", "ran")), "mine.rdc exists");
    assert_refused(GS_RUN(RENDERDOC("mine.rdc", "absent.pftrace")), "absent.pftrace: No such file");
    assert_refused(GS_RUN(RENDERDOC("mine.rdc")), "expected CAPTURE.rdc TRACE");
    assert_refused(GS_RUN(RENDERDOC("--frame", "-1", "a", "b")), "bad value '-1' for --frame");
    assert_refused(GS_RUN(RENDERDOC("-o", "./", "--", "touch", "ran")), "as in ./frame");
    assert_false(gs_file_exists("ran"));
}

static void captures_nothing_after_a_bad_traced_run(void **state)
{
    assert_refused(GS_RUN(RENDERDOC("--", "false"), .foreign = true), "failed with status 1");
    assert_refused(GS_RUN(RENDERDOC("--frame", "9", "--", LOAD, "frames")), "has no frame 9");
    assert_int_equal(gs_list_count(gs_file_glob("*.rdc*")), 0);
}

static void force_replaces_a_capture_only_with_a_new_one(void **state)
{
    gs_file_write_text("old.rdc", "mine");
    gs_file_write_text("old.pftrace", "mine");
    assert_refused(GS_RUN(RENDERDOC("--force", "-o", "old", "--frame", "9", "--", LOAD, "frames")),
                   "old.rdc is unchanged: it is not from this run");
    assert_string_equal(gs_file_read("old.rdc", NULL), "mine");
    struct gs_result run =
        GS_RUN_OK(RENDERDOC("--force", "-o", "old.rdc", "--format", "json", "--", LOAD, "light"));
    assert_all_matched(run.out, "old.pftrace", 8);
    assert_int_equal(gs_list_count(gs_file_glob("old*")), 2);
}

/* The outer namespace keeps the port private in both cases. */
static bool runs_share_a_network(const char *flag)
{
    GS_RUN_OK(.argv = GS_LIST(
                  "unshare", "-rn", GS_GPUSPAN, "renderdoc", "--replays", "1", flag, "--", "sh",
                  "-c", "mv second first; readlink /proc/self/ns/net >second; \"$0\" light", LOAD),
              .foreign = true);
    return strcmp(gs_file_read("first", NULL), gs_file_read("second", NULL)) == 0;
}

static void only_open_port_keeps_the_network(void **state)
{
    assert_true(runs_share_a_network("--open-port"));
    assert_false(runs_share_a_network("--isolate"));
}

static void an_interruption_leaves_only_a_whole_trace(void **state)
{
    struct gs_process *process = GS_START(
        RENDERDOC("--", "sh", "-c", "\"$0\" light && echo waiting && exec sleep 100", LOAD),
        .foreign = true);
    gs_process_await_output(process, "waiting");
    kill(gs_process_pid(process), SIGTERM);
    struct gs_result run = gs_process_wait(process);
    assert_int_equal(run.signal, SIGTERM);
    gs_assert_contains(run.err, "interrupted, so nothing was captured: close the program");
    assert_int_equal(gs_list_count(gs_file_glob("gpuspan*")), 1);
    struct gs_result report = GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report", "--format", "json",
                                                        "gpuspan-renderdoc.pftrace"));
    assert_true(gs_json_bool(gs_json_parse(report.out), "complete"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(matches_the_frame_of_vkcube),
        GS_TEST(matches_glmark2_on_zink),
        GS_TEST(matches_a_headless_program_in_every_format),
        GS_TEST(matches_secondaries_and_indirect_draws),
        GS_TEST(refuses_before_running_anything),
        GS_TEST(captures_nothing_after_a_bad_traced_run),
        GS_TEST(force_replaces_a_capture_only_with_a_new_one),
        GS_TEST(only_open_port_keeps_the_network),
        GS_TEST(an_interruption_leaves_only_a_whole_trace),
    };
    return GS_RUN_TESTS(tests);
}
