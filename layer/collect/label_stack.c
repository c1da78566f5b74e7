#include "layer/collect/label_stack.h"

#include "base/text.h"

void gs_label_stack_push(struct gs_label_stack *stack, const char *name, uint64_t order)
{
    struct gs_label *label = &stack->labels[stack->depth++];
    gs_bytes_rewind(&label->name, 0);
    gs_bytes_append(&label->name, name, strlen(name) + 1);
    label->extent = GS_NO_EXTENT;
    label->order = order;
}

const struct gs_label *gs_label_stack_pop(struct gs_label_stack *stack)
{
    const struct gs_label *label = &stack->labels[--stack->depth];
    gs_label_stack_include(stack, label->extent);
    return label;
}

const struct gs_label *gs_label_stack_evict_outermost(struct gs_label_stack *stack)
{
    struct gs_label outermost = stack->labels[0];
    stack->depth--;
    for (size_t i = 0; i < stack->depth; i++) {
        stack->labels[i] = stack->labels[i + 1];
        gs_extent_include(&outermost.extent, stack->labels[i].extent);
    }
    stack->labels[stack->depth] = outermost;
    return &stack->labels[stack->depth];
}

void gs_label_stack_finish(struct gs_label_stack *stack)
{
    for (size_t i = 0; i < GS_MAX_OPEN_LABELS; i++)
        gs_bytes_finish(&stack->labels[i].name);
}

bool gs_label_stack_has_work(const struct gs_label_stack *stack)
{
    for (size_t i = 0; i < stack->depth; i++)
        if (!gs_extent_is_empty(stack->labels[i].extent))
            return true;
    return false;
}

const char *gs_label_name(const struct gs_label *label)
{
    return label->name.count ? (const char *)label->name.items : "";
}

void gs_label_stack_append_path(const struct gs_label_stack *stack, struct gs_bytes *path)
{
    size_t start = path->count;
    for (size_t i = 0; i < stack->depth && path->count - start <= GS_TEXT_MAX_BYTES; i++) {
        gs_label_append(path, gs_label_name(&stack->labels[i]));
        gs_bytes_append(path, "/", 1);
    }
}
