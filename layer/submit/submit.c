/* The calls that give a queue work, or end a frame. */
#include "layer/collect/collect.h"
#include "layer/record/first_calls.h"
#include "layer/submit/untimed_submit.h"

/* What a call holds, as far as it decides how the call is made. */
struct survey {
    uint32_t batch_count; /* with buffers */
    uint32_t frame_ends;
    bool is_recorded;
    bool has_queries;
    bool has_labels;
    bool has_new_shaders;
    /* Actions of the batches inside the window. */
    uint64_t listed;
    uint64_t unlisted;
    uint64_t protected_count;
};

static struct survey survey_call(struct gs_device *device, const struct gs_submit_call *call,
                                 struct gs_call_numbers numbers)
{
    struct survey survey = {0};
    for (uint32_t batch = 0; batch < call->batch_count; batch++) {
        uint32_t count = gs_call_buffer_count(call, batch);
        bool is_recorded =
            gs_writer->window(device->trace, numbers.frame + survey.frame_ends) == GS_WINDOW_OPEN;
        uint64_t *listed =
            gs_call_is_protected(call, batch) ? &survey.protected_count : &survey.listed;
        for (uint32_t i = 0; i < count; i++) {
            const struct gs_command_buffer *buffer =
                gs_command_buffer_of(gs_call_buffer(call, batch, i));
            const struct gs_recording *recording = buffer ? buffer->recording : NULL;
            survey.unlisted += is_recorded && buffer ? buffer->state.unlisted_actions : 0;
            if (!recording)
                continue;
            *listed += is_recorded ? recording->action_count : 0;
            survey.has_queries |= gs_recording_has_queries(recording);
            survey.has_labels |= recording->has_labels;
            survey.has_new_shaders |= recording->has_new_shaders;
            if (recording->work_start.time_ns)
                gs_forecast_learn(&device->forecast, recording->work_start,
                                  numbers.frame + survey.frame_ends);
        }
        survey.batch_count += count > 0;
        survey.is_recorded |= is_recorded;
        survey.frame_ends +=
            numbers.heeds_boundaries && gs_chain_ends_frame(gs_call_chain(call, batch));
    }
    return survey;
}

static void claim_first_calls(const struct gs_submit_call *call, uint64_t submit)
{
    for (uint32_t batch = 0; batch < call->batch_count; batch++) {
        uint32_t count = gs_call_buffer_count(call, batch);
        for (uint32_t i = 0; i < count; i++) {
            struct gs_recording *recording = gs_call_recording(call, batch, i);
            if (recording)
                gs_first_calls_claim(recording, submit);
        }
        submit += count > 0;
    }
}

/* Our own fence says when the results are there. The program may reset its fence at any time. */
static VkResult submit_spliced(struct gs_queue *queue, const struct gs_submit_call *call,
                               struct gs_submission *submission)
{
    bool fits_fence = submission->uses_gpu && !call->fence;
    VkResult result = gs_call_forward(call, call->batch_count, queue->splice_room.batches.items,
                                      fits_fence ? submission->fence : call->fence);
    if (result == VK_SUCCESS && submission->uses_gpu)
        submission->is_fenced =
            fits_fence ||
            queue->device->next.QueueSubmit(call->queue, 0, NULL, submission->fence) == VK_SUCCESS;
    return result;
}

/* Sets *loss, unless the collector has the call and will account for it. */
static VkResult submit_locked(struct gs_queue *queue, const struct gs_submit_call *call,
                              struct gs_call_numbers numbers, uint64_t *start_ns,
                              enum gs_loss *loss)
{
    struct gs_device *device = queue->device;
    if (device->strays)
        gs_reset_strays(queue, call);
    struct gs_submission *submission = device->is_lost ? NULL : gs_queue_new_submission(queue);
    *loss = submission        ? gs_splice(queue, call, numbers, submission)
            : device->is_lost ? GS_LOSS_DEVICE_LOST
                              : GS_LOSS_RESOURCES;
    *start_ns = gs_now_ns();
    if (!*loss) {
        submission->submitted_ns = *start_ns;
        VkResult result = submit_spliced(queue, call, submission);
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST) {
            gs_queue_enqueue(queue, submission);
            return result;
        }
        /* Such a failure leaves all as it was, and what we added may be its cause. */
        *loss = GS_LOSS_RESOURCES;
    }
    if (submission)
        gs_queue_discard(queue, submission);
    return gs_submit_untimed(queue, call);
}

static void post_submit(const struct gs_queue *queue, const char *name, uint64_t start_ns,
                        uint64_t first_submit, uint32_t batch_count, bool is_timed)
{
    const struct gs_arg number = GS_UINT_ARG("submit", first_submit);
    struct gs_event span = {
        .category = GS_CATEGORY_CPU_SUBMIT,
        .name = name,
        .start_ns = start_ns,
        .args = &number,
        .arg_count = batch_count > 0,
    };
    if (is_timed && batch_count) {
        span.flow_out = gs_submit_flow_id(queue->timeline.track, first_submit);
        span.more_flows_out = batch_count - 1;
    }
    gs_write_call_nonblocking(queue->device->trace, &span);
}

static VkResult submit(struct gs_device *device, const struct gs_submit_call *call)
{
    struct gs_queue *queue = gs_queue_of(device, call->queue);
    if (!queue)
        return gs_call_forward(call, call->batch_count, call->batches, call->fence);

    GS_KEEP_ERRNO;
    struct gs_call_numbers numbers = {
        .frame = gs_writer->frame(device->trace),
        .zone = gs_writer->zone_path(),
        .heeds_boundaries = gs_writer->ends_frames(device->trace, GS_FRAME_MARK_BOUNDARY),
    };
    struct survey survey = survey_call(device, call, numbers);
    numbers.submit = gs_writer->number_submits(device->trace, survey.batch_count);
    numbers.has_first_calls = survey.has_new_shaders;
    if (survey.has_new_shaders)
        claim_first_calls(call, numbers.submit);

    enum gs_loss loss = queue->family->loss;
    bool needs_us = survey.is_recorded || survey.has_queries || survey.has_labels || device->strays;
    uint64_t start_ns;
    VkResult result;
    if (!loss && needs_us && survey.batch_count) {
        gs_mutex_lock(&queue->submit_lock);
        result = submit_locked(queue, call, numbers, &start_ns, &loss);
        gs_mutex_unlock(&queue->submit_lock);
    } else {
        start_ns = gs_now_ns();
        result = gs_call_forward(call, call->batch_count, call->batches, call->fence);
    }

    if (survey.is_recorded)
        post_submit(queue, call->name, start_ns, numbers.submit, survey.batch_count, !loss);
    if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST) {
        gs_count_loss(device->trace, loss, loss ? survey.listed : 0);
        gs_count_loss(device->trace, GS_LOSS_PROTECTED, survey.protected_count);
        gs_count_loss(device->trace, GS_LOSS_RESOURCES, survey.unlisted);
    }
    for (uint32_t i = 0; result == VK_SUCCESS && i < survey.frame_ends; i++)
        gs_writer->end_frame(device->trace, GS_FRAME_MARK_BOUNDARY);
    return gs_collect_check(device, result);
}

#define DEFINE_SUBMIT(function, member, batch_type)                                             \
    VKAPI_ATTR VkResult VKAPI_CALL gs_hook_##function(VkQueue queue, uint32_t count,            \
                                                      const batch_type *batches, VkFence fence) \
    {                                                                                           \
        struct gs_device *device = gs_device_of(queue);                                         \
        return submit(device, &(struct gs_submit_call){.name = "vk" #function,                  \
                                                       .queue = queue,                          \
                                                       .member = device->next.function,         \
                                                       .batches = batches,                      \
                                                       .batch_count = count,                    \
                                                       .fence = fence});                        \
    }

DEFINE_SUBMIT(QueueSubmit, submit, VkSubmitInfo)
DEFINE_SUBMIT(QueueSubmit2, submit_2, VkSubmitInfo2)
DEFINE_SUBMIT(QueueSubmit2KHR, submit_2, VkSubmitInfo2)

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_QueueBindSparse(VkQueue queue, uint32_t count,
                                                       const VkBindSparseInfo *binds, VkFence fence)
{
    struct gs_device *device = gs_device_of(queue);
    VkResult result = device->next.QueueBindSparse(queue, count, binds, fence);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        if (gs_chain_ends_frame(binds[i].pNext))
            gs_writer->end_frame(device->trace, GS_FRAME_MARK_BOUNDARY);
    return gs_collect_check(device, result);
}
