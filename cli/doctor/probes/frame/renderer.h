/* Runs the frame, and times it as a GPU-bound program would feel it: from the end of one frame to
 * the end of the next, which was already queued. That includes all that a layer adds. */
#ifndef GPUSPAN_CLI_DOCTOR_PROBES_FRAME_RENDERER_H
#define GPUSPAN_CLI_DOCTOR_PROBES_FRAME_RENDERER_H

#include "cli/doctor/probes/frame/scene.h"

#define GS_FRAMES_IN_FLIGHT 2
/* One for each pass, and one for the dispatches. */
#define GS_FRAME_BUFFERS (GS_FRAME_PASSES + 1)

struct gs_renderer {
    struct gs_vulkan_job job;
    struct gs_scene scene;
    VkQueryPool frame_ends;
    VkCommandBuffer buffers[GS_FRAMES_IN_FLIGHT][GS_FRAME_BUFFERS];
};

void gs_renderer_init(struct gs_renderer *renderer, unsigned device);
void gs_renderer_finish(const struct gs_renderer *renderer);

/* The size, in triangles for each draw, at which the frame takes this device a few milliseconds. */
uint32_t gs_renderer_calibrate(const struct gs_renderer *renderer);

/* 0 if the CPU was too slow to keep the GPU busy, in several tries. */
uint64_t gs_renderer_frame_ns(const struct gs_renderer *renderer, uint32_t size,
                              enum gs_frame_part left_out);

#endif
