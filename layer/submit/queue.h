/* A queue, and its submissions on their way from the submitting thread to the collector. */
#ifndef GPUSPAN_LAYER_SUBMIT_QUEUE_H
#define GPUSPAN_LAYER_SUBMIT_QUEUE_H

#include "layer/collect/timeline.h"
#include "layer/submit/splice.h"

/* Beyond this many that the GPU has not finished, work is counted and not timed. */
#define GS_MAX_SUBMISSIONS 16384

struct gs_queue {
    struct gs_device *device;
    _Atomic(VkQueue) handle; /* NULL until the program asks for it */
    uint32_t family_index;
    uint32_t index;
    VkDeviceQueueCreateFlags flags;
    struct gs_family *family;

    /* The submitting side. The program keeps its calls apart, except on an internally synchronised
     * queue, so this lock is all but never contended. */
    struct gs_mutex submit_lock;
    VkCommandPool command_pool;
    struct gs_result_memory result_memory;
    struct gs_splice_room splice_room;
    struct gs_submission *spare;
    size_t submission_count;
    uint64_t segment_count;

    struct gs_mutex exchange_lock;
    struct gs_submission_list submitted;
    size_t submitted_weight;
    struct gs_submission_list retired;

    /* The collecting side, under the device's collect lock. */
    struct gs_submission_list pending;
    struct gs_submission_list abandoned; /* counted already, but perhaps still running */
    struct gs_timeline timeline;
};

bool gs_queues_init(struct gs_device *device, const VkDeviceCreateInfo *info);
void gs_queues_finish(struct gs_device *device);
/* NULL for a queue that did not come through us, and in a forked child. */
struct gs_queue *gs_queue_of(const struct gs_device *device, VkQueue handle);
void gs_queue_rename(struct gs_queue *queue, const char *name);

/* The submitting side. An empty submission, or NULL if there can be no more; it must be given to
 * one of the next two. */
struct gs_submission *gs_queue_new_submission(struct gs_queue *queue);
void gs_queue_enqueue(struct gs_queue *queue, struct gs_submission *submission);
void gs_queue_discard(struct gs_queue *queue, struct gs_submission *submission);

/* The collecting side. Adds what was submitted to `pending`. */
void gs_queue_receive(struct gs_queue *queue);
/* Lets go of what a submission holds, and adds it to `done`, for gs_queue_return. */
void gs_queue_retire(struct gs_queue *queue, struct gs_submission *submission,
                     struct gs_submission_list *done);
void gs_queue_return(struct gs_queue *queue, struct gs_submission_list *done);

#endif
