/* Under the launcher, what a program has waited for outlives it, and the rest is counted. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "base/array.h"
#include "tests/cuda/simulated/truth.h"
#include "tests/faults/program/steps.h"
#include "tests/faults/ways.h"
#include "tests/support/census.h"

#define STUCK 7
#define LAUNCH_STUCK "launch=7"
#define ENDING_COUNT 5
#define MANY 3000

static const struct gs_job_way *way_named(const char *name)
{
    for (size_t i = 0; i < gs_job_way_count; i++)
        if (strcmp(gs_job_ways[i].name, name) == 0)
            return &gs_job_ways[i];
    skip();
    return NULL;
}

struct run {
    const char *path;
    const char *const *steps;
    struct gs_process *process;
};

static struct run start(const char *way, const char *const *steps, const char *option)
{
    static unsigned count;
    struct run run = {gs_test_format("%u-%s.pftrace", ++count, way),
                      gs_list_join(GS_LIST("start"), steps), NULL};
    run.process = gs_job_run_start((struct gs_job_run){way_named(way), run.steps, GS_BY_LAUNCHER,
                                                       run.path, .env = GS_LIST(option)});
    return run;
}

static struct gs_census finish(struct run run)
{
    struct gs_result result = gs_process_wait(run.process);
    if (result.status > 0)
        gs_assert_status(result, 0);
    struct gs_census census = gs_census_of(run.path);
    assert_int_equal(census.status, GS_READ_COMPLETE);
    return census;
}

static void expect(struct run run, uint64_t timed, uint64_t untimed)
{
    struct gs_census census = finish(run);
    if (census.work == timed && census.lost == untimed)
        return;
    for (const char *const *step = run.steps; *step; step++)
        print_message("%s ", *step);
    gs_test_fail("%s: %s; expected %" PRIu64 " and %" PRIu64, run.path, gs_census_describe(census),
                 timed, untimed);
}

/* `hung` is how many launches the step `hang` makes. */
static void check_waits(const char *way, const char *option, const char *const *calls,
                        uint64_t hung)
{
    const char *const endings[ENDING_COUNT] = {"_exit", "exec", gs_test_format("raise=%d", SIGTERM),
                                               gs_test_format("raise=%d", SIGSEGV),
                                               gs_test_format("raise=%d", SIGKILL)};
    for (size_t call = 0; calls[call]; call++) {
        const char *await = gs_test_format("await=%s", calls[call]);
        struct run runs[ENDING_COUNT];
        for (size_t i = 0; i < ENDING_COUNT; i++)
            runs[i] = start(way, GS_LIST(await, endings[i]), option);
        struct run stuck =
            start(way, GS_LIST(await, "hang", LAUNCH_STUCK, endings[call % ENDING_COUNT]), option);
        for (size_t i = 0; i < ENDING_COUNT; i++)
            expect(runs[i], GS_ROUND, 0);
        expect(stuck, GS_ROUND, hung + STUCK);
    }
}

static void every_vulkan_wait_outlives_every_ending(void **state)
{
    check_waits("vulkan", NULL,
                GS_LIST("vkWaitForFences", "vkGetFenceStatus", "vkWaitSemaphores",
                        "vkGetSemaphoreCounterValue", "vkGetEventStatus", "vkGetQueryPoolResults",
                        "vkDeviceWaitIdle"),
                0);
}

static void every_opencl_wait_outlives_every_ending(void **state)
{
    check_waits("opencl", NULL,
                GS_LIST("clFinish", "clWaitForEvents", "clGetEventInfo", "clEnqueueReadBuffer",
                        "clEnqueueWriteBuffer", "clEnqueueMapBuffer"),
                1);
}

static void every_wait_for_cuda_event_pairs_outlives_every_ending(void **state)
{
    /* Without CUPTI in reach, the launcher leaves the timing to the pairs. */
    check_waits("cuda_pairs", "LD_LIBRARY_PATH=" GS_SIM_DIR,
                GS_LIST("cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize"),
                1);
}

static void cuda_activity_records_are_timed_or_counted(void **state)
{
    expect(start("cuda_activity",
                 GS_LIST("await=cudaDeviceSynchronize", "hang", LAUNCH_STUCK, "_exit"), NULL),
           GS_ROUND, 1 + STUCK);
    struct gs_census census =
        finish(start("cuda_activity", GS_LIST("await=cudaStreamSynchronize", "_exit"), NULL));
    assert_int_equal(census.work + census.lost, GS_ROUND);
}

static void every_detail_counts_just_the_unfinished(void **state)
{
    const char *const *details = GS_LIST("shader", "pass", "submit");
    for (size_t i = 0; details[i]; i++) {
        struct run run =
            start("vulkan", GS_LIST("await=vkWaitForFences", "hang", LAUNCH_STUCK, "_exit"),
                  gs_test_format("GPUSPAN_DETAIL=%s", details[i]));
        assert_int_equal(finish(run).lost, STUCK);
    }
}

static void work_outside_the_window_is_not_counted(void **state)
{
    const char *const *steps = GS_LIST("rounds=1", "frame", "rounds=1", "hang", LAUNCH_STUCK,
                                       "frame", LAUNCH_STUCK, "_exit");
    expect(start("vulkan", steps, "GPUSPAN_EVERY=2"), GS_ROUND, STUCK);
    expect(start("opencl", steps, "GPUSPAN_EVERY=2"), GS_ROUND, STUCK);
}

static void a_frame_too_large_to_read_at_its_fence_is_counted(void **state)
{
    const char *awaited = gs_test_format("awaited=%d", MANY);
    struct gs_census census =
        finish(start("vulkan", GS_LIST(awaited, "await=vkWaitForFences", "_exit"), NULL));
    assert_int_equal(census.work + census.lost, MANY);
    expect(start("vulkan", GS_LIST(awaited, "await=vkDeviceWaitIdle", "_exit"), NULL), MANY, 0);
}

/* The program polls while its work is in flight. */
static void a_layer_that_copies_mapped_memory_costs_no_results(void **state)
{
    const char *await = "await=vkGetSemaphoreCounterValue";
    expect(start("vulkan", GS_LIST(await, await, "rounds=1", "_exit"),
                 "VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct"),
           UINT64_C(3) * GS_ROUND, 0);
}

static void check_chain(const char *way, const char *await)
{
    const char *const *steps = GS_LIST("awaited=10", await);
    for (int i = 1; i < 5; i++)
        steps = gs_list_join(steps, GS_LIST("exec", "start", "awaited=10", await));
    expect(start(way, gs_list_join(steps, GS_LIST("_exit")), NULL), 50, 0);
}

static void a_chain_of_execs_has_every_launch(void **state)
{
    check_chain("vulkan", "await=vkWaitForFences");
    check_chain("opencl", "await=clEnqueueReadBuffer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(every_vulkan_wait_outlives_every_ending),
        GS_TEST(every_opencl_wait_outlives_every_ending),
        GS_TEST(every_wait_for_cuda_event_pairs_outlives_every_ending),
        GS_TEST(cuda_activity_records_are_timed_or_counted),
        GS_TEST(every_detail_counts_just_the_unfinished),
        GS_TEST(work_outside_the_window_is_not_counted),
        GS_TEST(a_frame_too_large_to_read_at_its_fence_is_counted),
        GS_TEST(a_layer_that_copies_mapped_memory_costs_no_results),
        GS_TEST(a_chain_of_execs_has_every_launch),
    };
    return GS_RUN_TESTS(tests);
}
