/* The program's command buffers, and the state of the one being recorded. */
#ifndef GPUSPAN_LAYER_RECORD_COMMAND_BUFFER_H
#define GPUSPAN_LAYER_RECORD_COMMAND_BUFFER_H

#include "layer/record/recording.h"

struct gs_command_pool;
struct gs_render_pass;
struct gs_stage_code;

enum gs_bind_point {
    GS_BIND_GRAPHICS,
    GS_BIND_COMPUTE,
    GS_BIND_RAYS,
    GS_BIND_NONE, /* never has a shader */
    GS_BIND_COUNT,
};

/* The render pass instance that is being recorded. */
struct gs_pass_state {
    bool is_inside;
    bool is_suspending;
    uint8_t view_count; /* a timestamp takes a query for each view */
    enum gs_loss loss;  /* why nothing may be timed at this point of it */
    const struct gs_render_pass *render_pass;
    uint32_t subpass;
};

/* Under --detail shader. */
struct gs_run_state {
    struct gs_query end; /* of the run that is open, which is the last op; no pool if none is */
    /* Nothing has taken GPU time since a run ended, so its last timestamp can start the next. */
    bool follows_a_run;
};

/* Begin sets all of it anew. */
struct gs_record_state {
    /* Whether an action would now get timestamps. If not, `action_loss` says why, or is none where
     * --detail leaves it to its pass or batch. */
    bool times_actions;
    bool is_plain; /* it would, a pair of its own, with one view and no barriers */
    enum gs_loss action_loss;
    enum gs_detail detail;
    enum gs_loss loss;    /* why this recording may hold no timestamps */
    bool awaits_forecast; /* of the window, which is asked at its first work */
    bool is_simultaneous;
    bool has_pass;       /* has begun or resumed one */
    bool begins_resumed; /* its first pass was suspended in another buffer */
    struct gs_pass_state pass;
    struct gs_run_state run;

    const struct gs_named_shader *bound[GS_BIND_COUNT];
    bool has_new_stages; /* bound[GS_BIND_GRAPHICS] must be made from `stages` */
    const struct gs_stage_code *stages[GS_STAGE_COMPUTE];

    uint64_t unlisted_actions; /* for which no op could be stored */
};

struct gs_command_buffer {
    struct gs_device *device;
    struct gs_recording *recording; /* NULL before Begin, or if memory ran out */
    struct gs_record_state state;
    VkCommandBuffer handle;
    bool is_secondary;
    struct gs_command_pool *pool;
    struct gs_command_buffer *next; /* in its pool */
    struct gs_command_buffer **link;
};

extern struct gs_map gs_command_buffers;

/* NULL where memory ran out when it was allocated, or its device is not traced. */
static inline struct gs_command_buffer *gs_command_buffer_of(VkCommandBuffer handle)
{
    return gs_map_get(&gs_command_buffers, (uintptr_t)handle);
}

static inline struct gs_device *gs_command_device(const struct gs_command_buffer *buffer,
                                                  VkCommandBuffer handle)
{
    return buffer ? buffer->device : gs_device_of(handle);
}

/* Whether an action gets barriers around it here. None are allowed inside a pass. */
static inline bool gs_command_buffer_isolates(const struct gs_command_buffer *buffer)
{
    return buffer->device->isolates && !buffer->state.pass.is_inside;
}

static inline enum gs_bind_point gs_bind_point_of(VkPipelineBindPoint point)
{
    return point == VK_PIPELINE_BIND_POINT_GRAPHICS          ? GS_BIND_GRAPHICS
           : point == VK_PIPELINE_BIND_POINT_COMPUTE         ? GS_BIND_COMPUTE
           : point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR ? GS_BIND_RAYS
                                                             : GS_BIND_NONE;
}

/* After any change to the state's losses or pass. */
void gs_command_buffer_update_timing(struct gs_command_buffer *buffer);
/* Before its first action or pass, if the state awaits a forecast. */
void gs_command_buffer_start_work(struct gs_command_buffer *buffer);
/* `shader` may be NULL. */
void gs_command_buffer_bind(struct gs_command_buffer *buffer, enum gs_bind_point point,
                            const struct gs_named_shader *shader);
/* Before the op of a label, or of another run. */
void gs_command_buffer_end_run(struct gs_command_buffer *buffer);
/* Before a command that is in no run. Its time then goes to neither of the runs around it. */
static inline void gs_command_buffer_interrupt_runs(struct gs_command_buffer *buffer)
{
    if (buffer->state.run.end.pool)
        gs_command_buffer_end_run(buffer);
    buffer->state.run.follows_a_run = false;
}
/* Notes that a render pass instance starts or resumes here, in this buffer or a secondary. */
void gs_command_buffer_note_pass(struct gs_command_buffer *buffer, bool is_resumed);

void gs_command_pool_destroy(void *pool);

#endif
