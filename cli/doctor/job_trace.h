/* Reads back the trace of a probe's job. */
#ifndef GPUSPAN_CLI_DOCTOR_JOB_TRACE_H
#define GPUSPAN_CLI_DOCTOR_JOB_TRACE_H

#include "cli/doctor/checkup.h"
#include "model/event.h"
#include "model/losses.h"

struct gs_job_trace {
    bool is_complete;
    uint64_t kernels;   /* timed, and with a hash */
    enum gs_loss loss;  /* the first reason that it counts */
    const char *notice; /* the first, or NULL */
    struct gs_timing timing;
};

/* The first reason that the record counts, or GS_LOSS_NONE. */
enum gs_loss gs_first_loss(const struct gs_event *record);

/* All zeros if the folder has no trace. */
struct gs_job_trace gs_job_trace_read(const char *folder);

/* It has each of the job's kernels once, and lost nothing. */
bool gs_job_trace_is_whole(const struct gs_job_trace *trace);

#endif
