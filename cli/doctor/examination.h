/* Examines one API: lists its devices, measures each untraced, then traces each by every way in. */
#ifndef GPUSPAN_CLI_DOCTOR_EXAMINATION_H
#define GPUSPAN_CLI_DOCTOR_EXAMINATION_H

#include "cli/doctor/probe_runner.h"

/* Set `checkup->api`, and the rest to zero. It blocks, on the main thread, and after a stop signal
 * the result means nothing. `frame_ns` is how long to measure a frame on each device, or 0. */
void gs_examine(struct gs_probe_runner *runner, struct gs_api_checkup *checkup, uint64_t frame_ns);

#endif
