/* What event pairs and CUPTI's activity records share: which of the two times the work, and how
 * devices, streams and launches appear in the trace. Any thread may call these functions. */
#ifndef GPUSPAN_CUDA_COMMON_SESSION_H
#define GPUSPAN_CUDA_COMMON_SESSION_H

#include "cuda/common/driver.h"
#include "writer/front_end/launch.h"

/* How a kernel was launched. */
struct gs_cuda_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint64_t shared_bytes;
};

/* It is set while CUPTI records every kernel. The linked wrappers then only forward. */
extern atomic_bool gs_cuda_has_activity_records;
/* In a linked program, it says why CUPTI does not show us the code that is loaded, or is NULL. */
extern const char *gs_cuda_why_code_is_unseen;
/* It is set while this thread's calls of the driver are ours, and not the program's. */
extern _Thread_local bool gs_cuda_is_reading_events;

/* Asks the driver about a device, writes its record, and returns that. */
struct gs_device_record gs_cuda_record_device(struct gs_trace *trace, CUdevice device,
                                              double resolution_ns, bool is_calibrated);
/* `timing` is "event-pair" or "cupti-activity". The track is never freed. */
const struct gs_track *gs_cuda_stream_track(struct gs_trace *trace, unsigned device,
                                            uint64_t stream_id, const char *timing);
void gs_cuda_add_shape_args(struct gs_span_group *group, const struct gs_cuda_shape *shape);

#endif
