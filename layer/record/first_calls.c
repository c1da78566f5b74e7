#include "layer/record/first_calls.h"

#include "model/named_shader.h"

/* The device's map holds numbers in place of pointers. */
#define TAKEN UINT64_C(1)
#define CLAIMED_BY(submit) ((submit) + 2)

static uint64_t key_of(const struct gs_named_shader *shader)
{
    return gs_shader_of(shader) ? shader->shader.hash : (uintptr_t)shader;
}

static const void *as_value(uint64_t number)
{
    return (const void *)(uintptr_t)number; // NOLINT(performance-no-int-to-ptr)
}

bool gs_shader_has_run(const struct gs_device *device, const struct gs_named_shader *shader)
{
    return gs_device_get(device, GS_OBJECT_FIRST_CALL, key_of(shader)) != NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its command buffers
void gs_first_calls_claim(struct gs_recording *recording, uint64_t submit)
{
    if (!atomic_exchange(&recording->has_new_shaders, false))
        return;
    GS_ARRAY_FOR_EACH (op, &recording->ops)
        if (op->kind == GS_OP_ACTION && op->shader &&
            !gs_shader_has_run(recording->device, op->shader))
            gs_device_put(recording->device, GS_OBJECT_FIRST_CALL, key_of(op->shader),
                          as_value(CLAIMED_BY(submit)));
    GS_ARRAY_FOR_EACH (child, &recording->children)
        gs_first_calls_claim(*child, submit);
}

bool gs_first_call_take(struct gs_device *device, const struct gs_named_shader *shader,
                        uint64_t submit)
{
    return gs_device_get(device, GS_OBJECT_FIRST_CALL, key_of(shader)) ==
               as_value(CLAIMED_BY(submit)) &&
           gs_device_put(device, GS_OBJECT_FIRST_CALL, key_of(shader), as_value(TAKEN));
}
