#include <string.h>

#include "tests/cuda/scenarios/scene.h"
#include "tests/cuda/simulated/control.h"
#include "tests/faults/program/job.h"

static cudaStream_t stream;
static uint64_t kernels_before;

void gs_job_start(void)
{
    stream = gs_new_stream();
    kernels_before = gs_sim_counts_so_far().kernels;
}

void gs_job_launch(unsigned count)
{
    gs_launch(GS_INSTANT, stream, count);
}

void gs_job_hang(void)
{
    gs_launch(GS_ENDLESS, stream, 1);
}

void gs_job_wait(void)
{
    gs_wait();
}

bool gs_job_await(unsigned count, const char *call)
{
    gs_job_launch(count);
    if (strcmp(call, "cudaDeviceSynchronize") == 0) {
        gs_job_wait();
    } else if (strcmp(call, "cudaStreamSynchronize") == 0) {
        GS_CHECK(cudaStreamSynchronize(stream));
    } else if (strcmp(call, "cudaEventSynchronize") == 0) {
        cudaEvent_t event;
        GS_CHECK(cudaEventCreate(&event));
        GS_CHECK(cudaEventRecord(event, stream));
        GS_CHECK(cudaEventSynchronize(event));
    } else {
        return false;
    }
    return true;
}

/* Simulated kernels run no code, so the total is the driver's. */
uint64_t gs_job_finish(void)
{
    gs_job_wait();
    GS_CHECK(cudaStreamDestroy(stream));
    GS_CHECK(cudaDeviceReset());
    return gs_sim_counts_so_far().kernels - kernels_before;
}
