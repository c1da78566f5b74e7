/* One begin-to-end of a command buffer. It is immutable once ended and counts its references: the
 * program may free or re-record the buffer as soon as its own fence signals, before we collect. */
#ifndef GPUSPAN_LAYER_RECORD_RECORDING_H
#define GPUSPAN_LAYER_RECORD_RECORDING_H

#include "base/bytes.h"
#include "layer/device.h"

#define GS_NO_RESULT UINT32_MAX

struct gs_named_shader;

enum gs_op_kind {
    GS_OP_ACTION,
    GS_OP_PASS_BEGIN,
    GS_OP_PASS_END,
    GS_OP_LABEL_BEGIN,
    GS_OP_LABEL_END,
    GS_OP_LABEL_INSERT,
    GS_OP_EXECUTE, /* runs the next of the recording's children */
};

/* An action's sizes, a pass's width and height, or where a label's text starts. For a run, its
 * number of calls, and whether they are of different commands. */
struct gs_sizes {
    uint64_t first;
    uint32_t second;
    uint32_t third;
};

struct gs_op {
    union {
        const struct gs_named_shader *shader; /* may be NULL */
        const char *pass_name;                /* may be NULL */
    };
    struct gs_sizes sizes;
    /* Of its timestamp; an action's second is `view_count` later. With none, and no loss, --detail
     * leaves the op to the pass or batch around it. */
    uint32_t result;
    uint8_t command; /* enum gs_command */
    uint8_t view_count;
    uint8_t loss;          /* enum gs_loss */
    unsigned kind : 3;     /* enum gs_op_kind */
    unsigned is_run : 1;   /* an action that stands for several calls */
    unsigned category : 4; /* enum gs_category */
};

static inline uint64_t gs_op_calls(const struct gs_op *action)
{
    return action->is_run ? action->sizes.first : 1;
}

struct gs_recording {
    GS_ARRAY(struct gs_op) ops;
    struct gs_query_list queries;
    struct gs_query_arena *arena;
    uint64_t action_count; /* of its ops, and its children's */
    bool has_timed_child;
    bool has_labels; /* it or a child */
    /* It or a child binds a shader that had not run by then. Cleared when it is submitted. */
    atomic_bool has_new_shaders;
    struct gs_work_start work_start; /* its own or a child's, whichever is earlier */
    GS_ARRAY(struct gs_recording *) children;
    struct gs_bytes texts;

    struct gs_device *device;
    atomic_uint references;
    struct gs_recording *next; /* among the device's spares or strays */
    VkCommandBuffer stray_owner;
    uint64_t last_segment; /* the submitting queue's: finds a buffer that is in one batch twice */
};

/* With one reference. NULL if memory ran out. */
struct gs_recording *gs_recording_create(struct gs_device *device, struct gs_query_arena *arena);
/* Accepts NULL. */
void gs_recording_release(struct gs_recording *recording);
/* Empties it for reuse. False if somebody else still has a reference. */
bool gs_recording_restart(struct gs_recording *recording);
/* Frees the device's spares. */
void gs_recordings_finish(struct gs_device *device);

static inline struct gs_recording *gs_recording_retain(struct gs_recording *recording)
{
    atomic_fetch_add_explicit(&recording->references, 1, memory_order_relaxed);
    return recording;
}

static inline bool gs_recording_has_queries(const struct gs_recording *recording)
{
    return recording->queries.count || recording->has_timed_child;
}

/* Notes that `owner`, whose recording is `parent` or NULL, executes `child`. False if memory ran
 * out: the child's results can't be read then. Its queries must be reset all the same, so it
 * becomes one of the device's strays. */
bool gs_recording_adopt(struct gs_recording *parent, VkCommandBuffer owner,
                        struct gs_recording *child);
/* Calls `visit` for each stray that `owner` executes. */
void gs_recordings_visit_strays(struct gs_device *device, VkCommandBuffer owner,
                                void (*visit)(void *context, const struct gs_recording *stray),
                                void *context);

#endif
