#include "layer/submit/plan.h"

struct plan {
    struct gs_queue *queue;
    const struct gs_submit_call *call;
    struct gs_submission *submission;
    uint64_t result_count;
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its command buffers
static bool add_executions(struct gs_submission *submission, struct gs_recording *recording)
{
    struct gs_execution *execution = GS_ARRAY_PUSH(&submission->executions);
    if (!execution)
        return false;
    *execution =
        (struct gs_execution){gs_recording_retain(recording), (uint32_t)submission->segments.count};
    for (const struct gs_query_chunk *chunk = recording->queries.first; chunk;
         chunk = chunk->next) {
        struct gs_query_range *range = GS_ARRAY_PUSH(&submission->ranges);
        if (!range)
            return false;
        *range = gs_query_range_of(chunk);
    }
    GS_ARRAY_FOR_EACH (child, &recording->children)
        if (!add_executions(submission, *child))
            return false;
    return true;
}

/* The segment's own two queries are spare ones of its buffers, if they have any. */
static bool add_own_queries(struct plan *plan, size_t first_range)
{
    struct gs_submission *submission = plan->submission;
    if (submission->ranges.count > first_range) {
        submission->ranges.items[submission->ranges.count - 1].count++;
        return true;
    }
    struct gs_query query;
    if (!GS_ARRAY_RESERVE(&submission->ranges, 1) ||
        !gs_query_list_take(&submission->queries, &plan->queue->family->queries, 2, &query))
        return false;
    submission->ranges.items[submission->ranges.count++] =
        (struct gs_query_range){query.pool, query.index, 2, query.index + 2, 0};
    return true;
}

/* Makes a segment of the ranges that were added since the last one. */
static bool end_segment(struct plan *plan, struct gs_submitted_batch *batch, uint32_t end_buffer)
{
    struct gs_submission *submission = plan->submission;
    size_t count = submission->segments.count;
    uint32_t first = count ? submission->segments.items[count - 1].end_range : 0;
    if (submission->ranges.count > first)
        submission->ranges.count = first + gs_query_ranges_merge(submission->ranges.items + first,
                                                                 submission->ranges.count - first);
    if (!GS_ARRAY_RESERVE(&submission->segments, 1) ||
        (batch->is_timed && !add_own_queries(plan, first)))
        return false;
    submission->segments.items[submission->segments.count++] =
        (struct gs_segment){end_buffer, first, (uint32_t)submission->ranges.count};
    submission->uses_gpu = true;
    if (!batch->is_timed)
        return true;

    if (count == batch->first_segment)
        batch->start_result = (uint32_t)plan->result_count;
    for (size_t i = first; i < submission->ranges.count; i++) {
        submission->ranges.items[i].first_result = (uint32_t)plan->result_count;
        plan->result_count += submission->ranges.items[i].count;
    }
    batch->end_result = (uint32_t)plan->result_count - 1;
    return plan->result_count <= UINT32_MAX;
}

/* A segment ends before a buffer that it has had already, whose queries must be read and reset
 * first. That is never inside a suspended pass: such a buffer has no queries if it resumes one. */
static bool plan_batch(struct plan *plan, struct gs_submitted_batch *batch)
{
    struct gs_submission *submission = plan->submission;
    uint64_t segment = ++plan->queue->segment_count;
    for (uint32_t i = 0; i < batch->buffer_count; i++) {
        struct gs_recording *recording = gs_call_recording(plan->call, batch->index, i);
        if (!recording)
            continue;
        if (gs_recording_has_queries(recording)) {
            if (recording->last_segment == segment) {
                if (!end_segment(plan, batch, i))
                    return false;
                segment = ++plan->queue->segment_count;
            }
            recording->last_segment = segment;
            batch->has_queries = true;
        }
        if (!add_executions(submission, recording))
            return false;
        batch->action_count += recording->action_count;
    }
    if ((batch->is_timed || batch->has_queries) && !end_segment(plan, batch, batch->buffer_count))
        return false;
    batch->end_execution = (uint32_t)submission->executions.count;
    batch->end_segment = (uint32_t)submission->segments.count;
    return true;
}

bool gs_plan_submission(struct gs_queue *queue, const struct gs_submit_call *call,
                        struct gs_call_numbers numbers, struct gs_submission *submission)
{
    struct plan plan = {queue, call, submission, .result_count = 1};
    for (uint32_t i = 0; i < call->batch_count; i++) {
        if (gs_call_buffer_count(call, i)) {
            struct gs_submitted_batch *batch = GS_ARRAY_PUSH(&submission->batches);
            if (!batch)
                return false;
            *batch = (struct gs_submitted_batch){
                .frame = numbers.frame,
                .number = numbers.submit++,
                .zone = numbers.zone,
                .index = i,
                .buffer_count = gs_call_buffer_count(call, i),
                .has_first_calls = numbers.has_first_calls,
                .is_timed =
                    gs_writer->window(queue->device->trace, numbers.frame) == GS_WINDOW_OPEN &&
                    !gs_call_is_protected(call, i),
                .first_execution = (uint32_t)submission->executions.count,
                .first_segment = (uint32_t)submission->segments.count,
            };
            if (!plan_batch(&plan, batch))
                return false;
        }
        numbers.frame += numbers.heeds_boundaries && gs_chain_ends_frame(gs_call_chain(call, i));
    }
    return plan.result_count == 1 || gs_results_take(&submission->results, &queue->result_memory,
                                                     queue->device, (size_t)plan.result_count);
}
