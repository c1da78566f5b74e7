/* One submit call of the program, from the moment it is made until its results are read. A label on
 * the queue is one too, with no work, so that it keeps its place among the others. */
#ifndef GPUSPAN_LAYER_SUBMIT_SUBMISSION_H
#define GPUSPAN_LAYER_SUBMIT_SUBMISSION_H

#include "layer/record/recording.h"
#include "layer/submit/query_ranges.h"
#include "layer/submit/result_memory.h"

/* One execution of a recording. Those of its secondaries follow it, depth first. */
struct gs_execution {
    struct gs_recording *recording;
    uint32_t segment;
};

/* Buffers of a batch whose queries are reset together before them, and copied together after them.
 * A batch is one segment unless it has a buffer twice. If the batch is timed, the first query of
 * the first range is for the segment's start, and the last of the last for its end. */
struct gs_segment {
    uint32_t end_buffer; /* in its batch */
    uint32_t first_range;
    uint32_t end_range;
};

/* A batch that has command buffers. */
struct gs_submitted_batch {
    uint64_t frame;
    uint64_t number;
    const char *zone;
    uint64_t action_count;
    uint32_t index; /* in its call */
    uint32_t buffer_count;
    bool has_queries;     /* in its buffers */
    bool has_first_calls; /* may have */
    bool is_timed;        /* if not, it is only replayed for its labels */
    uint32_t first_execution;
    uint32_t end_execution;
    /* It has none if it neither is timed nor has queries. */
    uint32_t first_segment;
    uint32_t end_segment;
    uint32_t start_result;
    uint32_t end_result;
};

struct gs_submission {
    struct gs_submission *next;
    uint64_t submitted_ns;
    uint64_t suspected_ns; /* when it was first seen done but without results, or 0 */
    bool uses_gpu;         /* holds command buffers of ours */
    bool is_fenced;        /* if not, only a later one's fence shows that it is done */
    GS_ARRAY(struct gs_submitted_batch) batches;
    GS_ARRAY(struct gs_execution) executions;
    GS_ARRAY(struct gs_segment) segments;
    GS_ARRAY(struct gs_query_range) ranges;
    struct gs_query_list queries; /* for timed batches whose buffers have none to spare */
    struct gs_results results;    /* the first is the epilogue's scratch */

    bool is_label;
    enum gs_op_kind label_op;
    struct gs_bytes label;

    /* Reused from one submit to the next. */
    VkFence fence;
    GS_ARRAY(VkCommandBuffer) commands;
};

/* The result of a timed batch's last timestamp, which is also the last to be copied. */
static inline const struct gs_query_result *gs_batch_end(const struct gs_submission *submission,
                                                         const struct gs_submitted_batch *batch)
{
    return &submission->results.items[batch->end_result];
}

struct gs_submission_list {
    struct gs_submission *first;
    struct gs_submission *last;
};

/* Leaves `from` empty. */
static inline void gs_submissions_move(struct gs_submission_list *to,
                                       struct gs_submission_list *from)
{
    if (!from->first)
        return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    *from = (struct gs_submission_list){0};
}

static inline void gs_submissions_push(struct gs_submission_list *list,
                                       struct gs_submission *submission)
{
    submission->next = NULL;
    gs_submissions_move(list, &(struct gs_submission_list){submission, submission});
}

static inline struct gs_submission *gs_submissions_pop(struct gs_submission_list *list)
{
    struct gs_submission *submission = list->first;
    if (submission)
        list->first = submission->next;
    return submission;
}

#endif
