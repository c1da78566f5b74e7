/* The live writer in a process of its own: its file, its limits and its failures. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/text.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/perfetto.h"
#include "tests/support/report.h"

#define GUEST GS_TEST_BIN_DIR "/writer_guest"

static const char *const outputs[] = {"t.pftrace", "t.json"};

static struct gs_result run_guest(const char *scenario, int count, const char *output,
                                  const char *variable)
{
    return GS_RUN(.argv = GS_LIST(GUEST, scenario, gs_test_format("%d", count)),
                  .env = GS_LIST(gs_test_format("GPUSPAN_OUTPUT=%s", output), variable));
}

/* It ran to its end, and we logged one line with `message` in it, or nothing for NULL. */
static void assert_ran_on(struct gs_result result, const char *message)
{
    gs_assert_status(result, 0);
    assert_string_equal(result.out, "done\n");
    if (!message) {
        assert_string_equal(result.err, "");
        return;
    }
    gs_assert_contains(result.err, message);
    assert_int_equal(gs_count_occurrences(result.err, "\n"), 1);
}

static void assert_holds_draws(const char *path, int count)
{
    yajl_val report = GS_REPORT(path);
    gs_assert_report_whole(report);
    assert_int_equal(gs_report_calls(report, "draw"), count);
}

/* Some are there, and the rest are counted. */
static void assert_accounts_for(const char *path, int count, size_t max_size)
{
    yajl_val report = GS_REPORT(path);
    int64_t kept = gs_report_calls(report, "draw");
    assert_true(gs_json_bool(report, "complete"));
    assert_in_range(kept, 1, count - 1);
    assert_int_equal(kept + gs_json_integer(report, "dropped"), count);

    size_t size;
    const char *bytes = gs_file_read(path, &size);
    assert_in_range(size, 1, max_size);
    if (strstr(path, ".json"))
        gs_json_parse(bytes);
}

static void the_ending_picks_the_format(void **state)
{
    for (size_t i = 0; i < GS_COUNT_OF(outputs); i++) {
        assert_ran_on(run_guest("plain", 3, outputs[i], NULL), NULL);
        yajl_val row = gs_json_get(GS_REPORT(outputs[i]), "rows.0");
        assert_int_equal(gs_json_integer(row, "total_ns"), 3000);
        assert_int_equal(gs_json_integer(row, "self_ns"), 1000 + 600 + 600);
    }
    assert_int_equal(gs_file_read("t.pftrace", NULL)[0], 0x0a);
    assert_true(YAJL_IS_ARRAY(gs_json_parse(gs_file_read("t.json", NULL))));
}

static void a_file_that_exists_is_left_alone(void **state)
{
    gs_file_write_text("t.json", "mine");
    assert_ran_on(run_guest("plain", 5, "t.json", NULL), "t.json exists");
    assert_string_equal(gs_file_read("t.json", NULL), "mine");
    const char *const *others = gs_file_glob("t.[0-9]*.json");
    assert_int_equal(gs_list_count(others), 1);
    assert_holds_draws(others[0], 5);
}

static void a_missing_folder_is_logged(void **state)
{
    assert_ran_on(run_guest("plain", 5, "absent/t.json", NULL), "no such folder");
}

static void a_forbidden_folder_is_logged(void **state)
{
    assert_int_equal(mkdir("locked", 0555), 0);
    assert_ran_on(run_guest("as_nobody", 5, "locked/t.json", NULL), "permission denied");
}

static void a_disk_that_fills_up_leaves_a_valid_file(void **state)
{
    for (size_t i = 0; i < GS_COUNT_OF(outputs); i++) {
        assert_ran_on(run_guest("on_small_disk", 50000, outputs[i], NULL), "disk full");
        assert_accounts_for(outputs[i], 50000, 100000);
    }
}

static void a_full_disk_leaves_no_file(void **state)
{
    assert_ran_on(run_guest("on_full_disk", 50000, "t.json", NULL), "disk full");
    assert_false(gs_file_exists("t.json"));
}

static void a_file_size_limit_raises_no_signal(void **state)
{
    assert_ran_on(run_guest("under_size_limit", 50000, "t.pftrace", NULL), "file size limit");
    assert_accounts_for("t.pftrace", 50000, 100000);
}

static void a_stalled_disk_is_waited_for_once(void **state)
{
    assert_ran_on(run_guest("on_stalled_disk", 50000, "t.pftrace", NULL), "stalled");
    assert_accounts_for("t.pftrace", 50000, 2 << 20);
}

static void a_slow_disk_holds_a_flush_no_longer(void **state)
{
    assert_ran_on(run_guest("on_slow_disk", 200000, "t.pftrace", NULL), "stalled");
    assert_accounts_for("t.pftrace", 200000, 4 << 20);
}

static void a_suspend_is_no_stall(void **state)
{
    assert_ran_on(run_guest("across_a_suspend", 100, "t.pftrace", gs_test_clock_variable()), NULL);
    assert_holds_draws("t.pftrace", 100);
}

static void max_size_ends_with_a_valid_file_and_a_count(void **state)
{
    static const int sizes[] = {4096, 300000};
    const char *paths[GS_COUNT_OF(sizes) * GS_COUNT_OF(outputs) + 1] = {0};
    for (size_t i = 0; i + 1 < GS_COUNT_OF(paths); i++) {
        int size = sizes[i / 2];
        paths[i] = gs_test_format("%d%s", size, outputs[i % 2]);
        assert_ran_on(
            run_guest("plain", 20000, paths[i], gs_test_format("GPUSPAN_MAX_SIZE=%d", size)),
            "--max-size");
        assert_accounts_for(paths[i], 20000, (size_t)size);
    }
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        paths, GS_LIST("select count(*) from slice where category = 'gpu.draw' and dur = 1000"));
    for (size_t i = 0; paths[i]; i++) {
        assert_string_equal(results[i].problems, "");
        assert_string_equal(
            results[i].answers[0],
            gs_test_format("%d", (int)gs_report_calls(GS_REPORT(paths[i]), "draw")));
    }
}

static void a_kill_keeps_what_was_flushed_and_the_counts(void **state)
{
    assert_int_equal(run_guest("killed_after_flush", 9000, "a.pftrace", NULL).signal, SIGKILL);
    yajl_val report = GS_REPORT("a.pftrace");
    assert_false(gs_json_bool(report, "complete"));
    assert_int_equal(gs_report_calls(report, "draw"), 9000);

    run_guest("killed_after_flush", 9000, "b.pftrace", "GPUSPAN_MAX_SIZE=8K");
    report = GS_REPORT("b.pftrace");
    assert_false(gs_json_bool(report, "complete"));
    assert_int_equal(gs_report_calls(report, "draw") + gs_json_integer(report, "dropped"), 9000);
}

static void a_trace_with_no_source_has_one_end_record(void **state)
{
    assert_ran_on(run_guest("with_sources_coming_and_going", 10, "t.json", NULL), NULL);
    assert_holds_draws("t.json", 30);
    const char *text = gs_file_read("t.json", NULL);
    gs_json_parse(text);
    assert_int_equal(gs_count_occurrences(text, "gpuspan.end"), 1);
}

static void our_threads_do_not_keep_a_program_alive(void **state)
{
    assert_ran_on(run_guest("ending_its_main_thread", 10, "t.pftrace", NULL), NULL);
    assert_holds_draws("t.pftrace", 10);
}

static void a_forked_child_writes_its_own_file(void **state)
{
    assert_ran_on(run_guest("forking", 10, "%p.pftrace", NULL), NULL);
    const char *const *paths = gs_file_glob("*.pftrace");
    assert_int_equal(gs_list_count(paths), 2);
    yajl_val report = GS_REPORT(paths[0], paths[1]);
    gs_assert_report_whole(report);
    assert_int_equal(gs_json_count(report, "rows"), 2);
    assert_int_equal(gs_json_integer(gs_report_row(report, "name", "draw"), "calls"), 20);
    assert_int_equal(gs_json_integer(gs_report_row(report, "name", "child"), "calls"), 10);
}

static void a_reused_descriptor_is_not_written_to(void **state)
{
    assert_ran_on(run_guest("closing_descriptors", 10, "t.pftrace", NULL), NULL);
    assert_string_equal(gs_file_read("own.txt", NULL), "");
    assert_holds_draws("t.pftrace", 20);
}

static void min_duration_changes_no_self_time(void **state)
{
    for (size_t i = 0; i < GS_COUNT_OF(outputs); i++) {
        assert_ran_on(
            run_guest("with_short_and_long_spans", 0, outputs[i], "GPUSPAN_MIN_DURATION=1us"),
            NULL);
        yajl_val report = GS_REPORT(outputs[i]);
        gs_assert_report_whole(report);
        assert_int_equal(gs_json_integer(report, "filtered"), 1);
        assert_int_equal(gs_json_count(report, "rows"), 1);
        assert_int_equal(gs_json_integer(report, "rows.0.self_ns"), 700);
    }
}

static void a_long_name_is_cut_on_a_character(void **state)
{
    for (size_t i = 0; i < GS_COUNT_OF(outputs); i++) {
        assert_ran_on(run_guest("with_long_name", 1, outputs[i], NULL), NULL);
        const char *name = gs_json_string(GS_REPORT(outputs[i]), "rows.0.name");
        assert_int_equal(strlen(name), GS_TEXT_MAX_BYTES / 3 * 3);
        assert_int_equal(gs_count_occurrences(name, "水"), GS_TEXT_MAX_BYTES / 3);
    }
    assert_int_equal(gs_count_occurrences(gs_file_read("t.json", NULL), "水"),
                     GS_TEXT_MAX_BYTES / 3 * 2);
}

static void tracks_past_the_limit_lose_no_event(void **state)
{
    assert_ran_on(run_guest("on_many_tracks", 4200, "t.json", NULL), NULL);
    assert_holds_draws("t.json", 4200);
    gs_assert_contains(gs_file_read("t.json", NULL), "\"overflow\"");
}

static void a_bad_variable_is_named_and_ignored(void **state)
{
    struct gs_result result = run_guest("plain", 5, "t.json", "GPUSPAN_DETAIL=\033[2Jfine");
    assert_ran_on(result, "GPUSPAN_DETAIL=?[2Jfine: expected draw, shader, pass or submit");
    assert_holds_draws("t.json", 5);
}

static void disable_and_api_leave_no_file(void **state)
{
    assert_ran_on(run_guest("plain", 5, "t.json", "GPUSPAN_DISABLE=1"), NULL);
    assert_ran_on(run_guest("plain", 5, "t.json", "GPUSPAN_API=cuda,opencl"), NULL);
    assert_false(gs_file_exists("t.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(the_ending_picks_the_format),
        GS_TEST(a_file_that_exists_is_left_alone),
        GS_TEST(a_missing_folder_is_logged),
        GS_TEST(a_forbidden_folder_is_logged),
        GS_TEST(a_disk_that_fills_up_leaves_a_valid_file),
        GS_TEST(a_full_disk_leaves_no_file),
        GS_TEST(a_file_size_limit_raises_no_signal),
        GS_TEST(a_stalled_disk_is_waited_for_once),
        GS_TEST(a_slow_disk_holds_a_flush_no_longer),
        GS_TEST(a_suspend_is_no_stall),
        GS_TEST(max_size_ends_with_a_valid_file_and_a_count),
        GS_TEST(a_kill_keeps_what_was_flushed_and_the_counts),
        GS_TEST(a_trace_with_no_source_has_one_end_record),
        GS_TEST(our_threads_do_not_keep_a_program_alive),
        GS_TEST(a_forked_child_writes_its_own_file),
        GS_TEST(a_reused_descriptor_is_not_written_to),
        GS_TEST(min_duration_changes_no_self_time),
        GS_TEST(a_long_name_is_cut_on_a_character),
        GS_TEST(tracks_past_the_limit_lose_no_event),
        GS_TEST(a_bad_variable_is_named_and_ignored),
        GS_TEST(disable_and_api_leave_no_file),
    };
    return GS_RUN_TESTS(tests);
}
