#include "layer/record/render_pass.h"

#include "base/intern.h"
#include "layer/record/own_commands.h"

/* Kept. */
struct gs_render_pass {
    const char *name;
    const uint8_t *view_counts; /* of each subpass; NULL without multiview */
};

static uint8_t count_views(uint32_t view_mask)
{
    return view_mask ? (uint8_t)__builtin_popcount(view_mask) : 1;
}

static void remember(struct gs_device *device, VkRenderPass handle, const uint32_t *view_masks,
                     size_t stride, uint32_t subpass_count)
{
    GS_KEEP_ERRNO;
    struct gs_render_pass pass = {0};
    /* Either every subpass has views or none has (VUID-VkRenderPassCreateInfo-pNext-02513). */
    bool is_multiview = subpass_count && *view_masks;
    uint8_t *view_counts = is_multiview ? malloc(subpass_count) : NULL;
    if (view_counts) {
        for (uint32_t i = 0; i < subpass_count; i++)
            view_counts[i] = count_views(view_masks[i * (stride / sizeof *view_masks)]);
        pass.view_counts = gs_intern(view_counts, subpass_count);
        free(view_counts);
    }
    gs_device_put(device, GS_OBJECT_RENDER_PASS, GS_HANDLE_KEY(handle),
                  is_multiview && !pass.view_counts ? NULL : gs_intern(&pass, sizeof pass));
}

void gs_render_pass_rename(struct gs_device *device, uint64_t handle, const char *kept_name)
{
    const struct gs_render_pass *pass = gs_device_get(device, GS_OBJECT_RENDER_PASS, handle);
    if (pass)
        pass = gs_intern(&(struct gs_render_pass){kept_name, pass->view_counts}, sizeof *pass);
    if (pass)
        gs_device_put(device, GS_OBJECT_RENDER_PASS, handle, pass);
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_CreateRenderPass(VkDevice handle,
                                                        const VkRenderPassCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkRenderPass *created)
{
    struct gs_device *device = gs_device_of(handle);
    VkResult result = device->next.CreateRenderPass(handle, info, allocator, created);
    const VkRenderPassMultiviewCreateInfo *views =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    if (result == VK_SUCCESS)
        remember(device, *created, views ? views->pViewMasks : NULL, sizeof(uint32_t),
                 views ? views->subpassCount : 0);
    return result;
}

#define DEFINE_CREATE_2(name)                                                                 \
    VKAPI_ATTR VkResult VKAPI_CALL gs_hook_##name(                                            \
        VkDevice handle, const VkRenderPassCreateInfo2 *info,                                 \
        const VkAllocationCallbacks *allocator, VkRenderPass *created)                        \
    {                                                                                         \
        struct gs_device *device = gs_device_of(handle);                                      \
        VkResult result = device->next.name(handle, info, allocator, created);                \
        if (result == VK_SUCCESS)                                                             \
            remember(device, *created, &info->pSubpasses->viewMask, sizeof *info->pSubpasses, \
                     info->subpassCount);                                                     \
        return result;                                                                        \
    }

DEFINE_CREATE_2(CreateRenderPass2)
DEFINE_CREATE_2(CreateRenderPass2KHR)

VKAPI_ATTR void VKAPI_CALL gs_hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                                                     const VkAllocationCallbacks *allocator)
{
    struct gs_device *device = gs_device_of(handle);
    gs_device_remove(device, GS_OBJECT_RENDER_PASS, GS_HANDLE_KEY(pass));
    device->next.DestroyRenderPass(handle, pass, allocator);
}

static struct gs_pass_state subpass_state(const struct gs_render_pass *pass, uint32_t subpass)
{
    return (struct gs_pass_state){
        .is_inside = true,
        .view_count = pass && pass->view_counts ? pass->view_counts[subpass] : 1,
        /* Without its view counts, a timestamp might run over into other queries. */
        .loss = pass ? GS_LOSS_NONE : GS_LOSS_RESOURCES,
        .render_pass = pass,
        .subpass = subpass,
    };
}

static struct gs_pass_state rendering_state(uint32_t view_mask)
{
    return (struct gs_pass_state){.is_inside = true, .view_count = count_views(view_mask)};
}

static const struct gs_render_pass *find_pass(const struct gs_device *device, VkRenderPass handle)
{
    return gs_device_get(device, GS_OBJECT_RENDER_PASS, GS_HANDLE_KEY(handle));
}

struct gs_pass_state gs_inherited_pass(const struct gs_device *device,
                                       const VkCommandBufferInheritanceInfo *info)
{
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    struct gs_pass_state state =
        info->renderPass ? subpass_state(find_pass(device, info->renderPass), info->subpass)
                         : rendering_state(rendering ? rendering->viewMask : 0);
#ifdef VK_QCOM_tile_shading
    const VkRenderPassTileShadingCreateInfoQCOM *tiles =
        gs_find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_TILE_SHADING_CREATE_INFO_QCOM);
    if (tiles && (tiles->flags & VK_TILE_SHADING_RENDER_PASS_PER_TILE_EXECUTION_BIT_QCOM))
        state.loss = GS_LOSS_UNSUPPORTED;
#endif
    return state;
}

static void set_pass(struct gs_command_buffer *buffer, struct gs_pass_state pass)
{
    buffer->state.pass = pass;
    gs_command_buffer_update_timing(buffer);
}

/* A pass's own timestamps stand outside it, where a subpass of secondaries and views don't matter.
 */
static void mark_pass(struct gs_command_buffer *buffer, struct gs_op mark)
{
    const struct gs_device *device = buffer->device;
    struct gs_recording *recording = buffer->recording;
    if (buffer->state.detail == GS_DETAIL_SUBMIT)
        return;
    struct gs_op *op = recording ? GS_ARRAY_PUSH(&recording->ops) : NULL;
    if (!op)
        return;
    struct gs_query query = {.result = GS_NO_RESULT};
    mark.loss = (uint8_t)buffer->state.loss;
    if (!mark.loss && !gs_query_list_take(&recording->queries, recording->arena, 1, &query))
        mark.loss = GS_LOSS_RESOURCES;
    mark.result = query.result;
    *op = mark;
    if (mark.loss)
        return;

    bool is_isolated = device->isolates && buffer->state.detail == GS_DETAIL_PASS;
    if (mark.kind == GS_OP_PASS_BEGIN)
        gs_device_write_start(device, buffer->handle, query, is_isolated);
    else
        gs_device_write_end(device, buffer->handle, query, is_isolated);
}

static void begin_pass(struct gs_command_buffer *buffer, struct gs_pass_state pass, VkExtent2D area,
                       bool is_resumed)
{
    if (buffer->state.awaits_forecast)
        gs_command_buffer_start_work(buffer);
    gs_command_buffer_note_pass(buffer, is_resumed);
    if (!is_resumed)
        mark_pass(buffer, (struct gs_op){
                              .kind = GS_OP_PASS_BEGIN,
                              .pass_name = pass.render_pass ? pass.render_pass->name : NULL,
                              .sizes = {area.width, area.height, 0},
                          });
    set_pass(buffer, pass);
}

static void begin_render_pass(struct gs_command_buffer *buffer, const VkRenderPassBeginInfo *info)
{
    begin_pass(buffer, subpass_state(find_pass(buffer->device, info->renderPass), 0),
               info->renderArea.extent, false);
}

static void begin_rendering(struct gs_command_buffer *buffer, const VkRenderingInfo *info)
{
    struct gs_pass_state pass = rendering_state(info->viewMask);
    pass.is_suspending = info->flags & VK_RENDERING_SUSPENDING_BIT;
    begin_pass(buffer, pass, info->renderArea.extent, info->flags & VK_RENDERING_RESUMING_BIT);
}

static void next_subpass(struct gs_command_buffer *buffer)
{
    const struct gs_pass_state *pass = &buffer->state.pass;
    set_pass(buffer, subpass_state(pass->render_pass, pass->subpass + 1));
}

static void end_pass(struct gs_command_buffer *buffer)
{
    if (!buffer->state.pass.is_suspending)
        mark_pass(buffer, (struct gs_op){.kind = GS_OP_PASS_END});
    set_pass(buffer, GS_OUTSIDE_PASS);
}

static void set_pass_loss(struct gs_command_buffer *buffer, enum gs_loss loss)
{
    if (buffer->state.pass.loss != GS_LOSS_RESOURCES)
        buffer->state.pass.loss = loss;
    gs_command_buffer_update_timing(buffer);
}

#define DEFINE_HOOK(name, before, after, parameters, arguments)          \
    VKAPI_ATTR void VKAPI_CALL gs_hook_##name parameters                 \
    {                                                                    \
        struct gs_command_buffer *buffer = gs_command_buffer_of(handle); \
        if (buffer) {                                                    \
            gs_command_buffer_interrupt_runs(buffer);                    \
            (before);                                                    \
        }                                                                \
        gs_command_device(buffer, handle)->next.name arguments;          \
        if (buffer)                                                      \
            (after);                                                     \
    }

#define NOTHING (void)0
#define DEFINE_BEGIN(name, second_type)                                                          \
    DEFINE_HOOK(name, begin_render_pass(buffer, info), NOTHING,                                  \
                (VkCommandBuffer handle, const VkRenderPassBeginInfo *info, second_type second), \
                (handle, info, second))
#define DEFINE_BEGIN_RENDERING(name)                          \
    DEFINE_HOOK(name, begin_rendering(buffer, info), NOTHING, \
                (VkCommandBuffer handle, const VkRenderingInfo *info), (handle, info))
#define DEFINE_NEXT_2(name)                                                                     \
    DEFINE_HOOK(                                                                                \
        name, NOTHING, next_subpass(buffer),                                                    \
        (VkCommandBuffer handle, const VkSubpassBeginInfo *begin, const VkSubpassEndInfo *end), \
        (handle, begin, end))
#define DEFINE_END(name) \
    DEFINE_HOOK(name, NOTHING, end_pass(buffer), (VkCommandBuffer handle), (handle))
#define DEFINE_AFTER(name, after, info_type)                                           \
    DEFINE_HOOK(name, NOTHING, after, (VkCommandBuffer handle, const info_type *info), \
                (handle, info))

DEFINE_BEGIN(CmdBeginRenderPass, VkSubpassContents)
DEFINE_BEGIN(CmdBeginRenderPass2, const VkSubpassBeginInfo *)
DEFINE_BEGIN(CmdBeginRenderPass2KHR, const VkSubpassBeginInfo *)
DEFINE_BEGIN_RENDERING(CmdBeginRendering)
DEFINE_BEGIN_RENDERING(CmdBeginRenderingKHR)
DEFINE_HOOK(CmdNextSubpass, NOTHING, next_subpass(buffer),
            (VkCommandBuffer handle, VkSubpassContents contents), (handle, contents))
DEFINE_NEXT_2(CmdNextSubpass2)
DEFINE_NEXT_2(CmdNextSubpass2KHR)
DEFINE_END(CmdEndRenderPass)
DEFINE_END(CmdEndRendering)
DEFINE_END(CmdEndRenderingKHR)
DEFINE_AFTER(CmdEndRenderPass2, end_pass(buffer), VkSubpassEndInfo)
DEFINE_AFTER(CmdEndRenderPass2KHR, end_pass(buffer), VkSubpassEndInfo)
DEFINE_AFTER(CmdEndRendering2KHR, end_pass(buffer), void)
DEFINE_AFTER(CmdEndRendering2EXT, end_pass(buffer), void)
/* No timestamp may be written while commands run once for each tile. */
DEFINE_AFTER(CmdBeginPerTileExecutionQCOM, set_pass_loss(buffer, GS_LOSS_UNSUPPORTED), void)
DEFINE_AFTER(CmdEndPerTileExecutionQCOM, set_pass_loss(buffer, GS_LOSS_NONE), void)
