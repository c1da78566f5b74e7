/* From the times in CUPTI's records to the host's. CUPTI keeps its own clock, the wall clock: one
 * of ours would be every other tool's too, and from 12.6 to 13.0 can leave kernels with no times.
 */
#ifndef GPUSPAN_CUDA_CUPTI_CLOCK_H
#define GPUSPAN_CUDA_CUPTI_CLOCK_H

#include <cupti_result.h>
#include <stdint.h>

CUptiResult gs_cupti_clock_read(uint64_t *cupti_ns);
/* Before any record is read, and again in case the wall clock has been set. Not from a callback. */
CUptiResult gs_cupti_clock_update(void);

/* Calls nothing. 0, which means no time, stays 0. */
uint64_t gs_cupti_host_ns(uint64_t record_ns);

#endif
