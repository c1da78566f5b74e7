/* Follows a queue's labels. They span command buffers and submits, and programs leave them
 * unbalanced. A label takes no timestamps: it lasts as long as the timed work inside it.
 * This is not thread-safe, and nothing blocks. gs_labels_finish frees the copies of names. */
#ifndef GPUSPAN_LAYER_COLLECT_LABELS_H
#define GPUSPAN_LAYER_COLLECT_LABELS_H

#include "base/order.h"
#include "layer/record/command_list.h"

#define GS_NO_TEXT UINT32_MAX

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
    extent->start_ns = gs_min(extent->start_ns, other.start_ns);
    extent->end_ns = gs_max(extent->end_ns, other.end_ns);
}

struct gs_label {
    struct gs_bytes name; /* terminated, unless memory ran out */
    struct gs_extent extent;
    uint64_t order; /* of its beginning */
};

struct gs_label_stack {
    struct gs_label labels[GS_MAX_OPEN_LABELS];
    size_t depth;
};

struct gs_closed_label {
    struct gs_extent extent;
    uint64_t order;
    uint32_t name;
    uint32_t path; /* of the labels around it */
    bool is_instant;
};

/* A zeroed one is empty. */
struct gs_labels {
    /* Vulkan keeps labels on the queue and labels in command buffers apart. */
    struct gs_label_stack on_queue;
    struct gs_label_stack in_buffers;
    uint64_t begun_count;
    /* A label with no work in it is put at this time. It is dropped if that is 0, or if --detail is
     * too coarse to tell whether it has work. */
    uint64_t cursor_ns;
    bool is_coarse;

    /* These hold what the caller has yet to write. A name or path is an offset into `texts`. */
    GS_ARRAY(struct gs_closed_label) closed;
    uint64_t lost_count; /* for lack of memory */
    struct gs_bytes texts;
    uint32_t path;
    bool is_path_current;
};

/* Begins, ends or inserts a label on one of the two stacks. */
void gs_labels_apply(struct gs_labels *labels, struct gs_label_stack *stack, enum gs_op_kind kind,
                     const char *name);
void gs_labels_update_path(struct gs_labels *labels);
/* Terminates the text that was appended from `offset` on, in place of its last byte. It returns the
 * offset, or GS_NO_TEXT if there was no room. */
uint32_t gs_labels_end_text(struct gs_labels *labels, size_t offset);
bool gs_labels_have_work(const struct gs_labels *labels);
void gs_labels_finish(struct gs_labels *labels);

/* Returns the path of the open labels, as gs_work.labels has it, or GS_NO_TEXT. */
static inline uint32_t gs_labels_path(struct gs_labels *labels)
{
    if (!labels->is_path_current)
        gs_labels_update_path(labels);
    return labels->path;
}

static inline const char *gs_labels_text(const struct gs_labels *labels, uint32_t offset)
{
    return offset == GS_NO_TEXT ? NULL : (const char *)labels->texts.items + offset;
}

/* Adds work to the innermost label. The outer ones learn of it when the inner ones close. */
static inline void gs_label_stack_include(struct gs_label_stack *stack, struct gs_extent work)
{
    if (stack->depth)
        gs_extent_include(&stack->labels[stack->depth - 1].extent, work);
}

#endif
