/* These are the labels and object names of VK_EXT_debug_utils and VK_EXT_debug_marker. */
#include "base/text.h"
#include "layer/record/command_buffer.h"
#include "layer/submit/queue.h"

static bool append_label(struct gs_bytes *texts, const char *name)
{
    size_t length = name ? strnlen(name, GS_TEXT_COPIED_BYTES) : 0;
    if (!GS_ARRAY_RESERVE(texts, length + 1))
        return false;
    gs_bytes_append(texts, name, length);
    gs_bytes_append(texts, "", 1);
    return true;
}

static const struct gs_device *label_buffer(VkCommandBuffer handle, enum gs_op_kind kind,
                                            const char *name)
{
    struct gs_command_buffer *buffer = gs_command_buffer_of(handle);
    if (buffer)
        gs_command_buffer_end_run(buffer);
    const struct gs_device *device = gs_command_device(buffer, handle);
    struct gs_command_list *list = buffer ? buffer->list : NULL;
    struct gs_op op = {.kind = kind, .sizes.first = list ? list->texts.count : 0};
    if (list && GS_ARRAY_RESERVE(&list->ops, 1) &&
        (kind == GS_OP_LABEL_END || append_label(&list->texts, name))) {
        list->ops.items[list->ops.count++] = op;
        list->has_labels = true;
    } else if (device->trace) {
        gs_count_loss(device->trace, GS_LOSS_NO_MEMORY, 1);
    }
    return device;
}

static const struct gs_device *label_queue(VkQueue handle, enum gs_op_kind kind, const char *name)
{
    const struct gs_device *device = gs_device_of(handle);
    struct gs_queue *queue = gs_queue_of(device, handle);
    if (!queue || queue->family->loss || device->is_lost)
        return device;

    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&queue->submit_lock);
    struct gs_submission *submission = gs_queue_new_submission(queue);
    if (submission) {
        submission->is_label = true;
        submission->label_op = kind;
        submission->label.count = 0;
        append_label(&submission->label, name);
        submission->submitted_ns = gs_call_start_ns(device->trace);
        gs_queue_enqueue(queue, submission);
    } else {
        gs_count_loss(device->trace, GS_LOSS_BACKLOG, 1);
    }
    return device;
}

#define DEFINE_LABEL(function, handle_type, info_type, member, label, kind)                  \
    VKAPI_ATTR void VKAPI_CALL gs_hook_##function(handle_type handle, const info_type *info) \
    {                                                                                        \
        const struct gs_device *device = label(handle, kind, info ? info->member : NULL);    \
        if (device->next.function)                                                           \
            device->next.function(handle, info);                                             \
    }

#define DEFINE_LABELS(begin, insert, end, handle_type, info_type, member, label)    \
    DEFINE_LABEL(begin, handle_type, info_type, member, label, GS_OP_LABEL_BEGIN)   \
    DEFINE_LABEL(insert, handle_type, info_type, member, label, GS_OP_LABEL_INSERT) \
    VKAPI_ATTR void VKAPI_CALL gs_hook_##end(handle_type handle)                    \
    {                                                                               \
        const struct gs_device *device = label(handle, GS_OP_LABEL_END, NULL);      \
        if (device->next.end)                                                       \
            device->next.end(handle);                                               \
    }

DEFINE_LABELS(CmdBeginDebugUtilsLabelEXT, CmdInsertDebugUtilsLabelEXT, CmdEndDebugUtilsLabelEXT,
              VkCommandBuffer, VkDebugUtilsLabelEXT, pLabelName, label_buffer)
DEFINE_LABELS(QueueBeginDebugUtilsLabelEXT, QueueInsertDebugUtilsLabelEXT,
              QueueEndDebugUtilsLabelEXT, VkQueue, VkDebugUtilsLabelEXT, pLabelName, label_queue)
DEFINE_LABELS(CmdDebugMarkerBeginEXT, CmdDebugMarkerInsertEXT, CmdDebugMarkerEndEXT,
              VkCommandBuffer, VkDebugMarkerMarkerInfoEXT, pMarkerName, label_buffer)

/* What we know of an object is interned and may be shared, so a new name makes a new value. */
static void rename_object(struct gs_device *device, enum gs_object_kind kind, uint64_t key,
                          const char *name)
{
    const void *known = gs_device_get(device, kind, key);
    const void *renamed = NULL;
    name = gs_intern_text(name);
    if (known && kind == GS_OBJECT_PIPELINE) {
        renamed = gs_intern_pipeline(*(const struct gs_pipeline *)known, name);
    } else if (known && kind == GS_OBJECT_RENDER_PASS) {
        struct gs_render_pass pass = {name, ((const struct gs_render_pass *)known)->view_counts};
        renamed = gs_intern(&pass, sizeof pass);
    } else if (known) {
        /* A shader object's value starts with what a module's is. */
        struct gs_stage_code stage;
        size_t size = kind == GS_OBJECT_SHADER ? sizeof stage : sizeof stage.code;
        memcpy(&stage, known, size);
        stage.code.debug_name = name;
        renamed = gs_intern(&stage, size);
    }
    if (renamed)
        gs_device_put(device, kind, key, renamed);
}

static void rename_queue(const struct gs_device *device, VkQueue handle, const char *name)
{
    const struct gs_queue *queue = gs_queue_of(device, handle);
    if (!queue)
        return;
    const struct gs_event rename = {
        .kind = GS_EVENT_TRACK_NAME,
        .track = queue->track,
        .name = name ? name : queue->track->name,
        .start_ns = gs_now_ns(),
    };
    gs_writer->write_nonblocking(device->trace, &rename);
}

static void name_object(struct gs_device *device, VkObjectType type, uint64_t handle,
                        const char *name)
{
    if (!device->trace || !handle)
        return;
    GS_KEEP_ERRNO;
    if (type == VK_OBJECT_TYPE_PIPELINE)
        rename_object(device, GS_OBJECT_PIPELINE, handle, name);
    else if (type == VK_OBJECT_TYPE_SHADER_MODULE)
        rename_object(device, GS_OBJECT_MODULE, handle, name);
    else if (type == VK_OBJECT_TYPE_RENDER_PASS)
        rename_object(device, GS_OBJECT_RENDER_PASS, handle, name);
#ifdef VK_EXT_shader_object
    else if (type == VK_OBJECT_TYPE_SHADER_EXT)
        rename_object(device, GS_OBJECT_SHADER, handle, name);
#endif
    else if (type == VK_OBJECT_TYPE_QUEUE)
        rename_queue(device, (VkQueue)(uintptr_t)handle, name);
}

VKAPI_ATTR VkResult VKAPI_CALL
gs_hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct gs_device *device = gs_device_of(handle);
    name_object(device, info->objectType, info->objectHandle, info->pObjectName);
    PFN_vkSetDebugUtilsObjectNameEXT below = device->next.SetDebugUtilsObjectNameEXT;
    return below ? below(handle, info) : VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
gs_hook_DebugMarkerSetObjectNameEXT(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
    struct gs_device *device = gs_device_of(handle);
    /* The two enumerations agree on the objects of Vulkan 1.0. */
    name_object(device, (VkObjectType)info->objectType, info->object, info->pObjectName);
    return device->next.DebugMarkerSetObjectNameEXT(handle, info);
}
