/* Each of our requests for memory or a thread fails in turn, in each front end. */
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/lifetime/ways.h"
#include "tests/support/census.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"

#define MAX_REQUESTS 1000
#define ADDRESS_DIGITS 12
/* LD_PRELOAD splits at spaces, which the build folder may have. */
#define ALLOCATOR_LINK "./failing_allocator.so"

struct subject {
    const char *name;
    const char *const *argv;
    const char *const *env;
    enum gs_opencl_way opencl;
    bool has_exact_lengths;
};

static const struct subject subjects[] = {
    {"vulkan", GS_LIST(GS_SCENARIOS, "everything", "4"),
     GS_LIST(GS_WAY_VULKAN, "GPUSPAN_SIM_FAMILIES=gct:1:64,ct:1:64"), .has_exact_lengths = true},
    {"opencl", GS_CL_SCENARIO("some_of_everything"), GS_LIST(GS_CL_SIMULATED_DRIVER),
     .opencl = GS_OPENCL_SHIM},
    {"zones", GS_LIST(GS_LOAD, "once", "zones"), .env = NULL},
    {"flight_recorder", GS_LIST(GS_LOAD, "once", "vulkan", "zones"),
     GS_LIST(GS_WAY_VULKAN, "GPUSPAN_HISTORY=100"), .has_exact_lengths = true},
#if GS_HAS_NVTX
    {"nvtx", GS_LIST(GS_LOAD, "once", "nvtx"), .env = GS_LIST(GS_WAY_NVTX)},
#endif
#if GS_HAS_CUDA
    {"cuda_pairs", GS_LIST(GS_LOAD_LINKED, "once", "cuda"), .env = GS_LIST(GS_WAY_CUDA_PAIRS)},
    {"cuda_records", GS_LIST(GS_LOAD, "once", "cuda"), .env = GS_LIST(GS_WAY_CUDA_RECORDS)},
#endif
};

struct trial {
    const struct subject *subject;
    const char *preload;
    struct gs_result untraced;
    struct gs_census whole;
};

static struct gs_result run(const struct trial *trial, const char *const *more)
{
    remove(GS_TRACE_FILE);
    const char *const *env =
        gs_list_join(GS_LIST(GS_WAY_OUTPUT, trial->preload), trial->subject->env);
    return GS_RUN(.argv = trial->subject->argv, .opencl = trial->subject->opencl,
                  .env = gs_list_join(env, more));
}

/* After what a sanitizer build preloads. */
static const char *preload_allocator(void)
{
    assert_int_equal(symlink(GS_TEST_LIB_DIR "/libfailing_allocator.so", ALLOCATOR_LINK), 0);
    for (const char *const *at = gs_command_environment(&(struct gs_command){0}); *at; at++)
        if (strncmp(*at, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0)
            return gs_test_format("%s:" ALLOCATOR_LINK, *at);
    return "LD_PRELOAD=" ALLOCATOR_LINK;
}

static const char *first_stranger(const char *const *list, const char *const *known)
{
    while (*list && gs_list_has(known, *list))
        list++;
    return *list;
}

/* NULL if what the trace has is right, and it tells of all that it lacks. */
static const char *fault_of_trace(const struct trial *trial, const char *said)
{
    const struct gs_census *whole = &trial->whole;
    struct gs_census part = gs_census_of(GS_TRACE_FILE);
    if (trial->subject->has_exact_lengths && part.wrong_lengths)
        return "a span has the wrong length";
    if (first_stranger(part.hashes, whole->hashes))
        return "a hash is wrong";
    const char *name = first_stranger(part.names, whole->names);
    if (name && !strstr(said, "no room to remember"))
        return gs_test_format("an event is \"%s\"", name);
    if (part.status != GS_READ_COMPLETE)
        return strstr(said, "it is incomplete") || strstr(said, "may lack its counts and its end")
                   ? NULL
                   : "the trace has no end, and that is not said";

    uint64_t known = part.actions + part.untimed;
    bool is_counted =
        known + part.host_events + part.dropped >= whole->actions + whole->host_events;
    if (known <= whole->actions && part.host_events <= whole->host_events &&
        (is_counted || *part.notices))
        return part.untimed > whole->untimed && !strstr(said, "gpuspan: ")
                   ? "untimed work is not said"
                   : NULL;
    return gs_test_format("it has %" PRIu64 " of %" PRIu64 " actions and %" PRIu64 " of %" PRIu64
                          " host events, with %" PRIu64 " untimed and %" PRIu64 " dropped",
                          part.actions, whole->actions, part.host_events, whole->host_events,
                          part.untimed, part.dropped);
}

/* The simulated driver's handles are addresses, which differ from run to run. Its last word is on
 * the objects left, and ours are among them if no thread could be started at exit. */
static const char *steady_part(const char *text, bool is_exit_cut_short)
{
    char *kept = gs_test_alloc(strlen(text) + 1);
    for (char *end = kept; *text;) {
        size_t digits = strspn(text, "0123456789");
        if (digits >= ADDRESS_DIGITS)
            text += digits;
        else
            *end++ = *text++;
    }
    char *objects = is_exit_cut_short ? strstr(kept, " objects left") : NULL;
    while (objects && objects > kept && *objects != '\n')
        *objects-- = '\0';
    return kept;
}

static const char *fault_of_run(const struct trial *trial, struct gs_result result)
{
    bool is_cut = strstr(result.err, "could not finish the trace at exit");
    if (result.status != trial->untraced.status ||
        strcmp(steady_part(result.out, is_cut), steady_part(trial->untraced.out, is_cut)) != 0)
        return gs_test_format("status %d, signal %d, and the output\n%s", result.status,
                              result.signal, result.out);
    if (gs_file_exists(GS_TRACE_FILE))
        return fault_of_trace(trial, result.err);
    return gs_count_occurrences(result.err, "nothing is traced") == 1
               ? NULL
               : "there is no file, and not just one message about that";
}

/* Fails the first request, then the second, and so on until there is none left to fail. */
static void fail_each(const struct trial *trial, const char *const *how, unsigned at_least)
{
    const char *faults = "";
    unsigned number = 1;
    for (;; number++) {
        assert_true(number < MAX_REQUESTS);
        const char *failure = gs_test_format("FAIL_REQUEST=%u", number);
        struct gs_result result = run(trial, gs_list_join(GS_LIST(failure), how));
        const char *fault = fault_of_run(trial, result);
        if (fault)
            faults = gs_test_format("%s%s: %s\n%s", faults, failure, fault, result.err);
        if (!strstr(result.err, "failed request"))
            break;
    }
    if (*faults)
        gs_test_fail("%s", faults);
    printf("%u requests\n", number - 1);
    assert_true(number > at_least);
}

static struct trial begin_trial(const struct subject *subject)
{
    struct trial trial = {.subject = subject, .preload = preload_allocator()};
    trial.untraced = run(&trial, GS_LIST("GPUSPAN_DISABLE=1"));
    gs_assert_status(trial.untraced, 0);
    assert_string_equal(run(&trial, NULL).err, "");
    trial.whole = gs_census_of(GS_TRACE_FILE);
    assert_true(trial.whole.actions + trial.whole.zones > 0);
    assert_string_equal(trial.whole.notices, "");
    assert_int_equal(trial.whole.dropped, 0);
    /* What can never be timed is missing from every run. */
    trial.whole.actions += trial.whole.untimed;
    return trial;
}

static void each_request_fails_alone(void **state)
{
    struct trial trial = begin_trial(*state);
    fail_each(&trial, NULL, 20);
}

static void all_later_requests_fail(void **state)
{
    struct trial trial = begin_trial(*state);
    fail_each(&trial, GS_LIST("FAIL_LATER=1"), 20);
}

static void no_later_thread_starts(void **state)
{
    struct trial trial = begin_trial(*state);
    fail_each(&trial, GS_LIST("FAIL_LATER=1", "FAIL_ONLY=pthread_create"), 2);
}

int main(void)
{
    /* If malloc raises this threshold, it clears each reader's large tables by hand. */
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
    static const struct CMUnitTest kinds[] = {
        GS_TEST(each_request_fails_alone),
        GS_TEST(all_later_requests_fail),
        GS_TEST(no_later_thread_starts),
    };
    static char names[GS_COUNT_OF(subjects) * GS_COUNT_OF(kinds)][64];
    struct CMUnitTest tests[GS_COUNT_OF(names)];
    for (size_t i = 0; i < GS_COUNT_OF(tests); i++) {
        const struct subject *subject = &subjects[i / GS_COUNT_OF(kinds)];
        const struct CMUnitTest *kind = &kinds[i % GS_COUNT_OF(kinds)];
        snprintf(names[i], sizeof *names, "%s_%s", subject->name, kind->name);
        tests[i] = GS_ROW_TEST(names[i], kind->test_func, subject);
    }
    return GS_RUN_TESTS(tests);
}
