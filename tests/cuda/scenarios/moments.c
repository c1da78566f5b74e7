/* Work at moments far apart. */
#include <cudaProfiler.h>
#include <cuda_profiler_api.h>
#include <stdio.h>

#include "tests/cuda/scenarios/scene.h"
#include "tests/cuda/simulated/control.h"

#define SECOND_NS UINT64_C(1000000000)

#pragma weak gs_sim_pass_time

/* On a GPU, a millisecond stands for a second. */
static void pass_seconds(unsigned seconds)
{
    if (gs_sim_pass_time)
        gs_sim_pass_time(seconds * SECOND_NS);
    else
        gs_sleep_ms(seconds);
}

static void run(enum gs_kernel kernel, unsigned times)
{
    gs_launch(kernel, NULL, times);
    gs_wait();
}

/* An hour with work in each minute, then an idle one. */
void gs_scenario_hour(void)
{
    for (unsigned minute = 0; minute < 60; minute++) {
        gs_launch(GS_SLOW, NULL, 1);
        run(GS_BRIEF, 2);
        pass_seconds(60);
    }
    pass_seconds(3600);
    gs_launch(GS_LENGTHY, NULL, 5);
    run(GS_BRIEF, 2);
}

void gs_scenario_two_moments(void)
{
    run(GS_SLOW, 1);
    pass_seconds(100);
    gs_wait();
    run(GS_BRIEF, 2);
}

/* A wait for the device looks at the trigger. */
void gs_scenario_toggles_trigger(void)
{
    run(GS_SLOW, 1);
    FILE *trigger = fopen("trigger", "we");
    GS_CHECK(!trigger || fclose(trigger));
    gs_wait();
    run(GS_BRIEF, 10);
    GS_CHECK(remove("trigger"));
    gs_wait();
    run(GS_TILED_16, 1);
}

/* With no wait, so that work is still running at each start and stop. */
void gs_scenario_profiler_ranges(void)
{
    gs_launch(GS_SLOW, NULL, 1);
    GS_CHECK(cudaProfilerStart());
    gs_launch(GS_BRIEF, NULL, 3);
    GS_CHECK(cudaProfilerStop());
    gs_launch(GS_SLOW, NULL, 1);
    GS_CHECK(cuProfilerStart());
    gs_launch(GS_TILED_16, NULL, 2);
    GS_CHECK(cuProfilerStop());
    run(GS_SLOW, 1);
}

void gs_scenario_profiler_start_first(void)
{
    GS_CHECK(cudaProfilerStart());
    run(GS_BRIEF, 2);
}
