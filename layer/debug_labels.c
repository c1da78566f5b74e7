/* The labels of VK_EXT_debug_utils and VK_EXT_debug_marker, in command buffers and on queues. */
#include "base/text.h"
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
    struct gs_recording *recording = buffer ? buffer->recording : NULL;
    struct gs_op op = {.kind = kind, .sizes.first = recording ? recording->texts.count : 0};
    if (recording && GS_ARRAY_RESERVE(&recording->ops, 1) &&
        (kind == GS_OP_LABEL_END || append_label(&recording->texts, name))) {
        recording->ops.items[recording->ops.count++] = op;
        recording->has_labels = true;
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
    gs_mutex_lock(&queue->submit_lock);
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
    gs_mutex_unlock(&queue->submit_lock);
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
