/* What a signal that ends the program leaves behind. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/faults/program/steps.h"
#include "tests/faults/ways.h"
#include "tests/support/census.h"
#include "tests/support/files.h"
#include "tests/support/perfetto.h"
#include "tests/support/random.h"

#define KILLS 200
#define SEED 9
/* Some cycles of the job, and more than one poll of the collector. */
#define LATEST_US 12000
#define LATEST_ON_REAL_DRIVER_US 60000
#define POLL_US 20000
#define MAX_POLLS 1000

#define VULKAN gs_job_ways
#define ZONES (&gs_job_ways[gs_job_way_count - 1])

#define FOR_EACH_WAY(way)                                                                      \
    for (const struct gs_job_way *(way) = gs_job_ways; (way) < gs_job_ways + gs_job_way_count; \
         (way)++)

static bool one_in(struct gs_random *random, uint64_t count)
{
    return gs_random_below(random, count) == 0;
}

static bool is_accounted_for(struct gs_census census, const char *out, bool is_capped,
                             enum gs_tracing tracing)
{
    uint64_t launched = gs_count_occurrences(out, "launching") * GS_ROUND;
    uint64_t waited = gs_count_occurrences(out, "waited") * GS_ROUND;
    /* The launcher counts what was in flight, which may be the copy that ends an OpenCL job. */
    if (tracing == GS_BY_LAUNCHER)
        return (census.status == GS_READ_COMPLETE || (waited == 0 && census.work == 0)) &&
               (is_capped ? census.work <= launched && census.work + census.lost >= waited
                          : census.work >= waited && census.work + census.lost <= launched + 1);
    /* A first zone is launched before there is a trace. */
    bool may_be_complete = launched == waited || waited == 0;
    return census.work <= launched && census.work + census.lost >= waited &&
           (is_capped || census.lost == 0) &&
           (census.status != GS_READ_COMPLETE || may_be_complete);
}

/* Returns its trace; NULL if it died too early to have one. */
static const char *kill_once(size_t number, struct gs_random *random)
{
    const struct gs_job_way *way = &gs_job_ways[number % gs_job_way_count];
    bool is_real = one_in(random, gs_is_thorough() ? 2 : 8) && way->stand_in;
    const char *kill = gs_test_format(
        "kill=%" PRIu64, gs_random_below(random, is_real ? LATEST_ON_REAL_DRIVER_US : LATEST_US));
    bool is_early = one_in(random, 5);
    /* Once the file is full, each flush rewrites its tail. */
    bool is_capped = one_in(random, 4);
    bool is_json = one_in(random, 2);
    const struct gs_job_run run = {
        .way = way,
        .arguments = is_early ? GS_LIST(kill, "start", "cycle") : GS_LIST("start", kill, "cycle"),
        .tracing = one_in(random, 4) ? GS_BY_LAUNCHER : GS_BY_LIBRARY,
        .output = gs_test_format("%zu-%s.%s", number, way->name, is_json ? "json" : "pftrace"),
        .on_stand_in = !is_real,
        .env = is_capped ? GS_LIST("GPUSPAN_MAX_SIZE=8K") : NULL,
    };
    struct gs_result result = gs_process_wait(gs_job_run_start(run));
    assert_int_equal(result.signal, SIGKILL);
    struct gs_census census = {.status = GS_READ_EMPTY};
    if (gs_file_exists(run.output))
        census = gs_census_of(run.output);
    if (!is_accounted_for(census, result.out, is_capped, run.tracing))
        gs_test_fail("%s after %s: %s\n--- stdout\n%s--- stderr\n%s", run.output, kill,
                     gs_census_describe(census), result.out, result.err);
    return census.work ? run.output : NULL;
}

static void a_kill_at_any_moment_keeps_all_that_was_waited_for(void **state)
{
    struct gs_random random = {SEED};
    size_t kills = gs_is_thorough() ? KILLS * gs_job_way_count : KILLS;
    const char **traces = gs_test_alloc((kills + 1) * sizeof *traces);
    size_t count = 0;
    for (size_t i = 0; i < kills; i++) {
        traces[count] = kill_once(i, &random);
        count += traces[count] != NULL;
    }
    print_message("%zu of %zu kills came after the first work\n", count, kills);
    assert_true(count > 0);

    /* Perfetto takes longer over a trace than all of the above. */
    size_t opened = gs_is_thorough() ? KILLS : 2 * gs_job_way_count;
    traces[count < opened ? count : opened] = NULL;
    const struct gs_perfetto_result *results =
        gs_perfetto_query_each(traces, GS_LIST("select count(*) > 0 from slice"));
    for (size_t i = 0; traces[i]; i++) {
        if (strcmp(results[i].answers[0], "1") != 0)
            gs_test_fail("%s does not open in Perfetto: %s", traces[i], results[i].problems);
    }
}

static struct gs_process *start_until_ready(struct gs_job_run run)
{
    run.arguments = gs_list_join(run.arguments, GS_LIST("say=ready", "sleep=600000"));
    struct gs_process *process = gs_job_run_start(run);
    gs_process_await_output(process, "ready");
    return process;
}

static struct gs_result end_with(struct gs_process *process, int signal_number)
{
    kill(gs_process_pid(process), signal_number);
    struct gs_result result = gs_process_wait(process);
    assert_int_equal(result.signal, signal_number);
    return result;
}

static struct gs_census kill_after_window(const struct gs_job_way *way, const char *window)
{
    const char *path = gs_test_format("%s-%s.json", way->name, window);
    struct gs_process *process = start_until_ready(
        (struct gs_job_run){way, GS_LIST("start", "rounds=2", "frame", "rounds=1"), GS_BY_LIBRARY,
                            path, .on_stand_in = !gs_is_thorough(), .env = GS_LIST(window)});
    for (int i = 0; i < MAX_POLLS && !strstr(gs_file_read(path, NULL), GS_RECORD_END); i++)
        usleep(POLL_US);
    end_with(process, SIGKILL);
    struct gs_census census = gs_census_of(path);
    if (census.status != GS_READ_COMPLETE || census.lost != 0)
        gs_test_fail("%s: %s", path, gs_census_describe(census));
    return census;
}

static void a_kill_after_the_window_leaves_a_complete_trace(void **state)
{
    FOR_EACH_WAY(way)
    {
        assert_int_equal(kill_after_window(way, "GPUSPAN_FRAMES=0-0").work, 2 * GS_ROUND);
        kill_after_window(way, "GPUSPAN_DURATION=0.2");
    }
}

static void work_of_the_window_that_never_ends_keeps_it_incomplete(void **state)
{
    FOR_EACH_WAY(way)
    {
        const char *path = gs_test_format("%s.pftrace", way->name);
        end_with(start_until_ready((struct gs_job_run){
                     way, GS_LIST("start", "rounds=1", "hang", "frame", "sleep=100"), GS_BY_LIBRARY,
                     path, .env = GS_LIST("GPUSPAN_FRAMES=0-0")}),
                 SIGKILL);
        struct gs_census census = gs_census_of(path);
        assert_int_equal(census.status, GS_READ_UNFINISHED);
        assert_int_equal(census.work, GS_ROUND);
    }
}

static void a_zone_that_is_held_back_keeps_it_incomplete(void **state)
{
    end_with(start_until_ready((struct gs_job_run){
                 ZONES, GS_LIST("hang", "frame", "sleep=100"), GS_BY_LIBRARY, "t.json",
                 .env = GS_LIST("GPUSPAN_FRAMES=0-0", "GPUSPAN_MIN_DURATION=600s")}),
             SIGKILL);
    assert_int_equal(gs_census_of("t.json").status, GS_READ_UNFINISHED);
}

static void a_submit_that_never_returns_keeps_it_incomplete(void **state)
{
    struct gs_result result = gs_process_wait(gs_job_run_start((struct gs_job_run){
        VULKAN, GS_LIST("start", "rounds=1", "kill=990000", "launch=1"), GS_BY_LIBRARY, "t.json",
        .env = GS_LIST("VK_DRIVER_FILES=" GS_TEST_LIB_DIR "/simulated_driver.json",
                       "GPUSPAN_SIM_BLOCK_AT=2", "GPUSPAN_DURATION=0.8")}));
    assert_int_equal(result.signal, SIGKILL);
    /* On a machine so slow that it missed the window, there is nothing to lose. */
    struct gs_census census = gs_census_of("t.json");
    assert_true(census.status == GS_READ_UNFINISHED || census.work == 0);
}

static void a_pause_of_the_disk_is_not_the_end_of_the_history(void **state)
{
    end_with(start_until_ready((struct gs_job_run){ZONES, GS_LIST("rounds=600", "pause-in-write"),
                                                   GS_BY_LAUNCHER, "t.pftrace",
                                                   .env = GS_LIST("GPUSPAN_HISTORY=3600s")}),
             SIGTERM);
    assert_int_equal(gs_census_of("t.pftrace").work, 600 * GS_ROUND);
}

static void a_signal_to_the_launcher_saves_the_history(void **state)
{
    FOR_EACH_WAY(way)
    {
        const char *path = gs_test_format("%s.pftrace", way->name);
        bool has_own_trigger = (way - gs_job_ways) % 2;
        struct gs_process *process = start_until_ready(
            (struct gs_job_run){way, GS_LIST("start", "rounds=3"), GS_BY_LAUNCHER, path,
                                .on_stand_in = !gs_is_thorough(),
                                .env = GS_LIST("GPUSPAN_HISTORY=3600s",
                                               has_own_trigger ? "GPUSPAN_TRIGGER=now" : NULL)});
        end_with(process, SIGTERM);
        struct gs_census census = gs_census_of(path);
        assert_int_equal(census.status, GS_READ_COMPLETE);
        assert_int_equal(census.work, 3 * GS_ROUND);
        assert_false(gs_file_exists("now"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_kill_at_any_moment_keeps_all_that_was_waited_for),
        GS_TEST(a_kill_after_the_window_leaves_a_complete_trace),
        GS_TEST(work_of_the_window_that_never_ends_keeps_it_incomplete),
        GS_TEST(a_zone_that_is_held_back_keeps_it_incomplete),
        GS_TEST(a_submit_that_never_returns_keeps_it_incomplete),
        GS_TEST(a_pause_of_the_disk_is_not_the_end_of_the_history),
        GS_TEST(a_signal_to_the_launcher_saves_the_history),
    };
    return GS_RUN_TESTS(tests);
}
