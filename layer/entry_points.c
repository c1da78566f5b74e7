#include "layer/entry_points.h"

#include <string.h>

#include "base/array.h"

struct hook {
    const char *name;
    PFN_vkVoidFunction function;
};

#define HOOK_ROW(name, ...) {"vk" #name, (PFN_vkVoidFunction)gs_hook_##name},
#define PLAIN_HOOK_ROW(name) HOOK_ROW(name, )

static PFN_vkVoidFunction find_hook(const struct hook *hooks, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(hooks[i].name, name) == 0)
            return hooks[i].function;
    return NULL;
}

PFN_vkVoidFunction gs_find_device_hook(const char *name)
{
    static const struct hook hooks[] = {GS_ACTIONS(HOOK_ROW) GS_HOOKS(PLAIN_HOOK_ROW)
                                            GS_OPAQUE_HOOKS(HOOK_ROW)};
    return find_hook(hooks, GS_COUNT_OF(hooks), name);
}

PFN_vkVoidFunction gs_find_run_end_hook(const char *name)
{
    static const struct hook hooks[] = {GS_RUN_ENDS(HOOK_ROW) PLAIN_HOOK_ROW(EndCommandBuffer)};
    return find_hook(hooks, GS_COUNT_OF(hooks), name);
}

PFN_vkVoidFunction gs_find_debug_utils_hook(const char *name)
{
    static const struct hook hooks[] = {GS_DEBUG_UTILS_HOOKS(PLAIN_HOOK_ROW)};
    return find_hook(hooks, GS_COUNT_OF(hooks), name);
}

#define SLOT_ROW(name, ...) {"vk" #name, offsetof(struct gs_dispatch, name)},
#define PLAIN_SLOT_ROW(name) SLOT_ROW(name, )

void gs_dispatch_init(struct gs_dispatch *dispatch, VkDevice device,
                      PFN_vkGetDeviceProcAddr get_device_function, VkInstance instance,
                      PFN_vkGetInstanceProcAddr get_instance_function)
{
    static const struct {
        const char *name;
        size_t offset;
    } slots[] = {GS_CALLS(PLAIN_SLOT_ROW) GS_ACTIONS(SLOT_ROW) GS_RUN_ENDS(SLOT_ROW)
                     GS_HOOKS(PLAIN_SLOT_ROW) GS_OPAQUE_HOOKS(SLOT_ROW)};

    for (size_t i = 0; i < GS_COUNT_OF(slots); i++) {
        PFN_vkVoidFunction function = get_device_function(device, slots[i].name);
        if (!function && gs_find_debug_utils_hook(slots[i].name))
            function = get_instance_function(instance, slots[i].name);
        memcpy((char *)dispatch + slots[i].offset, &function, sizeof function);
    }
    dispatch->GetDeviceProcAddr = get_device_function;
}
