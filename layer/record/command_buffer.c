#include "layer/record/command_buffer.h"

#include "layer/record/first_calls.h"
#include "layer/record/own_commands.h"
#include "layer/record/render_pass.h"
#include "writer/front_end/front_end.h"

#define BUCKET_BITS 14
/* Two threads that record neighbouring buffers must not share a cache line. */
#define BUFFER_ALIGNMENT 64

/* The program keeps calls on one pool apart. */
struct gs_command_pool {
    struct gs_family *family;
    bool is_protected;
    struct gs_command_buffer *buffers;
};

static gs_map_bucket buckets[1 << BUCKET_BITS];
struct gs_map gs_command_buffers = {buckets, BUCKET_BITS};
GS_LOCK_RESET_BY_FORK(map_lock);

/* Its actions can be counted only as they are recorded. */
static void note_unknown_buffer(const struct gs_device *device)
{
    gs_notice(device->trace, "memory ran out: the work of some command buffers is counted as "
                             "untimed once, however often it is submitted");
}

static bool add_buffer(struct gs_device *device, struct gs_command_pool *pool,
                       VkCommandBuffer handle, bool is_secondary)
{
    size_t size = sizeof(struct gs_command_buffer) + BUFFER_ALIGNMENT - 1;
    struct gs_command_buffer *buffer =
        aligned_alloc(BUFFER_ALIGNMENT, size - size % BUFFER_ALIGNMENT);
    if (!buffer)
        return false;
    *buffer = (struct gs_command_buffer){
        .device = device,
        .handle = handle,
        .is_secondary = is_secondary,
        .pool = pool,
        .next = pool->buffers,
        .link = &pool->buffers,
    };
    gs_mutex_lock(&map_lock);
    bool is_known = gs_map_put(&gs_command_buffers, (uintptr_t)handle, buffer);
    gs_mutex_unlock(&map_lock);
    if (!is_known) {
        free(buffer);
        return false;
    }
    if (pool->buffers)
        pool->buffers->link = &buffer->next;
    pool->buffers = buffer;
    return true;
}

static void drop_recording(struct gs_command_buffer *buffer)
{
    if (!buffer->device->is_inherited)
        gs_recording_release(buffer->recording);
    buffer->recording = NULL;
}

static void destroy_buffer(struct gs_command_buffer *buffer)
{
    gs_mutex_lock(&map_lock);
    gs_map_remove(&gs_command_buffers, (uintptr_t)buffer->handle);
    gs_mutex_unlock(&map_lock);
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    drop_recording(buffer);
    free(buffer);
}

void gs_command_pool_destroy(void *pool)
{
    struct gs_command_buffer *buffer = ((struct gs_command_pool *)pool)->buffers;
    while (buffer) {
        struct gs_command_buffer *next = buffer->next;
        destroy_buffer(buffer);
        buffer = next;
    }
    free(pool);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_CreateCommandPool(VkDevice handle,
                                                         const VkCommandPoolCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkCommandPool *created)
{
    struct gs_device *device = gs_device_of(handle);
    VkResult result = device->next.CreateCommandPool(handle, info, allocator, created);
    if (result != VK_SUCCESS || info->queueFamilyIndex >= device->family_count)
        return result;

    GS_KEEP_ERRNO;
    struct gs_command_pool *pool = malloc(sizeof *pool);
    if (pool)
        *pool = (struct gs_command_pool){
            .family = &device->families[info->queueFamilyIndex],
            .is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT,
        };
    if (!gs_device_put(device, GS_OBJECT_COMMAND_POOL, GS_HANDLE_KEY(*created), pool))
        free(pool);
    return result;
}

VKAPI_ATTR void VKAPI_CALL gs_hook_DestroyCommandPool(VkDevice handle, VkCommandPool pool_handle,
                                                      const VkAllocationCallbacks *allocator)
{
    struct gs_device *device = gs_device_of(handle);
    void *pool = gs_device_remove(device, GS_OBJECT_COMMAND_POOL, GS_HANDLE_KEY(pool_handle));
    if (pool)
        gs_command_pool_destroy(pool);
    device->next.DestroyCommandPool(handle, pool_handle, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_ResetCommandPool(VkDevice handle, VkCommandPool pool_handle,
                                                        VkCommandPoolResetFlags flags)
{
    struct gs_device *device = gs_device_of(handle);
    const struct gs_command_pool *pool =
        gs_device_get(device, GS_OBJECT_COMMAND_POOL, GS_HANDLE_KEY(pool_handle));
    for (struct gs_command_buffer *buffer = pool ? pool->buffers : NULL; buffer;
         buffer = buffer->next)
        drop_recording(buffer);
    return device->next.ResetCommandPool(handle, pool_handle, flags);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_AllocateCommandBuffers(
    VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *buffers)
{
    struct gs_device *device = gs_device_of(handle);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, buffers);
    GS_KEEP_ERRNO;
    struct gs_command_pool *pool =
        gs_device_get(device, GS_OBJECT_COMMAND_POOL, GS_HANDLE_KEY(info->commandPool));
    bool is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++)
        if (!pool || !add_buffer(device, pool, buffers[i], is_secondary))
            GS_ONCE(note_unknown_buffer(device));
    return result;
}

VKAPI_ATTR void VKAPI_CALL gs_hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool,
                                                      uint32_t count,
                                                      const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++) {
        struct gs_command_buffer *buffer = gs_command_buffer_of(buffers[i]);
        if (buffer)
            destroy_buffer(buffer);
    }
    gs_device_of(handle)->next.FreeCommandBuffers(handle, pool, count, buffers);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_ResetCommandBuffer(VkCommandBuffer handle,
                                                          VkCommandBufferResetFlags flags)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    if (buffer)
        drop_recording(buffer);
    return gs_command_device(buffer, handle)->next.ResetCommandBuffer(handle, flags);
}

void gs_command_buffer_update_timing(struct gs_command_buffer *buffer)
{
    struct gs_record_state *state = &buffer->state;
    bool is_wanted = state->detail == GS_DETAIL_DRAW || state->detail == GS_DETAIL_SHADER ||
                     (state->detail == GS_DETAIL_PASS && !state->pass.is_inside);
    enum gs_loss loss = state->loss ? state->loss : state->pass.loss;
    state->action_loss = is_wanted ? loss : GS_LOSS_NONE;
    state->times_actions = is_wanted && !loss;
    state->is_plain = state->times_actions && state->detail != GS_DETAIL_SHADER &&
                      !state->awaits_forecast && state->pass.view_count == 1 &&
                      !gs_command_buffer_isolates(buffer);
}

void gs_command_buffer_start_work(struct gs_command_buffer *buffer)
{
    struct gs_device *device = buffer->device;
    struct gs_record_state *state = &buffer->state;
    const struct gs_work_start start = {gs_writer->frame(device->trace), gs_now_ns()};
    if (buffer->recording && !buffer->recording->work_start.time_ns)
        buffer->recording->work_start = start;
    if (!state->loss && !gs_forecast_is_in_window(&device->forecast, device->trace, start))
        state->loss = GS_LOSS_RECORDED_EARLY;
    state->awaits_forecast = false;
    gs_command_buffer_update_timing(buffer);
}

void gs_command_buffer_bind(struct gs_command_buffer *buffer, enum gs_bind_point point,
                            const struct gs_named_shader *shader)
{
    buffer->state.bound[point] = shader;
    if (shader && buffer->recording && !gs_shader_has_run(buffer->device, shader))
        atomic_store_explicit(&buffer->recording->has_new_shaders, true, memory_order_relaxed);
}

void gs_command_buffer_end_run(struct gs_command_buffer *buffer)
{
    struct gs_run_state *run = &buffer->state.run;
    if (!run->end.pool)
        return;
    gs_device_write_end(buffer->device, buffer->handle, run->end,
                        gs_command_buffer_isolates(buffer));
    *run = (struct gs_run_state){.follows_a_run = true};
}

void gs_command_buffer_note_pass(struct gs_command_buffer *buffer, bool is_resumed)
{
    struct gs_record_state *state = &buffer->state;
    if (is_resumed && !state->has_pass) {
        state->begins_resumed = true;
        /* It could be in one suspended chain twice, and nothing of ours may stand between the two
         * to read and reset its queries (VUID-VkSubmitInfo-pCommandBuffers-06015). */
        if (state->is_simultaneous && !state->loss)
            state->loss = GS_LOSS_SHARED_RESUME;
    }
    state->has_pass = true;
    gs_command_buffer_update_timing(buffer);
}

/* Two executions that we can't put a reset between would share their queries. */
static enum gs_loss why_untimed(const struct gs_command_buffer *buffer, bool is_simultaneous)
{
    const struct gs_command_pool *pool = buffer->pool;
    if (pool->family->loss)
        return pool->family->loss;
    if (pool->is_protected)
        return GS_LOSS_PROTECTED;
    if (is_simultaneous && buffer->is_secondary)
        return GS_LOSS_SHARED_SECONDARY;
    if (is_simultaneous && pool->family->queue_count > 1)
        return GS_LOSS_SHARED_BUFFER;
    return GS_LOSS_NONE;
}

static void begin_recording(struct gs_command_buffer *buffer, const VkCommandBufferBeginInfo *info)
{
    struct gs_device *device = buffer->device;
    if (device->is_inherited) {
        buffer->recording = NULL;
    } else if (!buffer->recording || !gs_recording_restart(buffer->recording)) {
        GS_KEEP_ERRNO;
        drop_recording(buffer);
        buffer->recording = gs_recording_create(device, &buffer->pool->family->queries);
    }

    /* A buffer that can be submitted again may run in any later window. */
    bool is_one_time = info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    bool is_over = gs_window_now(device->trace) == GS_WINDOW_OVER;
    bool is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    buffer->state = (struct gs_record_state){
        .detail = is_over ? GS_DETAIL_SUBMIT : device->options->detail,
        .loss = why_untimed(buffer, is_simultaneous),
        .awaits_forecast = is_one_time && !is_over && gs_forecast_is_needed(device->options),
        .is_simultaneous = is_simultaneous,
        .pass = GS_OUTSIDE_PASS,
    };
    if (buffer->is_secondary && (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
        buffer->state.pass = gs_inherited_pass(device, info->pInheritanceInfo);
    gs_command_buffer_update_timing(buffer);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_BeginCommandBuffer(VkCommandBuffer handle,
                                                          const VkCommandBufferBeginInfo *info)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    if (buffer)
        begin_recording(buffer, info);
    return gs_command_device(buffer, handle)->next.BeginCommandBuffer(handle, info);
}

static void execute_secondary(struct gs_command_buffer *buffer, VkCommandBuffer handle,
                              const struct gs_command_buffer *secondary)
{
    uint64_t unlisted = secondary->state.unlisted_actions;
    if (secondary->recording &&
        !gs_recording_adopt(buffer ? buffer->recording : NULL, handle, secondary->recording))
        unlisted += secondary->recording->action_count;

    if (!buffer) {
        gs_count_loss(secondary->device->trace, GS_LOSS_RESOURCES, unlisted);
        return;
    }
    buffer->state.unlisted_actions += unlisted;
    if (secondary->state.has_pass)
        gs_command_buffer_note_pass(buffer, secondary->state.begins_resumed);
}

VKAPI_ATTR void VKAPI_CALL gs_hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                                      const VkCommandBuffer *secondaries)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    if (buffer)
        gs_command_buffer_interrupt_runs(buffer);
    for (uint32_t i = 0; i < count; i++) {
        const struct gs_command_buffer *secondary = gs_command_buffer_of(secondaries[i]);
        if (secondary)
            execute_secondary(buffer, handle, secondary);
    }
    gs_command_device(buffer, handle)->next.CmdExecuteCommands(handle, count, secondaries);
}
