/* A strict driver for what lavapipe can't show. Invalid use of Vulkan aborts the program.
 *
 * Variables, each with GPUSPAN_SIM_ before it:
 *   LOG           a file for the lines below
 *   FAMILIES      FLAGS:QUEUES:VALID_BITS,... with g, c, t, p for graphics, compute, transfer and
 *                 protected. Default: gct:1:64
 *   PERIOD_NS     of a tick. Default: 1
 *   WRAP_AFTER_NS the first family's counter wraps this long after the driver is loaded
 *   DRIFT_PPM     how much faster than PERIOD_NS says the counter really runs
 *   CALIBRATION   0 to be without VK_EXT_calibrated_timestamps
 *   OVERLAP_TICKS an action starts this long before the one ahead of it would end
 *   BARRIER_TICKS how long a barrier in one of the program's command buffers takes
 *   OVERTAKE      1 for the third, fifth... action of a batch to start before the one ahead of it
 *   LATE_BOTTOM   1 for timestamps at the bottom of the pipe to land in order, but only once a copy
 *                 waits for them, they are reset, or the batch ends. A barrier is not enough
 *   VENDOR        the vendorID
 *   GROUP_SIZE    1 or 2 GPUs
 *   FAIL_CALL     this one of the layer's own fallible calls, from 1, runs out of memory
 *   FAIL_LATER    1 to fail all after it too
 *   BLOCK_AT      the call for this submit of the program's, from 1, never returns
 *   HANG_AT       this submit of the program's command buffers, from 1, never finishes. Waiting
 *                 for it with no timeout loses the device, as a watchdog would
 *   RESET_TOLD_BY wait or submit: a reset kills the hung batch and signals its fence, and only such
 *                 a call reports the loss
 *   LOSE_AT       this submit of the program's command buffers loses the device
 *
 * vkCmdDraw and vkCmdDispatch take as many ticks as their first argument, and any other action
 * GS_SIM_ACTION_TICKS. A batch stays pending until someone asks after it, or for 20 ms.
 *
 * Lines of the log, with ticks that never wrap and CLOCK_BOOTTIME nanoseconds:
 *   ran QUEUE START_TICKS END_TICKS START_NS END_NS COMMAND ARGUMENT...
 *   batch ACTIONS TIMESTAMPS RESETS COPIES    the commands of each batch that had buffers
 *   failed CALL
 */
#ifndef GPUSPAN_TESTS_VULKAN_DRIVER_SIMULATED_H
#define GPUSPAN_TESTS_VULKAN_DRIVER_SIMULATED_H

#include <stdio.h>

#include "tests/vulkan/driver/icd.h"

#define GS_SIM_ACTION_TICKS 100

enum gs_sim_reset {
    GS_SIM_RESET_NEVER,
    GS_SIM_RESET_TOLD_BY_WAIT,
    GS_SIM_RESET_TOLD_BY_SUBMIT,
};

struct gs_sim_settings {
    struct gs_gpu gpu;
    FILE *log;
    uint64_t epoch_ns;
    uint64_t epoch_ticks;
    double true_period_ns;
    uint64_t overlap_ticks;
    uint64_t barrier_ticks;
    bool overtakes;
    bool has_late_bottom;
    uint64_t fail_call;
    bool fail_later;
    uint64_t hang_at;
    uint64_t block_at;
    enum gs_sim_reset reset;
    uint64_t lose_at;
};

const struct gs_sim_settings *gs_sim_settings(void);
uint64_t gs_sim_ns_at(uint64_t ticks);

extern const struct gs_entry_point gs_sim_recording_entry_points[];
extern const struct gs_entry_point gs_sim_queue_entry_points[];

/* Checks that `buffer` may run on `queue`, and marks all that it uses as pending. */
void gs_sim_buffer_acquire(VkCommandBuffer buffer, VkQueue queue);
void gs_sim_buffer_release(VkCommandBuffer buffer);
/* Runs a batch's buffers, no earlier than `start_ticks`, and advances the queue's time. */
void gs_sim_run(VkQueue queue, const VkCommandBuffer *buffers, size_t count, uint64_t start_ticks);

#endif
