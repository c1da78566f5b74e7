/* The hooks that only --detail shader needs. */
#include "layer/record/command_buffer.h"

static const struct gs_device *interrupt_runs(VkCommandBuffer handle)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    if (buffer)
        gs_command_buffer_interrupt_runs(buffer);
    return gs_command_device(buffer, handle);
}

#define DEFINE_HOOK(name, parameters, arguments)                                              \
    VKAPI_ATTR void VKAPI_CALL gs_hook_##name(VkCommandBuffer commands, GS_UNWRAP parameters) \
    {                                                                                         \
        interrupt_runs(commands)->next.name(commands, GS_UNWRAP arguments);                   \
    }

GS_RUN_ENDS(DEFINE_HOOK)

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_EndCommandBuffer(VkCommandBuffer commands)
{
    return interrupt_runs(commands)->next.EndCommandBuffer(commands);
}
