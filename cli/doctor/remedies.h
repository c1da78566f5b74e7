/* From what a probe did to what is wrong, and what to do about it. */
#ifndef GPUSPAN_CLI_DOCTOR_REMEDIES_H
#define GPUSPAN_CLI_DOCTOR_REMEDIES_H

#include "cli/doctor/job_trace.h"
#include "cli/doctor/lab.h"

/* Whether a part of the installation is there. */
struct gs_finding gs_check_part(const char *place);

/* Of the untraced actions "list" and "measure". */
struct gs_finding gs_judge_listing(const struct gs_lab *lab, const struct gs_doctor_api *api,
                                   const struct gs_trial *trial);
struct gs_finding gs_judge_device(const struct gs_lab *lab, const struct gs_doctor_api *api,
                                  const struct gs_trial *trial);

/* Of a traced job, on a device that ran it untraced. `checkup` has the ways before this one. */
struct gs_finding gs_judge_way(const struct gs_lab *lab, const struct gs_api_checkup *checkup,
                               const struct gs_way *way, const struct gs_trial *trial,
                               const struct gs_job_trace *trace);

/* Of the job that measures a frame, and of one of its traces that is not whole. */
struct gs_finding gs_judge_frame_job(const struct gs_lab *lab, const struct gs_doctor_api *api,
                                     const struct gs_trial *trial);
struct gs_finding gs_judge_frame_trace(const struct gs_trial *trial, const char *level,
                                       enum gs_loss loss);

#endif
