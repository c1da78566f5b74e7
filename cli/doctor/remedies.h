/* From what a probe did to what is wrong, and what to do about it. Only the main thread may call
 * these functions, and they may block on the disk. A finding's texts are interned. */
#ifndef GPUSPAN_CLI_DOCTOR_REMEDIES_H
#define GPUSPAN_CLI_DOCTOR_REMEDIES_H

#include "cli/doctor/probe_runner.h"
#include "model/losses.h"

/* What the trace of a probe's job holds. */
struct gs_job_trace {
    bool is_complete;
    bool is_whole;      /* It has each of the job's kernels once, and lost nothing. */
    uint64_t kernels;   /* These are timed, and have a hash. */
    enum gs_loss loss;  /* This is the first reason that it counts. */
    const char *notice; /* This is the first, or NULL. */
    struct gs_timing timing;
};

/* Checks that a part of the installation is there. */
struct gs_finding gs_check_part(const char *place);

/* These judge the untraced actions "list" and "measure". */
struct gs_finding gs_judge_listing(const struct gs_doctor_api *api, const struct gs_trial *trial);
struct gs_finding gs_judge_device(const struct gs_doctor_api *api, const struct gs_trial *trial);

/* Judges a traced job, on a device that ran it untraced. `checkup` has the ways before this one. */
struct gs_finding gs_judge_way(const struct gs_api_checkup *checkup, const struct gs_way *way,
                               const struct gs_trial *trial, const struct gs_job_trace *trace);

/* These judge the job that measures a frame, and one of its traces that is not whole. */
struct gs_finding gs_judge_frame_job(const struct gs_doctor_api *api, const struct gs_trial *trial);
struct gs_finding gs_judge_frame_trace(const struct gs_trial *trial, const char *level,
                                       enum gs_loss loss);

#endif
