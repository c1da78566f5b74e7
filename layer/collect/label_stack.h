/* The labels that are open on a queue. They span command buffers and submits, and programs leave
 * them unbalanced. A label takes no timestamps: it lasts as long as the timed work inside it. */
#ifndef GPUSPAN_LAYER_COLLECT_LABEL_STACK_H
#define GPUSPAN_LAYER_COLLECT_LABEL_STACK_H

#include "base/bytes.h"
#include "model/vulkan_commands.h"

struct gs_extent {
    uint64_t start_ns;
    uint64_t end_ns;
};

#define GS_NO_EXTENT ((struct gs_extent){UINT64_MAX, 0})

static inline bool gs_extent_is_empty(struct gs_extent extent)
{
    return extent.start_ns > extent.end_ns;
}

static inline void gs_extent_include(struct gs_extent *extent, struct gs_extent other)
{
    if (extent->start_ns > other.start_ns)
        extent->start_ns = other.start_ns;
    if (extent->end_ns < other.end_ns)
        extent->end_ns = other.end_ns;
}

struct gs_label {
    struct gs_bytes name; /* terminated, unless memory ran out */
    struct gs_extent extent;
    uint64_t order; /* of its beginning */
};

/* All zeros is an empty one. */
struct gs_label_stack {
    struct gs_label labels[GS_MAX_OPEN_LABELS];
    size_t depth;
};

/* There must be room. */
void gs_label_stack_push(struct gs_label_stack *stack, const char *name, uint64_t order);
/* Each takes a label off, and returns it until the next push. The stack must not be empty. */
const struct gs_label *gs_label_stack_pop(struct gs_label_stack *stack);
const struct gs_label *gs_label_stack_evict_outermost(struct gs_label_stack *stack);
void gs_label_stack_finish(struct gs_label_stack *stack);

bool gs_label_stack_has_work(const struct gs_label_stack *stack);
const char *gs_label_name(const struct gs_label *label);
/* Appends each label, escaped, and a '/' after it. */
void gs_label_stack_append_path(const struct gs_label_stack *stack, struct gs_bytes *path);

/* The outer labels learn of it when the inner ones close. */
static inline void gs_label_stack_include(struct gs_label_stack *stack, struct gs_extent work)
{
    if (stack->depth)
        gs_extent_include(&stack->labels[stack->depth - 1].extent, work);
}

#endif
