/* Beside another profiler in the program. Its results must be what they are without us. */
#include <stdio.h>
#include <string.h>

#include "tests/cuda/activity/activity.h"

#define OTHER_TOOL GS_TEST_BIN_DIR "/cuda_other_tool"
#define CUPTI_12_8 "CUDA_SIM_CUPTI_VERSION=26"
#define CUPTI_13_0 "CUDA_SIM_CUPTI_VERSION=130001"
#define CUPTI_13_1 "CUDA_SIM_CUPTI_VERSION=130100"
#define CUPTI_13_3 "CUDA_SIM_CUPTI_VERSION=130300"
#define WHOLE "20 kernels, 0 unknown buffers\n"
#define UNDISTURBED WHOLE "1 buffers, 0 flushes\n"

#define COUNTS "is counted, but not timed"
#define CANT_COUNT "neither timed nor counted"
/* One was running when the tool started, 20 ran under it and two after it. */
#define ALL_COUNTED "slow 3, copies 0, untimed_other_tool 23"
#define RUNNING_COUNTED "slow 3, copies 0, untimed_other_tool 1"

static const struct meeting {
    const char *name;
    const char *tool;
    const char *order;
    const char *version;
    const char *tally;
    const char *notice; /* NULL for none */
} meetings[] = {
    {"kineto_after_us_on_12", "kineto", "after", CUPTI_12_8, ALL_COUNTED, COUNTS},
    {"kineto_after_us", "kineto", "after", CUPTI_13_0, ALL_COUNTED, COUNTS},
    {"kineto_with_its_own_clock", "kineto", "after", CUPTI_13_1, ALL_COUNTED, COUNTS},
    {"kineto_where_we_share", "kineto", "after", CUPTI_13_3, ALL_COUNTED, COUNTS},
    {"kineto_first", "kineto", "before", CUPTI_13_0, "copies 0, untimed_other_tool 22", COUNTS},
    {"jax_after_us_on_12", "jax", "after", CUPTI_12_8, RUNNING_COUNTED, CANT_COUNT},
    {"jax_after_us", "jax", "after", CUPTI_13_1, RUNNING_COUNTED, CANT_COUNT},
    {"jax_where_we_share", "jax", "after", CUPTI_13_3, RUNNING_COUNTED, CANT_COUNT},
    {"jax_first", "jax", "before", CUPTI_13_0, "copies 0", "CUPTI is taken by another tool"},
    {"proton_after_us", "proton", "after", CUPTI_13_0, RUNNING_COUNTED, CANT_COUNT},
    {"proton_first", "proton", "before", CUPTI_13_3, "copies 0", "CUPTI is taken by another tool"},
    {"a_sharer_after_us", "sharer", "after", CUPTI_13_3,
     "brief 20, demo::tiled<16> 2, endless 1, slow 3, copies 0", NULL},
    {"a_sharer_first", "sharer", "before", CUPTI_13_3, "brief 20, demo::tiled<16> 2, copies 0",
     NULL},
};

static struct gs_result run(const char *const *argv, const char *const *more)
{
    remove(GS_TRACE_FILE);
    const char *const *env =
        GS_LIST(GS_SIM_LIBRARY_PATH, "CUDA_SIM_CLOCK=virtual", "CUDA_SIM_DRIVER_VERSION=13030",
                "GPUSPAN=1", "GPUSPAN_OUTPUT=" GS_TRACE_FILE);
    return GS_RUN_OK(.argv = argv, .env = gs_list_join(env, more));
}

#define INJECTED "CUDA_INJECTION64_PATH=" GS_LIB_DIR "/libgpuspan_cuda.so.0"

static void check(void **state)
{
    const struct meeting *meeting = *state;
    const char *const *argv = GS_LIST(OTHER_TOOL, meeting->tool, meeting->order);
    const char *expected = meeting->notice ? UNDISTURBED : WHOLE;
    assert_string_equal(run(argv, GS_LIST(meeting->version)).out, expected);

    struct gs_result result = run(argv, GS_LIST(meeting->version, INJECTED));
    assert_string_equal(result.out, expected);
    struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
    assert_tally(trace, meeting->tally);
    assert_int_equal(gs_count_occurrences(result.err, "\n"), meeting->notice != NULL);
    if (meeting->notice)
        gs_assert_contains(notice_of(trace), meeting->notice);
}

static void linked_code_goes_on_with_event_pairs(void **state)
{
    const char *const *argv = GS_LIST(OTHER_TOOL "_linked", "proton", "after");
    assert_string_equal(run(argv, GS_LIST(INJECTED)).out, UNDISTURBED);
    assert_tally(gs_trace_read(GS_TRACE_FILE),
                 "brief 20, demo::tiled<16> 2, slow 3, copies 0, untimed_other_tool 1");
}

static void a_linked_program_needs_cupti_only_for_hashes(void **state)
{
    for (const char *const *tool = GS_LIST("kineto", "proton"); *tool; tool++) {
        for (const char *const *version = GS_LIST(CUPTI_13_0, CUPTI_13_3); *version; version++) {
            struct gs_result result =
                run(GS_LIST(OTHER_TOOL "_linked", *tool, "after"), GS_LIST(*version));
            assert_string_equal(result.out, UNDISTURBED);
            struct gs_trace trace = gs_trace_read(GS_TRACE_FILE);
            assert_tally(trace, "brief 20, demo::tiled<16> 2, endless 1, slow 3, copies 0");
            bool keeps_code = strcmp(*tool, "kineto") == 0;
            assert_string_equal(gs_cuda_kernels(trace, "brief").items->shader->hash_of,
                                keeps_code ? "machine-code" : "name");
            assert_int_equal(gs_count_occurrences(result.err, "hashed by name"), !keeps_code);
        }
    }
}

static void a_tool_after_the_window_costs_nothing(void **state)
{
    struct gs_result result =
        run(GS_LIST(OTHER_TOOL, "kineto", "after"), GS_LIST(INJECTED, "GPUSPAN_DURATION=50"));
    assert_string_equal(result.out, UNDISTURBED);
    gs_assert_lacks(result.err, "CUPTI");
    assert_tally(gs_trace_read(GS_TRACE_FILE), "slow 3, copies 0");
}

int main(void)
{
    struct CMUnitTest tests[3 + GS_COUNT_OF(meetings)] = {
        GS_TEST(linked_code_goes_on_with_event_pairs),
        GS_TEST(a_linked_program_needs_cupti_only_for_hashes),
        GS_TEST(a_tool_after_the_window_costs_nothing),
    };
    for (size_t i = 0; i < GS_COUNT_OF(meetings); i++)
        tests[3 + i] = (struct CMUnitTest){meetings[i].name, check, gs_test_setup, gs_test_teardown,
                                           (void *)&meetings[i]};
    return GS_RUN_TESTS(tests);
}
