/* What the scenarios for the simulated driver are written with. A scenario prints each action that
 * it submits, as "QUEUE FATE COMMAND ARGUMENT...", where the fate is a gs_loss, 0 for timed. */
#ifndef GPUSPAN_TESTS_VULKAN_SIMULATED_SCRIPT_H
#define GPUSPAN_TESTS_VULKAN_SIMULATED_SCRIPT_H

#include "model/losses.h"
#include "tests/vulkan/driver/actions.h"
#include "tests/vulkan/workloads/gpu/pipeline.h"

#define GS_SCRIPT_MAX_QUEUES 16
#define GS_SCRIPT_MAX_BATCHES 2
#define GS_SCRIPT_MAX_BUFFERS 3

struct gs_script_queue {
    VkQueue handle;
    uint32_t family;
    uint32_t number; /* as in the driver's log */
    VkQueueFlags flags;
    enum gs_loss fate; /* of all that runs on it */
};

/* A device with every queue that the driver has. */
struct gs_script {
    struct gs_gpu gpu;
    VkPipeline compute;
    VkPipeline graphics;
    struct gs_script_queue queues[GS_SCRIPT_MAX_QUEUES];
    uint32_t queue_count;
    uint32_t actions_recorded;
};

struct gs_script_action {
    bool in_secondary;
    enum gs_loss fate; /* that secondary's */
    const char *command;
    size_t arg_count;
    uint64_t args[GS_ACTION_MAX_ARGS];
};

/* A command buffer, and what it will run. */
struct gs_script_buffer {
    VkCommandBuffer handle;
    enum gs_loss fate; /* of its own actions, not its secondaries' */
    GS_ARRAY(struct gs_script_action) actions;
};

struct gs_script_batch {
    struct gs_script_buffer *buffers[GS_SCRIPT_MAX_BUFFERS];
    uint32_t count;
};

struct gs_script_submit {
    struct gs_script_batch batches[GS_SCRIPT_MAX_BATCHES];
    uint32_t batch_count;
    bool use_submit2;
    const void *chain; /* on each VkSubmitInfo */
    VkSemaphore gate;  /* a timeline that vkQueueSubmit2 waits for to be 1 */
    VkFence fence;
};

/* On every GPU of the group. */
void gs_script_init(struct gs_script *script);
void gs_script_init_on(struct gs_script *script, uint32_t lone_gpu_index);
VkCommandPool gs_script_pool(struct gs_script *script, const struct gs_script_queue *queue);

/* A secondary if `inheritance` is given. Allocates from `pool` if there is no handle yet. */
void gs_script_begin(struct gs_script *script, struct gs_script_buffer *buffer, VkCommandPool pool,
                     VkCommandBufferUsageFlags usage,
                     const VkCommandBufferInheritanceInfo *inheritance);
void gs_script_begin_pass(const struct gs_script *script, struct gs_script_buffer *buffer,
                          VkRenderingFlags flags);
void gs_script_end_pass(const struct gs_script *script, struct gs_script_buffer *buffer);
/* Each draw and dispatch of a run has a size, and so a length in ticks, of its own. */
void gs_script_draw(struct gs_script *script, struct gs_script_buffer *buffer, uint32_t count);
void gs_script_dispatch(struct gs_script *script, struct gs_script_buffer *buffer, uint32_t count);
void gs_script_fill(const struct gs_script *script, struct gs_script_buffer *buffer);
void gs_script_execute(struct gs_script_buffer *buffer, struct gs_script_buffer *secondary);
void gs_script_note(struct gs_script_buffer *buffer, const struct gs_script_action *action);

VkResult gs_script_submit(const struct gs_script *script, const struct gs_script_queue *queue,
                          const struct gs_script_submit *submit);

/* A random valid sequence of records, resets, frees and submits on the first family. */
void gs_script_run_random(struct gs_script *script, uint64_t seed);

#endif
