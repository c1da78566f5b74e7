#include <gpuspan.h>

#include "tests/faults/program/job.h"

static uint64_t total;

void gs_job_start(void)
{
    total = 0;
}

void gs_job_launch(unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        GPUSPAN_ZONE("one");
        total++;
    }
}

void gs_job_hang(void)
{
    (void)gpuspan_begin(GPUSPAN_MAIN, gpuspan_intern("endless", NULL));
}

void gs_job_wait(void)
{
    (void)gpuspan_flush(GPUSPAN_MAIN);
}

bool gs_job_await(unsigned count, const char *call)
{
    (void)count, (void)call;
    return false;
}

uint64_t gs_job_finish(void)
{
    gs_job_wait();
    return total;
}
