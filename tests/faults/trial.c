#include "tests/faults/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "tests/faults/program/steps.h"
#include "tests/support/census.h"
#include "tests/support/files.h"

#define ROUNDS_BEFORE 2
#define ROUNDS 40
/* With a wait of 2 s in each, the command would time out. */
#define LONG_ROUNDS 200
#define MAX_REFERENCES 64
/* A lost record is counted too, and a device has one more whenever its clock is known better. */
#define MAX_LOST_RECORDS 32

/* What a program does when nothing goes wrong. */
struct reference {
    char key[96];
    char out[128];
    uint64_t events;
};

static unsigned rounds_of(const struct gs_fault *fault)
{
    return fault->is_long ? LONG_ROUNDS : ROUNDS;
}

static uint64_t work_of(const struct gs_fault *fault)
{
    return (uint64_t)rounds_of(fault) * GS_ROUND * (fault->after_two_runs ? 2 : 1);
}

static struct gs_expectation expectation_of(const struct gs_trial *trial)
{
    return trial->tracing == GS_BY_LAUNCHER
               ? trial->fault->by_launcher
               : (struct gs_expectation){.outcome = trial->fault->by_library};
}

static const char *const *steps_of(const struct gs_fault *fault)
{
    const char *const *steps =
        gs_list_join(fault->early, GS_LIST("start", gs_test_format("rounds=%d", ROUNDS_BEFORE)));
    steps = gs_list_join(steps, fault->midway);
    steps =
        gs_list_join(steps, GS_LIST(gs_test_format("rounds=%u", rounds_of(fault) - ROUNDS_BEFORE)));
    return gs_list_join(gs_list_join(steps, fault->late), GS_LIST("finish"));
}

static void launch(struct gs_trial *trial)
{
    static unsigned count;
    const struct gs_fault *fault = trial->fault;
    trial->folder = gs_test_format("%u-%s", ++count, trial->way->name);
    assert_int_equal(mkdir(trial->folder, 0777), 0);
    gs_place_create(gs_test_format("%s/out", trial->folder), fault->place);
    const char *twice = gs_test_format("\"$@\"; \"$@\"; status=$?; %s; exit $status",
                                       fault->after_two_runs ? fault->after_two_runs : "");
    trial->process = gs_job_run_start((struct gs_job_run){
        .way = trial->way,
        .arguments = steps_of(fault),
        .tracing = trial->tracing,
        .output = gs_test_format("out/t%s", trial->ending),
        .on_stand_in = trial->on_stand_in,
        .wrapper = fault->after_two_runs ? GS_LIST("sh", "-c", twice, "sh") : NULL,
        .env = GS_LIST(fault->option),
        .directory = trial->folder,
    });
}

static void measure(struct reference *reference, const struct gs_trial *like)
{
    const struct gs_fault none = {.option = like->fault->option, .is_long = like->fault->is_long};
    struct gs_trial untraced = {&none, like->way, GS_UNTRACED, ".pftrace",
                                .on_stand_in = like->on_stand_in};
    struct gs_trial traced = untraced;
    traced.tracing = like->tracing;
    launch(&untraced);
    launch(&traced);
    struct gs_result result = gs_process_wait(untraced.process);
    gs_assert_status(result, 0);
    assert_string_equal(result.err, "");
    if (!like->on_stand_in)
        assert_string_equal(result.out, gs_test_format("total %" PRIu64 "\n", work_of(&none)));
    snprintf(reference->out, sizeof reference->out, "%s", result.out);

    gs_assert_status(gs_process_wait(traced.process), 0);
    struct gs_census census = gs_census_of(gs_test_format("%s/out/t.pftrace", traced.folder));
    assert_int_equal(census.status, GS_READ_COMPLETE);
    assert_int_equal(census.lost, 0);
    assert_int_equal(census.work, work_of(&none));
    reference->events = census.events;
}

static const struct reference *reference_of(const struct gs_trial *trial)
{
    static struct reference known[MAX_REFERENCES];
    const struct gs_fault *fault = trial->fault;
    const char *key =
        gs_test_format("%s %d %d %d %s", trial->way->name, trial->tracing, trial->on_stand_in,
                       fault->is_long, fault->option ? fault->option : "");
    for (size_t i = 0; i < GS_COUNT_OF(known); i++) {
        if (!known[i].key[0]) {
            measure(&known[i], trial);
            snprintf(known[i].key, sizeof known[i].key, "%s", key);
        }
        if (strcmp(known[i].key, key) == 0)
            return &known[i];
    }
    gs_test_fail("more than %d kinds of run", MAX_REFERENCES);
}

struct gs_trial gs_trial_start(struct gs_trial trial)
{
    trial.on_stand_in &= trial.way->stand_in != NULL;
    if (expectation_of(&trial).outcome != GS_NOT_TRIED) {
        /* Before the fault, which PoCL's cache of kernels should not meet. */
        reference_of(&trial);
        launch(&trial);
    }
    return trial;
}

struct hearing {
    const struct gs_trial *trial;
    struct gs_result result;
    const char *census;
};

#define REQUIRE(hearing, condition) require(hearing, condition, #condition)
static void require(const struct hearing *hearing, bool holds, const char *condition)
{
    const struct gs_trial *trial = hearing->trial;
    if (!holds)
        gs_test_fail("%s, %s, by the %s: not so: %s\nstatus %d, signal %d; trace: %s\n"
                     "--- stdout\n%s--- stderr\n%s",
                     trial->folder, trial->ending,
                     trial->tracing == GS_BY_LAUNCHER ? "launcher" : "library", condition,
                     hearing->result.status, hearing->result.signal, hearing->census,
                     hearing->result.out, hearing->result.err);
}

static void judge_messages(const struct hearing *hearing, struct gs_expectation expected)
{
    const char *err = hearing->result.err;
    /* A fault that need not cost an event may also pass unnoticed. */
    bool may_be_silent = expected.outcome == GS_REFUSED || expected.outcome == GS_WHOLE_OR_COUNTED;
    const char *says = may_be_silent ? NULL : hearing->trial->fault->says;
    size_t lines = gs_count_occurrences(err, "\n");
    REQUIRE(hearing, !says || gs_count_occurrences(err, says) == 1);
    REQUIRE(hearing, !expected.says || gs_count_occurrences(err, expected.says) == 1);
    /* With a trace, the launcher has its summary to print. */
    if (!expected.says || expected.outcome == GS_NO_TRACE || expected.outcome == GS_REFUSED)
        REQUIRE(hearing, lines == (size_t)(says != NULL) + (expected.says != NULL));
}

static void judge_trace(struct hearing *hearing, const char *path, enum gs_fault_outcome outcome,
                        uint64_t events)
{
    REQUIRE(hearing, gs_file_exists(path));
    struct gs_census census = gs_census_of(path);
    hearing->census = gs_test_format("%s; without the fault, %" PRIu64 " events",
                                     gs_census_describe(census), events);
    if (outcome == GS_INCOMPLETE) {
        REQUIRE(hearing, census.status == GS_READ_UNFINISHED);
        /* All that was waited for before the fault, unless a flight recorder had it. */
        REQUIRE(hearing,
                hearing->trial->fault->option || census.work == (uint64_t)ROUNDS_BEFORE * GS_ROUND);
        return;
    }
    REQUIRE(hearing, census.status == GS_READ_COMPLETE);
    REQUIRE(hearing, census.events + census.lost >= events);
    if (outcome == GS_COUNTED || (outcome == GS_WHOLE_OR_COUNTED && census.lost > 0)) {
        REQUIRE(hearing, census.work > 0 && census.lost > 0);
        REQUIRE(hearing, census.events + census.lost <= events + MAX_LOST_RECORDS);
    } else {
        REQUIRE(hearing, census.events == events);
        REQUIRE(hearing, census.work == work_of(hearing->trial->fault) && census.lost == 0);
    }
}

const char *gs_trial_judge(const struct gs_trial *trial)
{
    if (!trial->process)
        return NULL;
    struct hearing hearing = {trial, gs_process_wait(trial->process), "not read"};
    struct gs_expectation expected = expectation_of(trial);
    const struct reference *reference = reference_of(trial);
    bool is_twice = trial->fault->after_two_runs;
    const char *out = gs_test_format("%s%s", reference->out, is_twice ? reference->out : "");
    if (expected.outcome == GS_REFUSED)
        REQUIRE(&hearing, hearing.result.status == 2 && !*hearing.result.out);
    else
        REQUIRE(&hearing, hearing.result.status == 0 && strcmp(hearing.result.out, out) == 0);
    judge_messages(&hearing, expected);

    const char *path = gs_test_format("%s/out/t%s", trial->folder, trial->ending);
    if (expected.outcome == GS_NO_TRACE || expected.outcome == GS_REFUSED) {
        REQUIRE(&hearing, !gs_file_exists(path));
        return NULL;
    }
    if (expected.outcome == GS_IN_PARTS)
        path = gs_test_format("%s.parts", path);
    REQUIRE(&hearing, gs_list_count(gs_file_glob(gs_test_format("%s/out/t*", trial->folder))) == 1);
    judge_trace(&hearing, path, expected.outcome, reference->events * (is_twice ? 2 : 1));
    return path;
}
