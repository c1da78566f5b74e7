/* Programs that fork, that exec, and that are many. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/faults/program/steps.h"
#include "tests/faults/ways.h"
#include "tests/support/census.h"
#include "tests/support/files.h"

#define CROWD 64
#define STATUS 7

struct outcome {
    struct gs_result result;
    struct gs_census census;
};

/* Every process is given the same name for its trace. */
static struct outcome run_in_new_folder(struct gs_job_run run)
{
    static unsigned count;
    run.directory = gs_test_format("%u-%s", ++count, run.way->name);
    run.output = count % 3 ? "out/t.pftrace" : "out/t.json";
    const char *out = gs_test_format("%s/out", run.directory);
    assert_int_equal(mkdir(run.directory, 0777), 0);
    assert_int_equal(mkdir(out, 0777), 0);
    struct outcome outcome = {.result = gs_process_wait(gs_job_run_start(run))};
    if (run.tracing != GS_UNTRACED)
        outcome.census = gs_census_of(out);
    return outcome;
}

static void assert_holds(const struct gs_job_run *run, struct outcome outcome,
                         struct gs_census expected)
{
    struct gs_census census = outcome.census;
    if (census.status != expected.status || census.processes != expected.processes ||
        census.work != expected.work || census.lost != 0)
        gs_test_fail("%s: %s\nexpected %s\n%s", run->way->name, gs_census_describe(census),
                     gs_census_describe(expected), outcome.result.err);
}

static void check_each_way(struct gs_job_run run, struct gs_census expected)
{
    run.arguments = gs_list_join(run.arguments, GS_LIST(gs_test_format("status=%d", STATUS)));
    for (run.way = gs_job_ways; run.way < gs_job_ways + gs_job_way_count; run.way++) {
        run.tracing = GS_UNTRACED;
        const char *untraced = run_in_new_folder(run).result.out;
        for (run.tracing = GS_BY_LIBRARY; run.tracing <= GS_BY_LAUNCHER; run.tracing++) {
            struct outcome outcome = run_in_new_folder(run);
            gs_assert_status(outcome.result, STATUS);
            assert_string_equal(outcome.result.out, untraced);
            /* The launcher finishes the part of a process that can't. */
            struct gs_census wanted = expected;
            if (run.tracing == GS_BY_LAUNCHER)
                wanted.status = GS_READ_COMPLETE;
            assert_holds(&run, outcome, wanted);
        }
    }
}

static void forks_with_work_in_flight_cost_nothing(void **state)
{
    check_each_way((struct gs_job_run){.arguments = GS_LIST("start", "forks=20", "finish")},
                   (struct gs_census){GS_READ_COMPLETE, 1, .work = UINT64_C(20) * GS_ROUND});
}

static void a_flight_recorder_keeps_its_history_across_forks(void **state)
{
    check_each_way((struct gs_job_run){.arguments = GS_LIST("start", "forks=5", "finish"),
                                       .env = GS_LIST("GPUSPAN_HISTORY=3600s"),
                                       .on_stand_in = !gs_is_thorough()},
                   (struct gs_census){GS_READ_COMPLETE, 1, .work = UINT64_C(5) * GS_ROUND});
}

/* The second program has the first one's pid, and so would have its file's name. */
static void an_exec_keeps_what_was_waited_for(void **state)
{
    check_each_way((struct gs_job_run){.arguments = GS_LIST("start", "rounds=2", "exec", "start",
                                                            "rounds=3", "finish")},
                   (struct gs_census){GS_READ_UNFINISHED, 2, .work = UINT64_C(5) * GS_ROUND});
}

/* Their lines are mixed. */
static void assert_each_says(const char *out, const char *lines)
{
    for (int length; *lines; lines += length) {
        length = (int)strcspn(lines, "\n") + 1;
        assert_int_equal(gs_count_occurrences(out, gs_test_format("%.*s", length, lines)), CROWD);
    }
}

static void a_crowd_that_wants_one_name_loses_nothing(void **state)
{
    const char *script = gs_test_format(
        "for i in $(seq %d); do { \"$@\"; echo \"status $?\"; } & done; wait", CROWD);
    struct gs_job_run run = {
        .wrapper = GS_LIST("sh", "-c", script, "sh"),
        .arguments = GS_LIST("start", "rounds=1", gs_test_format("meet=%d", CROWD), "rounds=1",
                             "finish", gs_test_format("status=%d", STATUS)),
        .on_stand_in = !gs_is_thorough(),
    };
    for (run.way = gs_job_ways; run.way < gs_job_ways + gs_job_way_count; run.way++) {
        run.tracing = GS_UNTRACED;
        const char *alone =
            run_in_new_folder(
                (struct gs_job_run){.way = run.way,
                                    .arguments = GS_LIST("start", "rounds=2", "finish"),
                                    .on_stand_in = run.on_stand_in})
                .result.out;
        for (run.tracing = GS_BY_LIBRARY; run.tracing <= GS_BY_LAUNCHER; run.tracing++) {
            struct outcome outcome = run_in_new_folder(run);
            const char *out = outcome.result.out;
            gs_assert_status(outcome.result, 0);
            assert_each_says(out, alone);
            assert_int_equal(gs_count_occurrences(out, gs_test_format("status %d\n", STATUS)),
                             CROWD);
            assert_int_equal(gs_count_occurrences(outcome.result.err, "exists; writing"),
                             run.tracing == GS_BY_LIBRARY ? CROWD - 1 : 0);
            assert_holds(&run, outcome,
                         (struct gs_census){GS_READ_COMPLETE, CROWD,
                                            .work = UINT64_C(2) * CROWD * GS_ROUND});
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(forks_with_work_in_flight_cost_nothing),
        GS_TEST(a_flight_recorder_keeps_its_history_across_forks),
        GS_TEST(an_exec_keeps_what_was_waited_for),
        GS_TEST(a_crowd_that_wants_one_name_loses_nothing),
    };
    return GS_RUN_TESTS(tests);
}
