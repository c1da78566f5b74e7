/* What the launcher's tests share. */
#ifndef GPUSPAN_TESTS_LAUNCHER_LAUNCHER_H
#define GPUSPAN_TESTS_LAUNCHER_LAUNCHER_H

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/report.h"

#define ACTOR GS_TEST_BIN_DIR "/actor"
#define DEFAULT_TRACE "gpuspan.pftrace"

#define RUN_ARGV(...) GS_LIST(GS_GPUSPAN, "run", __VA_ARGS__)
/* A shell command in which $0 is the actor, even if its path has spaces. */
#define SCRIPT(text) "sh", "-c", gs_test_format("IFS='\n'; %s", text), ACTOR

/* `expected` is the names in the scratch folder, sorted, with a space after each. */
static inline void assert_files(const char *expected)
{
    const char *names = "";
    for (const char *const *name = gs_file_glob("*"); *name; name++)
        names = gs_test_format("%s%s ", names, *name);
    assert_string_equal(names, expected);
}

static inline void assert_whole_with_draws(const char *trace, int64_t draws)
{
    yajl_val report = GS_REPORT(trace);
    gs_assert_report_whole(report);
    assert_int_equal(gs_report_calls(report, "draw"), draws);
}

static inline void assert_incomplete_with_draws(const char *trace, int64_t draws)
{
    yajl_val report = GS_REPORT(trace);
    assert_false(gs_json_bool(report, "complete"));
    assert_int_equal(gs_report_calls(report, "draw"), draws);
}

static inline void assert_ended_abruptly_with_draws(const char *trace, int64_t draws)
{
    assert_whole_with_draws(trace, draws);
    gs_assert_contains(GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report", trace)).out,
                       "ended by a signal");
}

/* Runs a command line that would create the file "started", and expects a refusal instead. */
static inline void assert_refused(const char *const *flags, const char *const *env,
                                  const char *message)
{
    const char *const *argv = gs_list_join(GS_LIST(GS_GPUSPAN, "run"), flags);
    struct gs_result result =
        GS_RUN(.argv = gs_list_join(argv, GS_LIST("--", "touch", "started")), .env = env);
    gs_assert_status(result, 2);
    gs_assert_contains(result.err, message);
    assert_string_equal(result.out, "");
    assert_false(gs_file_exists("started"));
}

#endif
