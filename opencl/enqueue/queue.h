/* The program's command queues, and their commands on the way to the collector. */
#ifndef GPUSPAN_OPENCL_ENQUEUE_QUEUE_H
#define GPUSPAN_OPENCL_ENQUEUE_QUEUE_H

#include <stdatomic.h>

#include "opencl/collect/timeline.h"

/* On one queue. Beyond this many unfinished commands, work is counted and not timed. */
#define GS_CL_MAX_PENDING (1 << 21)

typedef GS_ARRAY(struct gs_cl_command) gs_cl_commands;

/* Never freed: once released and empty, it serves the next queue of its device. */
struct gs_cl_queue {
    struct gs_cl_queue *next;
    atomic_uint references; /* the program's */
    atomic_bool is_profiled;
    atomic_bool is_out_of_order;

    /* The enqueuing side. */
    struct gs_mutex lock;
    gs_cl_commands enqueued;
    uint64_t serial;
    uint64_t submit; /* GS_NONE after a flush */
    uint32_t ordinal;
    atomic_size_t event_count;   /* that we hold */
    atomic_uint calls_under_way; /* whose commands the collector does not know of yet */

    /* The collecting side. */
    struct gs_mutex collect_lock;
    atomic_size_t progress;        /* changes while the lock's holder gets on */
    _Atomic uint64_t drain_serial; /* exit waits for the commands before it */
    gs_cl_commands pending;
    size_t first_pending;
    uint64_t next_scan_ns;
    bool has_failed;
    struct gs_cl_timeline timeline;
};

/* After its creation. */
void gs_cl_queue_adopt(cl_command_queue handle);
/* NULL if we don't know it. */
struct gs_cl_queue *gs_cl_queue_find(cl_command_queue handle);
/* Also for one that was made where we can't see. NULL if it is invalid, or memory ran out. */
struct gs_cl_queue *gs_cl_queue_of(cl_command_queue handle);
/* After a change to its properties. */
void gs_cl_queue_refresh(struct gs_cl_queue *queue, cl_command_queue handle);
/* The list only grows, at its front. */
struct gs_cl_queue *gs_cl_first_queue(void);
/* For the source's poll: true if no queue is in use any more, and the source must remove itself. */
bool gs_cl_queues_end_collection(void);
/* Whether the writer's thread is running for us. */
bool gs_cl_queues_are_collected(void);

/* See gs_cl_note_launch. `queue` may be NULL. */
static inline bool gs_cl_queue_note_launch(const struct gs_cl_queue *queue,
                                           const struct gs_named_shader *kernel,
                                           const struct gs_cl_range *range)
{
    return queue && gs_cl_note_launch(kernel, queue->timeline.device->compiler, range);
}

/* Gives the command its numbers, and hands it to the collector. False if memory ran out. */
bool gs_cl_queue_push(struct gs_cl_queue *queue, struct gs_cl_command *command);
/* Returns the serial number of the next command. */
uint64_t gs_cl_queue_end_submit(struct gs_cl_queue *queue);

#endif
