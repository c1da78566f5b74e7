/* How devices, streams and launches appear in a trace, whether event pairs or CUPTI timed them. */
#ifndef GPUSPAN_CUDA_DESCRIBE_H
#define GPUSPAN_CUDA_DESCRIBE_H

#include "writer/front_end/front_end.h"

/* With no resolution and no calibration. `driver_version` is as cuDriverGetVersion gives it. */
struct gs_device_record gs_cuda_device_record(int number, const char *name, int driver_version);

/* `timing` is "event-pair" or "cupti-activity". */
const struct gs_track *gs_cuda_stream_track(struct gs_trace *trace, unsigned device,
                                            uint64_t stream_id, const char *timing);

/* How a kernel was launched. */
struct gs_cuda_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint64_t shared_bytes;
};

#define GS_CUDA_OWN_TRACKS 1024
#define GS_CUDA_SHARED_TRACKS 64
#define GS_CUDA_SHAPE_ARGS 7

/* Returns GS_CUDA_SHAPE_ARGS. */
size_t gs_cuda_shape_args(const struct gs_cuda_shape *shape, struct gs_arg *args);

#endif
