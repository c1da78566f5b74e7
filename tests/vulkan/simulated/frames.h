/* The frame that frames.c draws. Each of its buffers is one pass. */
#ifndef GPUSPAN_TESTS_VULKAN_SIMULATED_FRAMES_H
#define GPUSPAN_TESTS_VULKAN_SIMULATED_FRAMES_H

#define GS_FRAME_DRAWS 5000
#define GS_FRAME_RUNS 250
#define GS_FRAME_BUFFERS 20
#define GS_FRAME_SHADERS 5

#endif
