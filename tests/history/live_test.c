/* The flight recorder in running programs, for each cause of a write. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/history/contents.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/report.h"

#define GUEST GS_TEST_BIN_DIR "/history_guest"
#define UNLAUNCHED "GPUSPAN=1", "GPUSPAN_OUTPUT=a.pftrace", "XDG_DATA_DIRS=" GS_SHARE_DIR
#define RUN GS_GPUSPAN, "run", "-o", "a.pftrace"

/* A write goes on in the background. */
static struct gs_contents *await_text(const char *path, const char *text)
{
    for (int i = 0; i < 6000; i++, usleep(10000)) {
        size_t size;
        const char *bytes = gs_file_read(path, &size);
        if (memmem(bytes, size, text, strlen(text)))
            return gs_contents_of(path);
    }
    gs_test_fail("the trace never had \"%s\"", text);
}

static void exit_writes_the_last_frames_with_their_gpu_work(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(RUN, "--history", "30", "--", GUEST, "gpu", "frames=200"));
    struct gs_contents *contents = gs_whole_contents_of("a.pftrace");
    assert_string_equal(gs_writes_of(contents), "end 170-199");
    assert_string_equal(gs_frames_with(contents, "frame"), "170-199:1");
    assert_string_equal(gs_frames_with(contents, "update"), "170-199:1");
    assert_string_equal(gs_frames_with(contents, "vkQueueSubmit"), "170-199:1");
    assert_string_equal(gs_frames_with(contents, "gpu.dispatch"), "170-199:2");
    yajl_val report = GS_REPORT("a.pftrace");
    gs_assert_report_whole(report);
    assert_int_equal(gs_json_integer(report, "frames"), 30);
    assert_int_equal(gs_report_calls(report, "dispatch"), 60);
}

static void the_launcher_joins_processes_with_several_writes(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "run", "-o", "a.json", "--history", "10", "--", "sh",
                              "-c", "\"$0\" frames=50 write frames=50; \"$0\" frames=200", GUEST));
    assert_string_equal(gs_frames_with(gs_whole_contents_of("a.json"), "update"),
                        "40-50:1 90-99:1 190-199:1");
}

static void a_program_runs_its_own_recorder(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "start", "frames=1000", "write", "frames=100", "keep=5",
                              "write", "frames=100", "clear", "frames=2", "stop", "frames=9"));
    struct gs_contents *contents = gs_whole_contents_of("a.json");
    assert_string_equal(gs_writes_of(contents), "call 700-999, call 1095-1099, end 1200-1201");
    assert_string_equal(gs_frames_with(contents, "update"), "700-1000:1 1095-1100:1 1200-1201:1");
}

static void a_zone_that_outlives_the_history_is_no_error(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "start", "begin", "frames=400", "stop", "end"));
    struct gs_contents *contents = gs_whole_contents_of("a.json");
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_END), 300);
    GS_RUN_OK(.argv = GS_LIST(GUEST, "begin", "frames=400"),
              .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=10"));
    assert_int_equal(gs_count_of_kind(gs_whole_contents_of("a.pftrace"), GS_EVENT_END), 10);
}

static void a_zone_can_be_the_frame(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(RUN, "--history", "5", "--frame-zone", "update", "--", GUEST, "gpu",
                              "zones=20", "write", "zones=20"));
    struct gs_contents *contents = gs_whole_contents_of("a.pftrace");
    assert_string_equal(gs_frames_with(contents, "frame"), "15-20:1 35-39:1");
    assert_string_equal(gs_frames_with(contents, "update"), "15-20:1 35-39:1");
    assert_string_equal(gs_frames_with(contents, "gpu.dispatch"), "15-20:2 35-39:2");
}

static void a_time_suits_a_program_with_no_frames(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "zones=1000", "jump=2000", "zones=1"),
              .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=1000s", gs_test_clock_variable()));
    struct gs_contents *contents = gs_whole_contents_of("a.pftrace");
    assert_string_equal(gs_writes_of(contents), "end");
    assert_int_equal(gs_count_named(contents, "update"), 1);
    assert_int_equal(contents->writes.items[0].let_go, 2000);
}

static void a_program_with_no_frames_is_told_what_to_ask_for(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = GS_LIST(RUN, "--history", "300", "--", GUEST, "gpu", "zones=5"));
    gs_assert_contains(gs_test_format("%s%s", result.out, result.err), "--history 10s");
    assert_int_equal(gs_count_named(gs_whole_contents_of("a.pftrace"), "gpu.dispatch"), 10);
}

static void a_late_end_does_not_age_the_history_out(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "begin", "frames=3", "jump=2000", "end"),
              .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=1000s", gs_test_clock_variable()));
    gs_assert_contains(gs_writes_of(gs_whole_contents_of("a.pftrace")), "-2");
}

static void hitch_says_that_it_had_no_frames(void **state)
{
    const char *const *run = GS_LIST(RUN, "--force", "--hitch", "9s", "--history", "9s", GUEST);
    gs_assert_contains(GS_RUN_OK(.argv = gs_list_join(run, GS_LIST("zones=2"))).err,
                       "--hitch had nothing to time");
    gs_assert_lacks(GS_RUN_OK(.argv = gs_list_join(run, GS_LIST("frames=2"))).err,
                    "nothing to time");
}

static void a_hitch_is_in_the_file_while_the_program_runs(void **state)
{
    struct gs_process *process =
        GS_START(.argv =
                     GS_LIST(GUEST, "gpu", "frames=40", "jump=2000", "frames=2", "idle", "await"),
                 .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=10", "GPUSPAN_HITCH=1000s",
                                gs_test_clock_variable()));
    gs_process_await_output(process, "ready");
    struct gs_contents *contents = await_text("a.pftrace", "slow_frame");
    assert_string_equal(gs_writes_of(contents), "hitch 31-40");
    size_t dispatches = 0;
    GS_ARRAY_FOR_EACH (event, &contents->events)
        dispatches +=
            event->frame >= 31 && event->frame <= 40 && !strcmp(event->name, "gpu.dispatch");
    assert_int_equal(dispatches, 20);
    gs_file_write_text("go", "");
    gs_process_wait_ok(process);
}

static void a_hitch_in_a_skipped_frame_is_named_and_writes_the_frames_before(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = GS_LIST(RUN, "--every", "10", "--history", "2", "--hitch", "1000s", "--",
                                  GUEST, "frames=43", "jump=2000", "frames=57"),
                  .env = GS_LIST(gs_test_clock_variable()));
    struct gs_contents *contents = gs_whole_contents_of("a.pftrace");
    size_t named = 0;
    GS_ARRAY_FOR_EACH (write, &contents->writes)
        named += write->slow_frame == 43 && write->slow_ns >= 2000 * UINT64_C(1000000000);
    assert_int_equal(named, 1);
    gs_assert_contains(gs_writes_of(contents), "hitch 30-40");
    gs_assert_contains(gs_frames_with(contents, "update"), "30:1 40:1");
    gs_assert_lacks(gs_frames_with(contents, "frame"), "43");
    gs_assert_contains(result.err, "was a hitch, but --every skipped it");
}

static void a_trigger_saves_what_ctrl_c_would_lose(void **state)
{
    struct gs_process *process =
        GS_START(.argv = GS_LIST(GUEST, "frames=100", "await"),
                 .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=10", "GPUSPAN_TRIGGER=now"));
    gs_process_await_output(process, "ready");
    gs_file_write_text("now", "");
    await_text("a.pftrace", "let_go");
    kill(gs_process_pid(process), SIGINT);
    assert_int_equal(gs_process_wait(process).signal, SIGINT);
    struct gs_contents *contents = gs_contents_of("a.pftrace");
    assert_string_equal(gs_writes_of(contents), "trigger 90-99");
    assert_string_equal(gs_frames_with(contents, "update"), "90-99:1");
}

static void a_lost_device_is_written_before_the_program_hears_of_it(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "gpu", "frames=100"),
              .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=10", "GPUSPAN_SIM_HANG_AT=51",
                             "VK_DRIVER_FILES=" GS_TEST_LIB_DIR "/simulated_driver.json"));
    struct gs_contents *contents = gs_contents_of("a.pftrace");
    assert_string_equal(gs_writes_of(contents), "device_loss 43-52");
    assert_string_equal(gs_frames_with(contents, "gpu.dispatch"), "43-49:2");
    assert_true(gs_count_named(contents, "gpuspan.in_flight") > 0);
}

static void without_the_launcher_kill_9_costs_the_frames_since_the_last_write(void **state)
{
    struct gs_result result =
        GS_RUN(.argv = GS_LIST(GUEST, "gpu", "frames=50", "write", "frames=50", "idle", "kill"),
               .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=10"));
    assert_int_equal(result.signal, SIGKILL);
    struct gs_contents *contents = gs_contents_of("a.pftrace");
    assert_int_equal(contents->status, GS_READ_UNFINISHED);
    assert_string_equal(gs_frames_with(contents, "frame"), "40-50:1");
    assert_string_equal(gs_frames_with(contents, "gpu.dispatch"), "40-50:2");
}

static void a_history_that_was_never_written_leaves_an_incomplete_trace(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "gpu", "zones=5", "leave"),
              .env = GS_LIST(UNLAUNCHED, "GPUSPAN_HISTORY=10"));
    assert_int_equal(gs_contents_of("a.pftrace")->status, GS_READ_UNFINISHED);
}

static void the_history_survives_ctrl_c_under_the_launcher(void **state)
{
    struct gs_process *process =
        GS_START(.argv = GS_LIST(RUN, "--history", "10", "--", GUEST, "frames=50", "write",
                                 "frames=50", "flush", "await"));
    gs_process_await_output(process, "ready");
    kill(-gs_process_pid(process), SIGINT);
    assert_int_equal(gs_process_wait(process).signal, SIGINT);
    assert_string_equal(gs_writes_of(gs_whole_contents_of("a.pftrace")), "call 40-49, end 90-99");
}

static void gpu_work_that_was_waited_for_survives_kill_9_under_the_launcher(void **state)
{
    GS_RUN(.argv = GS_LIST(RUN, "--history", "10", "--", GUEST, "gpu", "frames=50", "write",
                           "frames=50", "wait", "kill"));
    struct gs_contents *contents = gs_whole_contents_of("a.pftrace");
    assert_string_equal(gs_writes_of(contents), "call 40-49, end 90-99");
    assert_string_equal(gs_frames_with(contents, "update"), "40-50:1 90-99:1");
    assert_string_equal(gs_frames_with(contents, "gpu.dispatch"), "40-50:2 90-99:2");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_int_equal(gs_report_calls(report, "dispatch"), 42);
}

static void a_recovered_history_has_the_notices_of_an_exit(void **state)
{
    GS_RUN(.argv = GS_LIST(RUN, "--hitch", "9s", "--", GUEST, "zones=5", "flush", "kill"));
    struct gs_contents *contents = gs_whole_contents_of("a.pftrace");
    assert_int_equal(gs_count_named(contents, "update"), 5);
    gs_assert_contains(contents->notices, "--history 10s");
    gs_assert_contains(contents->notices, "--hitch had nothing to time");
}

static void a_recovered_history_obeys_max_size(void **state)
{
    GS_RUN(.argv = GS_LIST(RUN, "--history", "9000s", "--max-size", "100K", "--", GUEST,
                           "zones=20000", "flush", "kill"));
    struct gs_contents *contents = gs_contents_of("a.pftrace");
    assert_int_equal(contents->status, GS_READ_COMPLETE);
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_BEGIN) +
                         gs_count_of_kind(contents, GS_EVENT_END) + contents->dropped,
                     40000);
    size_t size;
    gs_file_read("a.pftrace", &size);
    assert_in_range(size, 50000, 100 << 10);
}

static void the_launcher_offers_a_trigger_from_the_start(void **state)
{
    struct gs_process *process =
        GS_START(.argv = GS_LIST(RUN, "--history", "10", "--", GUEST, "frames=50", "await"));
    gs_process_await_output(process, "ready");
    gs_file_write_text("a.pftrace.parts/write-history", "");
    await_text(gs_file_glob("a.pftrace.parts/*.pftrace")[0], "let_go");
    kill(-gs_process_pid(process), SIGINT);
    struct gs_result result = gs_process_wait(process);
    gs_assert_lacks(result.err, "loses");
    gs_assert_contains(result.err, "/a.pftrace.parts/write-history'\n");
    assert_string_equal(gs_writes_of(gs_contents_of("a.pftrace")), "trigger 40-49, end 40-49");
    assert_false(gs_file_exists("a.pftrace.parts"));
}

static void the_launcher_keeps_the_user_s_trigger_and_sets_none_without_a_history(void **state)
{
    const char *const *show = GS_LIST("sh", "-c", "echo $GPUSPAN_TRIGGER");
    struct gs_result result =
        GS_RUN_OK(.argv = gs_list_join(GS_LIST(RUN, "--hitch", "1s", "--trigger", "now"), show));
    gs_assert_contains(result.out, "/now\n");
    gs_assert_contains(result.err, "/now'\n");
    result = GS_RUN_OK(.argv = gs_list_join(GS_LIST(RUN), show));
    assert_string_equal(result.out, "\n");
    gs_assert_lacks(result.err, "touch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(exit_writes_the_last_frames_with_their_gpu_work),
        GS_TEST(the_launcher_joins_processes_with_several_writes),
        GS_TEST(a_program_runs_its_own_recorder),
        GS_TEST(a_zone_that_outlives_the_history_is_no_error),
        GS_TEST(a_zone_can_be_the_frame),
        GS_TEST(a_time_suits_a_program_with_no_frames),
        GS_TEST(a_program_with_no_frames_is_told_what_to_ask_for),
        GS_TEST(a_late_end_does_not_age_the_history_out),
        GS_TEST(hitch_says_that_it_had_no_frames),
        GS_TEST(a_hitch_is_in_the_file_while_the_program_runs),
        GS_TEST(a_hitch_in_a_skipped_frame_is_named_and_writes_the_frames_before),
        GS_TEST(a_trigger_saves_what_ctrl_c_would_lose),
        GS_TEST(a_lost_device_is_written_before_the_program_hears_of_it),
        GS_TEST(without_the_launcher_kill_9_costs_the_frames_since_the_last_write),
        GS_TEST(a_history_that_was_never_written_leaves_an_incomplete_trace),
        GS_TEST(the_history_survives_ctrl_c_under_the_launcher),
        GS_TEST(gpu_work_that_was_waited_for_survives_kill_9_under_the_launcher),
        GS_TEST(a_recovered_history_has_the_notices_of_an_exit),
        GS_TEST(a_recovered_history_obeys_max_size),
        GS_TEST(the_launcher_offers_a_trigger_from_the_start),
        GS_TEST(the_launcher_keeps_the_user_s_trigger_and_sets_none_without_a_history),
    };
    return GS_RUN_TESTS(tests);
}
