#include "layer/collect/labels.h"

#include "base/text.h"

/* This is the most text that one batch's labels may take. */
#define MAX_TEXT_BYTES (64 << 20)

static const char *name_of(const struct gs_label *label)
{
    return label->name.count ? (const char *)label->name.items : "";
}

uint32_t gs_labels_end_text(struct gs_labels *labels, size_t offset)
{
    struct gs_bytes *texts = &labels->texts;
    if (texts->failed || texts->count == offset || texts->count > MAX_TEXT_BYTES) {
        gs_bytes_rewind(texts, offset);
        return GS_NO_TEXT;
    }
    texts->items[texts->count - 1] = '\0';
    return (uint32_t)offset;
}

static void append_path(const struct gs_label_stack *stack, struct gs_bytes *path)
{
    size_t start = path->count;
    for (size_t i = 0; i < stack->depth && path->count - start <= GS_TEXT_MAX_BYTES; i++) {
        gs_label_append(path, name_of(&stack->labels[i]));
        gs_bytes_append(path, "/", 1);
    }
}

void gs_labels_update_path(struct gs_labels *labels)
{
    size_t offset = labels->texts.count;
    append_path(&labels->on_queue, &labels->texts);
    append_path(&labels->in_buffers, &labels->texts);
    labels->path = gs_labels_end_text(labels, offset);
    labels->is_path_current = true;
}

static void close_label(struct gs_labels *labels, const char *name, struct gs_closed_label label)
{
    if (gs_extent_is_empty(label.extent)) {
        if (!labels->cursor_ns || labels->is_coarse)
            return;
        label.extent = (struct gs_extent){labels->cursor_ns, labels->cursor_ns};
    }
    size_t offset = labels->texts.count;
    gs_bytes_append(&labels->texts, name, strlen(name) + 1);
    label.name = gs_labels_end_text(labels, offset);
    labels->lost_count += label.name == GS_NO_TEXT || !GS_ARRAY_APPEND(&labels->closed, label);
}

static void close_outermost(struct gs_labels *labels, struct gs_label_stack *stack)
{
    struct gs_label label = stack->labels[0];
    stack->depth--;
    for (size_t i = 0; i < stack->depth; i++) {
        stack->labels[i] = stack->labels[i + 1];
        gs_extent_include(&label.extent, stack->labels[i].extent);
    }
    stack->labels[stack->depth] = label;
    close_label(labels, name_of(&label),
                (struct gs_closed_label){label.extent, label.order, .path = GS_NO_TEXT});
}

void gs_labels_apply(struct gs_labels *labels, struct gs_label_stack *stack, enum gs_op_kind kind,
                     const char *name)
{
    labels->is_path_current &= kind == GS_OP_LABEL_INSERT;
    if (kind == GS_OP_LABEL_INSERT) {
        close_label(labels, name,
                    (struct gs_closed_label){GS_NO_EXTENT, labels->begun_count++,
                                             .path = GS_NO_TEXT, .is_instant = true});
    } else if (kind == GS_OP_LABEL_BEGIN) {
        if (stack->depth == GS_MAX_OPEN_LABELS)
            close_outermost(labels, stack);
        struct gs_label *label = &stack->labels[stack->depth++];
        gs_bytes_rewind(&label->name, 0);
        gs_bytes_append(&label->name, name, strlen(name) + 1);
        label->extent = GS_NO_EXTENT;
        label->order = labels->begun_count++;
    } else if (stack->depth) {
        const struct gs_label *label = &stack->labels[--stack->depth];
        gs_label_stack_include(stack, label->extent);
        close_label(
            labels, name_of(label),
            (struct gs_closed_label){label->extent, label->order, .path = gs_labels_path(labels)});
    }
}

bool gs_labels_have_work(const struct gs_labels *labels)
{
    for (size_t i = 0; i < GS_MAX_OPEN_LABELS; i++)
        if ((i < labels->on_queue.depth &&
             !gs_extent_is_empty(labels->on_queue.labels[i].extent)) ||
            (i < labels->in_buffers.depth &&
             !gs_extent_is_empty(labels->in_buffers.labels[i].extent)))
            return true;
    return false;
}

void gs_labels_finish(struct gs_labels *labels)
{
    for (size_t i = 0; i < GS_MAX_OPEN_LABELS; i++) {
        gs_bytes_finish(&labels->on_queue.labels[i].name);
        gs_bytes_finish(&labels->in_buffers.labels[i].name);
    }
    GS_ARRAY_FINISH(&labels->closed);
    gs_bytes_finish(&labels->texts);
}
