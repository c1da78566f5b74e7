/* The same small job on each API. A program is steps.c and one of the files beside this.
 * A call that fails ends the program with status 1. For one thread at a time. */
#ifndef GPUSPAN_TESTS_FAULTS_PROGRAM_JOB_H
#define GPUSPAN_TESTS_FAULTS_PROGRAM_JOB_H

#include <stdbool.h>
#include <stdint.h>

/* Creates an instance and device, or a context, and launches nothing. Again after gs_job_finish. */
void gs_job_start(void);
/* So many dispatches, kernels or zones, each of which adds one to a total. Does not wait. */
void gs_job_launch(unsigned count);
/* One that does not end. */
void gs_job_hang(void);
/* Causes a flush, by the API's idle wait or by gpuspan_flush. */
void gs_job_wait(void);
/* Launches, and waits in the way that `call` names. Returns false if the job has no such way. */
bool gs_job_await(unsigned count, const char *call);
/* Waits, destroys all that gs_job_start made, and returns the total. The stand-ins for Vulkan and
 * OpenCL drivers compute nothing. */
uint64_t gs_job_finish(void);

#endif
