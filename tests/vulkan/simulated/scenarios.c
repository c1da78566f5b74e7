/* The program that the tests trace on the simulated driver: scenarios NAME [NUMBER [NUMBER]]. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/vulkan/simulated/script.h"

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

static struct gs_script script;
static struct gs_script_buffer buffers[GS_SCRIPT_MAX_QUEUES];
static unsigned long numbers[2];

static const VkCommandBufferInheritanceInfo outside_a_pass = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};

/* A draw pass of three, three dispatches and a fill, as far as the queue can run them. */
static void record_mixture(struct gs_script_buffer *buffer, VkCommandPool pool, VkQueueFlags flags,
                           VkCommandBufferUsageFlags usage)
{
    gs_script_begin(&script, buffer, pool, usage, NULL);
    if (flags & VK_QUEUE_GRAPHICS_BIT) {
        gs_script_begin_pass(&script, buffer, 0);
        gs_script_draw(&script, buffer, 3);
        gs_script_end_pass(&script, buffer);
    }
    if (flags & VK_QUEUE_COMPUTE_BIT)
        gs_script_dispatch(&script, buffer, 3);
    gs_script_fill(&script, buffer);
    gs_commands_end(buffer->handle);
}

static struct gs_script_submit alone(struct gs_script_buffer *buffer)
{
    return (struct gs_script_submit){.batches = {{{buffer}, 1}}, .batch_count = 1};
}

static void submit_on_first_queue(struct gs_script_submit call)
{
    GS_VK_CHECK(gs_script_submit(&script, &script.queues[0], &call));
}

/* NUMBER rounds on every queue, NUMBER milliseconds apart, with each way to submit and wait. */
static void rounds(void)
{
    static const uint32_t first_gpu = 1;
    const VkDeviceGroupSubmitInfo masks = {.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                           .commandBufferCount = 1,
                                           .pCommandBufferDeviceMasks = &first_gpu};
    VkCommandPool pools[GS_SCRIPT_MAX_QUEUES] = {0};
    VkFence fences[GS_SCRIPT_MAX_QUEUES] = {0};
    for (uint32_t i = 0; i < script.queue_count; i++) {
        pools[i] = gs_script_pool(&script, &script.queues[i]);
        fences[i] = gs_gpu_fence(&script.gpu);
    }
    for (unsigned long round = 0; round < numbers[0]; round++) {
        bool with_fences = round & 2;
        for (uint32_t i = 0; i < script.queue_count; i++) {
            record_mixture(&buffers[i], pools[i], script.queues[i].flags, 0);
            struct gs_script_submit call = alone(&buffers[i]);
            call.use_submit2 = round & 1;
            call.chain = round & 4 ? &masks : NULL;
            call.fence = with_fences ? fences[i] : VK_NULL_HANDLE;
            GS_VK_CHECK(gs_script_submit(&script, &script.queues[i], &call));
        }
        for (uint32_t i = 0; with_fences && i < script.queue_count; i++)
            gs_gpu_wait(&script.gpu, fences[i]);
        if (!with_fences)
            GS_VK_CHECK(vkDeviceWaitIdle(script.gpu.device));
        usleep((useconds_t)numbers[1] * 1000);
    }
}

/* One dispatch of NUMBER ticks, between short ones. */
static void long_dispatch(void)
{
    gs_script_begin(&script, buffers, script.gpu.pool, 0, NULL);
    gs_script_dispatch(&script, buffers, 1);
    vkCmdDispatch(buffers->handle, (uint32_t)numbers[0], 1, 1);
    gs_script_note(buffers, &(struct gs_script_action){.command = "vkCmdDispatch",
                                                       .arg_count = 3,
                                                       .args = {numbers[0], 1, 1}});
    gs_script_dispatch(&script, buffers, 1);
    gs_commands_end(buffers->handle);
    submit_on_first_queue(alone(buffers));
}

/* Three pairs of dispatches, with each kind of barrier between them. */
static void barriers(void)
{
    const VkDependencyInfo nothing = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO};
    gs_script_begin(&script, buffers, script.gpu.pool, 0, NULL);
    gs_script_dispatch(&script, buffers, 2);
    gs_commands_barrier(buffers->handle);
    gs_script_dispatch(&script, buffers, 2);
    GS_VK(&script.gpu, vkCmdPipelineBarrier2)(buffers->handle, &nothing);
    gs_script_dispatch(&script, buffers, 2);
    gs_commands_end(buffers->handle);
    submit_on_first_queue(alone(buffers));
}

/* Every argument differs, and what it points to or counts is there and zeroed. */
static uint64_t argument(size_t size, size_t number)
{
    static const uint64_t zeros[1 << 13];
    return size == sizeof(uint32_t) ? 8 * number : (uint64_t)&zeros[number];
}

#define TYPE(type, number) type
#define WORD(type, number) argument(sizeof(type), number)
#define VALUE(type, number) (type) WORD(type, number)
#define CALL(name, category, ...)                                                                 \
    {                                                                                             \
        typedef void function(VkCommandBuffer, GS_EACH_PARAMETER(TYPE, __VA_ARGS__));             \
        ((function *)gs_gpu_function(&script.gpu, #name))(buffers->handle,                        \
                                                          GS_EACH_PARAMETER(VALUE, __VA_ARGS__)); \
        const uint64_t args[] = {GS_EACH_PARAMETER(WORD, __VA_ARGS__)};                           \
        note_call(#name, args, GS_COUNT_OF(args));                                                \
    }

static void note_call(const char *command, const uint64_t *args, size_t count)
{
    struct gs_script_action action = {.command = command, .arg_count = count};
    memcpy(action.args, args, count * sizeof *args);
    gs_script_note(buffers, &action);
}

static void entry_points(void)
{
    gs_script_begin(&script, buffers, script.gpu.pool, 0, NULL);
    vkCmdBindPipeline(buffers->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, script.graphics);
    vkCmdBindPipeline(buffers->handle, VK_PIPELINE_BIND_POINT_COMPUTE, script.compute);
    GS_ACTIONS(CALL)
    gs_commands_end(buffers->handle);
    submit_on_first_queue(alone(buffers));
}

/* One simultaneous-use primary, twice on each queue. */
static void shared_buffer(void)
{
    record_mixture(buffers, script.gpu.pool, script.queues[0].flags, SIMULTANEOUS);
    buffers->fate = script.queue_count > 1 ? GS_LOSS_SHARED_BUFFER : GS_LOSS_NONE;
    struct gs_script_submit call = alone(buffers);
    for (uint32_t i = 0; i < 2 * script.queue_count; i++)
        GS_VK_CHECK(gs_script_submit(&script, &script.queues[i / 2], &call));
}

static void twice_in_a_batch(void)
{
    record_mixture(buffers, script.gpu.pool, script.queues[0].flags, SIMULTANEOUS);
    submit_on_first_queue(
        (struct gs_script_submit){.batches = {{{buffers, buffers}, 2}}, .batch_count = 1});
}

/* A plain secondary once and a simultaneous-use one twice, between a primary's own dispatches. */
static void secondaries(void)
{
    for (uint32_t i = 1; i <= 2; i++) {
        gs_script_begin(&script, &buffers[i], script.gpu.pool, i == 2 ? SIMULTANEOUS : 0,
                        &outside_a_pass);
        gs_script_dispatch(&script, &buffers[i], 3);
        gs_commands_end(buffers[i].handle);
    }
    buffers[2].fate = GS_LOSS_SHARED_SECONDARY;
    gs_script_begin(&script, buffers, script.gpu.pool, 0, NULL);
    gs_script_dispatch(&script, buffers, 1);
    gs_script_execute(buffers, &buffers[2]);
    gs_script_execute(buffers, &buffers[1]);
    gs_script_execute(buffers, &buffers[2]);
    gs_script_dispatch(&script, buffers, 1);
    gs_commands_end(buffers->handle);
    submit_on_first_queue(alone(buffers));
}

/* A pass of two draws, suspended, and resumed for three more by a simultaneous-use buffer. */
static void shared_resume(void)
{
    for (uint32_t i = 0; i < 2; i++) {
        gs_script_begin(&script, &buffers[i], script.gpu.pool, i ? SIMULTANEOUS : 0, NULL);
        gs_script_begin_pass(&script, &buffers[i],
                             i ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT);
        gs_script_draw(&script, &buffers[i], 2 + i);
        gs_script_end_pass(&script, &buffers[i]);
        gs_commands_end(buffers[i].handle);
    }
    buffers[1].fate = GS_LOSS_SHARED_RESUME;
    submit_on_first_queue(
        (struct gs_script_submit){.batches = {{{&buffers[0], &buffers[1]}, 2}}, .batch_count = 1});
}

/* A batch that finishes, then one behind a semaphore. If NUMBER is 0, nobody ever signals it. */
static void wait_before_signal(void)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore gate;
    GS_VK_CHECK(vkCreateSemaphore(script.gpu.device, &info, NULL, &gate));
    gs_gpu_own(&script.gpu, VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)gate);
    for (uint32_t i = 0; i < 2; i++)
        record_mixture(&buffers[i], script.gpu.pool, script.queues[0].flags, 0);
    submit_on_first_queue(alone(&buffers[0]));

    buffers[1].fate = numbers[0] ? GS_LOSS_NONE : GS_LOSS_UNFINISHED;
    struct gs_script_submit call = alone(&buffers[1]);
    call.use_submit2 = true;
    call.gate = gate;
    submit_on_first_queue(call);
    if (!numbers[0])
        exit(0);
    usleep(30000);
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1};
    GS_VK_CHECK(GS_VK(&script.gpu, vkSignalSemaphore)(script.gpu.device, &signal));
}

/* A batch that finishes, and three more that the driver is set to hang on or lose. If NUMBER is 1,
 * the program then dies as many do, without its exit handlers. */
static void device_loss(void)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < 4 && result == VK_SUCCESS; i++) {
        record_mixture(&buffers[i], script.gpu.pool, script.queues[0].flags, 0);
        buffers[i].fate = i > 0 ? GS_LOSS_DEVICE_LOST : GS_LOSS_NONE;
        struct gs_script_submit call = alone(&buffers[i]);
        result = gs_script_submit(&script, &script.queues[0], &call);
        if (i == 0)
            GS_VK_CHECK(vkQueueWaitIdle(script.queues[0].handle));
    }
    if (result == VK_SUCCESS)
        result = vkQueueWaitIdle(script.queues[0].handle);
    if (result != VK_ERROR_DEVICE_LOST)
        gs_gpu_fail("the device", "was not lost");
    fflush(stdout);
    if (numbers[0])
        _exit(0);
}

/* A batch that finishes, and one that a reset kills. The program hears of it from a wait or the
 * next submit, long after the layer has seen the fence. */
static void gpu_reset(void)
{
    VkFence fence = gs_gpu_fence(&script.gpu);
    for (uint32_t i = 0; i < 3; i++) {
        record_mixture(&buffers[i], script.gpu.pool, script.queues[0].flags, 0);
        buffers[i].fate = i > 0 ? GS_LOSS_DEVICE_LOST : GS_LOSS_NONE;
        struct gs_script_submit call = alone(&buffers[i]);
        call.fence = fence;
        VkResult result = gs_script_submit(&script, &script.queues[0], &call);
        usleep(i == 1 ? 400000 : 0);
        if (result == VK_SUCCESS)
            result = vkWaitForFences(script.gpu.device, 1, &fence, VK_TRUE, UINT64_MAX);
        if (result == VK_ERROR_DEVICE_LOST)
            return;
        GS_VK_CHECK(vkResetFences(script.gpu.device, 1, &fence));
    }
    gs_gpu_fail("the device", "was not lost");
}

/* Waits with a fence, which leaves the layer to collect it later. */
static void run_mixture(void)
{
    buffers->handle = VK_NULL_HANDLE;
    record_mixture(buffers, script.gpu.pool, script.queues[0].flags, 0);
    struct gs_script_submit call = alone(buffers);
    call.fence = gs_gpu_fence(&script.gpu);
    submit_on_first_queue(call);
    gs_gpu_wait(&script.gpu, call.fence);
}

/* Destroys an instance before its device, and starts again. */
static void orphaned_device(void)
{
    static volatile VkDevice orphan; /* for the leak checker to find */
    run_mixture();
    orphan = script.gpu.device;
    gs_gpu_release_all(&script.gpu);
    vkDestroyInstance(script.gpu.instance, NULL);
    gs_script_init(&script);
    if (script.gpu.device == orphan)
        gs_gpu_fail("the orphan", "was freed");
    run_mixture();
}

/* One device after the other: on the first GPU, the second, and the first again. */
static void gpus_in_turn(void)
{
    for (uint32_t i = 0; i < 3; i++) {
        gs_gpu_finish(&script.gpu);
        gs_script_init_on(&script, i % 2);
        run_mixture();
    }
}

/* A buffer of NUMBER draws to 32 views, which is freed; then NUMBER small ones, all kept. */
static void query_spike(void)
{
    const VkRenderingInfo views = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                   .renderArea = GS_TARGET_AREA,
                                   .viewMask = UINT32_MAX};
    gs_script_begin(&script, buffers, script.gpu.pool, 0, NULL);
    GS_VK(&script.gpu, vkCmdBeginRendering)(buffers->handle, &views);
    gs_script_draw(&script, buffers, (uint32_t)numbers[0]);
    gs_script_end_pass(&script, buffers);
    gs_commands_end(buffers->handle);
    vkFreeCommandBuffers(script.gpu.device, script.gpu.pool, 1, &buffers->handle);

    script.actions_recorded = 0;
    for (unsigned long i = 0; i < numbers[1]; i++) {
        buffers->handle = VK_NULL_HANDLE;
        gs_script_begin(&script, buffers, script.gpu.pool, 0, NULL);
        gs_script_dispatch(&script, buffers, 1);
        gs_commands_end(buffers->handle);
        submit_on_first_queue(alone(buffers));
    }
}

/* With binaries, Vulkan ignores a stage's code. */
static void pipeline_binaries(void)
{
    const uint64_t binary = 1;
    /* VkPipelineBinaryInfoKHR, which older headers lack. */
    const struct {
        VkBaseInStructure base;
        uint32_t count;
        const uint64_t *binaries;
    } binaries = {{.sType = (VkStructureType)1000483002}, 1, &binary};
    const VkShaderModuleCreateInfo garbage = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                              .codeSize = 4096,
                                              .pCode = (const uint32_t *)16};
    const VkComputePipelineCreateInfo compute = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .pNext = &binaries,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &garbage,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = script.gpu.layout,
    };
    GS_VK_CHECK(vkCreateComputePipelines(script.gpu.device, VK_NULL_HANDLE, 1, &compute, NULL,
                                         &script.compute));
    gs_gpu_own(&script.gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)script.compute);

    struct gs_graphics_info graphics;
    gs_graphics_info_init(&graphics, &script.gpu, &(struct gs_target){0});
    gs_graphics_info_add(&graphics, compute.stage);
    graphics.stages[0].stage = VK_SHADER_STAGE_VERTEX_BIT;
    gs_graphics_info_use_dynamic_rendering(&graphics);
    graphics.rendering.pNext = &binaries;
    script.graphics = gs_gpu_graphics_from(&script.gpu, &graphics.pipeline);
    run_mixture();
}

/* The driver offers any vkCmd*. */
static void unknown_commands(void)
{
    gs_gpu_function(&script.gpu, "vkCmdSetFutureStateEXT");
    gs_gpu_function(&script.gpu, "vkCmdDrawFutureEXT");
    gs_gpu_function(&script.gpu, "vkCmdDrawFutureEXT");
    gs_gpu_function(&script.gpu, "vkCmdDispatchFutureEXT");
    run_mixture();
}

/* Uses most of what the layer allocates for. */
static void everything(void)
{
    secondaries();
    GS_VK_CHECK(vkDeviceWaitIdle(script.gpu.device));
    for (size_t i = 0; i < GS_COUNT_OF(buffers); i++)
        buffers[i].handle = VK_NULL_HANDLE;
    rounds();
}

static void random_use(void)
{
    gs_script_run_random(&script, numbers[0]);
}

static VkQueryPool create_query(void)
{
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = 1};
    VkQueryPool pool;
    GS_VK_CHECK(vkCreateQueryPool(script.gpu.device, &info, NULL, &pool));
    return pool;
}

/* From here on invalid or unsafe on purpose, to show that the driver notices. */
static void unreset_query(void)
{
    VkCommandBuffer commands = gs_commands_start(&script.gpu, 0);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, create_query(), 0);
    gs_gpu_run(&script.gpu, commands);
}

static void wait_for_old_query(void)
{
    VkQueryPool pool = create_query();
    VkCommandBuffer commands = gs_commands_start(&script.gpu, 0);
    vkCmdResetQueryPool(commands, pool, 0, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    gs_gpu_run(&script.gpu, commands);
    commands = gs_commands_start(&script.gpu, 0);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 1, script.gpu.output.handle, 0, sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    gs_gpu_run(&script.gpu, commands);
}

static void reset_while_pending(void)
{
    record_mixture(buffers, script.gpu.pool, script.queues[0].flags, 0);
    submit_on_first_queue(alone(buffers));
    GS_VK_CHECK(vkResetCommandBuffer(buffers->handle, 0));
}

static void leak(void)
{
    VkFence fence;
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    GS_VK_CHECK(vkCreateFence(script.gpu.device, &info, NULL, &fence));
}

int main(int argc, char **argv)
{
#define SCENARIO(function)  \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(rounds),        SCENARIO(long_dispatch),      SCENARIO(entry_points),
        SCENARIO(shared_buffer), SCENARIO(secondaries),        SCENARIO(shared_resume),
        SCENARIO(device_loss),   SCENARIO(wait_before_signal), SCENARIO(everything),
        SCENARIO(random_use),    SCENARIO(unreset_query),      SCENARIO(reset_while_pending),
        SCENARIO(leak),          SCENARIO(wait_for_old_query), SCENARIO(twice_in_a_batch),
        SCENARIO(gpu_reset),     SCENARIO(orphaned_device),    SCENARIO(gpus_in_turn),
        SCENARIO(query_spike),   SCENARIO(pipeline_binaries),  SCENARIO(unknown_commands),
        SCENARIO(barriers),
    };
    for (int i = 2; i < argc && i < 4; i++)
        numbers[i - 2] = strtoul(argv[i], NULL, 10);
    for (size_t i = 0; argc > 1 && i < GS_COUNT_OF(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) != 0)
            continue;
        gs_script_init(&script);
        scenarios[i].run();
        gs_gpu_finish(&script.gpu);
        return 0;
    }
    gs_gpu_fail("usage", "scenarios NAME [NUMBER [NUMBER]]");
}
