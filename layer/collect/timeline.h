/* Turns a queue's finished submissions into events. Calls no driver; the caller holds the device's
 * collect lock, and gives submissions in their order. */
#ifndef GPUSPAN_LAYER_COLLECT_TIMELINE_H
#define GPUSPAN_LAYER_COLLECT_TIMELINE_H

#include "layer/collect/label_stack.h"
#include "layer/collect/pass_shaders.h"
#include "layer/submit/submission.h"

/* An action or a pass of the batch in hand. Texts are offsets into the timeline's `texts`. */
struct gs_timed_op {
    struct gs_extent extent;
    const struct gs_op *op;
    union {
        uint32_t ordinal;
        uint32_t pass; /* among the timeline's `passes` */
    };
    uint32_t labels;
    bool has_first_call;
};

struct gs_pass_identity {
    uint32_t name; /* unless it has a debug name */
    bool has_hash;
    uint64_t hash;
};

struct gs_closed_label {
    struct gs_extent extent;
    uint64_t order;
    uint32_t name;
    uint32_t labels;
    bool is_instant;
};

struct gs_timeline {
    struct gs_device *device;
    const struct gs_track *track;
    struct gs_gpu_clock clock;
    uint64_t worst_clock_error_ns;

    /* Vulkan keeps labels on the queue and labels in command buffers apart. */
    struct gs_label_stack queue_labels;
    struct gs_label_stack buffer_labels;
    uint64_t label_count;

    /* Of the last batch. A label with no work in it stands at cursor_ns, unless that is 0. */
    uint64_t frame;
    uint64_t submit;
    const char *zone;
    uint64_t cursor_ns;

    GS_ARRAY(struct gs_timed_op) timed;
    GS_ARRAY(struct gs_pass_identity) passes;
    struct gs_pass_shaders pass_shaders; /* of the pass in hand */
    GS_ARRAY(struct gs_closed_label) closed_labels;
    struct gs_bytes texts;
    uint32_t path; /* of the open labels */
    bool is_path_current;
};

#define GS_NO_TEXT UINT32_MAX

/* Actions of a batch that has no results are counted under `loss`. */
void gs_timeline_write(struct gs_timeline *timeline, const struct gs_submission *submission,
                       uint64_t seen_ns, enum gs_loss loss);
/* Writes the labels that the program never ended. */
void gs_timeline_close_labels(struct gs_timeline *timeline);
void gs_timeline_finish(struct gs_timeline *timeline);

#endif
