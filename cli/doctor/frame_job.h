/* Runs the frame on a Vulkan device, untraced and at each level of detail, and reads its traces. */
#ifndef GPUSPAN_CLI_DOCTOR_FRAME_JOB_H
#define GPUSPAN_CLI_DOCTOR_FRAME_JOB_H

#include "cli/doctor/checkup.h"
#include "cli/doctor/lab.h"

/* Fills in the device's `frame`. Its launcher must have worked. */
void gs_examine_frame(struct gs_lab *lab, struct gs_api_checkup *checkup, size_t device,
                      uint64_t length_ns);

#endif
