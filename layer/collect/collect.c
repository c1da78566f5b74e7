#include "layer/collect/collect.h"

#include "layer/collect/in_flight.h"
#include "layer/physical_device.h"
#include "layer/submit/queue.h"

#define CALIBRATION_INTERVAL_NS (100 * GS_NS_PER_MS)
#define CALIBRATION_TRIES 3
/* The program has waited for its own work, so only our trailing fence can still be pending. */
#define STOP_WAIT_NS GS_NS_PER_S
/* How long a submission that is done without results stays a suspect for a loss. */
#define SUSPECT_NS (2 * GS_NS_PER_S)
#define DRAIN_STEP_NS (2 * GS_NS_PER_MS)
/* So that the submitting thread need not make new ones while we work through a backlog. */
#define RETURN_EVERY 64

struct patience {
    uint64_t deadline_ns; /* for fences; 0: don't wait */
    bool holds_suspects;
};

static struct gs_device *device_of_source(struct gs_work_source *source)
{
    return (struct gs_device *)((char *)source - offsetof(struct gs_device, source));
}

/* Reads the device's clock between two readings of the host's, and keeps the narrowest try. */
static void calibrate(struct gs_device *device, uint64_t now_ns)
{
    struct gs_calibration *calibration = &device->calibration;
    if (!device->get_calibrated_timestamps || device->is_lost ||
        (calibration->anchor.host_ns &&
         now_ns < calibration->anchor.host_ns + CALIBRATION_INTERVAL_NS))
        return;
    const VkCalibratedTimestampInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
        .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT,
    };
    struct gs_calibration best = {.error_ns = UINT64_MAX};
    for (int i = 0; i < CALIBRATION_TRIES; i++) {
        uint64_t ticks;
        uint64_t deviation_ns;
        uint64_t before_ns = gs_now_ns();
        if (device->get_calibrated_timestamps(device->handle, 1, &info, &ticks, &deviation_ns) !=
            VK_SUCCESS)
            break;
        uint64_t half_ns = (gs_now_ns() - before_ns + 1) / 2;
        if (half_ns < best.error_ns)
            best = (struct gs_calibration){{ticks, before_ns + half_ns}, half_ns};
    }
    if (best.anchor.host_ns)
        *calibration = best;
}

static bool lacks_results(const struct gs_submission *submission)
{
    GS_ARRAY_FOR_EACH (batch, &submission->batches)
        if (batch->is_timed && !gs_batch_end(submission, batch)->is_available)
            return true;
    return false;
}

static bool is_done(struct gs_device *device, struct gs_submission *submission,
                    struct patience patience)
{
    VkResult status = device->next.GetFenceStatus(device->handle, submission->fence);
    /* A GPU reset signals the fences of the work that it kills, and Mesa's drivers report the loss
     * only from a wait, or from the next submit. */
    bool is_suspect = status == VK_SUCCESS && lacks_results(submission);
    if (is_suspect || (status == VK_NOT_READY && patience.deadline_ns)) {
        uint64_t now_ns = gs_now_ns();
        status = device->next.WaitForFences(
            device->handle, 1, &submission->fence, VK_TRUE,
            patience.deadline_ns > now_ns ? patience.deadline_ns - now_ns : 0);
    }
    if (status == VK_ERROR_DEVICE_LOST)
        device->is_lost = true;
    if (is_suspect && patience.holds_suspects) {
        if (!submission->suspected_ns)
            submission->suspected_ns = gs_now_ns();
        if (gs_now_ns() < submission->suspected_ns + SUSPECT_NS)
            return false;
    }
    return status == VK_SUCCESS;
}

/* The last pending submission known to be done, or NULL. A fence vouches for all before it. */
static struct gs_submission *find_last_done(struct gs_queue *queue, struct patience patience)
{
    struct gs_submission *done = NULL;
    bool is_in_doubt = false;
    for (struct gs_submission *next = queue->pending.first; next; next = next->next) {
        if (next->uses_gpu && next->is_fenced && !is_done(queue->device, next, patience))
            break;
        if (next->uses_gpu)
            is_in_doubt = !next->is_fenced;
        if (!is_in_doubt)
            done = next;
    }
    return done;
}

static void record_clock_error(const struct gs_queue *queue)
{
    struct gs_device *device = queue->device;
    gs_note_clock_error(device->trace, &device->facts.record, queue->timeline.worst_clock_error_ns);
}

/* Up to and including `last`. */
static void write_pending(struct gs_queue *queue, const struct gs_submission *last,
                          enum gs_loss loss)
{
    if (!last)
        return;
    uint64_t seen_ns = gs_now_ns();
    calibrate(queue->device, seen_ns);
    struct gs_submission_list done = {0};
    struct gs_submission *submission = NULL;
    for (size_t count = 1; submission != last; count++) {
        submission = gs_submissions_pop(&queue->pending);
        gs_timeline_write(&queue->timeline, submission, seen_ns, loss);
        gs_queue_retire(queue, submission, &done);
        if (count % RETURN_EVERY == 0)
            gs_queue_return(queue, &done);
    }
    gs_queue_return(queue, &done);
    record_clock_error(queue);
}

static void collect_finished(struct gs_device *device, struct patience patience)
{
    for (uint32_t i = 0; i < device->queue_count && !device->is_lost; i++) {
        struct gs_queue *queue = &device->queues[i];
        gs_queue_receive(queue);
        const struct gs_submission *last = find_last_done(queue, patience);
        /* Once the device is lost, a fence may signal for work that never ran. */
        if (!device->is_lost)
            write_pending(queue, last, GS_LOSS_UNAVAILABLE);
    }
}

/* Writes what is pending as far as its results have arrived, and counts the rest. */
static void settle(struct gs_device *device, enum gs_loss loss)
{
    for (uint32_t i = 0; i < device->queue_count; i++)
        gs_queue_receive(&device->queues[i]);
    if (loss == GS_LOSS_DEVICE_LOST)
        gs_report_in_flight(device);
    for (uint32_t i = 0; i < device->queue_count; i++) {
        struct gs_queue *queue = &device->queues[i];
        write_pending(queue, queue->pending.first ? queue->pending.last : NULL, loss);
        gs_timeline_close_labels(&queue->timeline);
    }
}

/* False if the device is lost. */
static bool collect(struct gs_device *device, struct patience patience)
{
    gs_mutex_lock(&device->collect_lock);
    collect_finished(device, patience);
    bool is_lost = device->is_lost;
    bool is_news = is_lost && !device->is_loss_said;
    if (is_lost)
        settle(device, GS_LOSS_DEVICE_LOST);
    if (is_news)
        gs_writer->note_device_loss(device->trace);
    gs_mutex_unlock(&device->collect_lock);
    return !is_lost;
}

static bool poll_source(struct gs_work_source *source)
{
    return collect(device_of_source(source), (struct patience){.holds_suspects = true});
}

static bool has_unwritten_work(const struct gs_queue *queue)
{
    for (const struct gs_submission *next = queue->pending.first; next; next = next->next)
        GS_ARRAY_FOR_EACH (batch, &next->batches)
            if (batch->is_timed)
                return true;
    return gs_label_stack_has_work(&queue->timeline.queue_labels) ||
           gs_label_stack_has_work(&queue->timeline.buffer_labels);
}

static bool is_queue_settled(struct gs_queue *queue)
{
    /* A submit that is still inside the driver has not been handed to us. */
    if (!gs_mutex_try_lock(&queue->submit_lock))
        return false;
    gs_mutex_unlock(&queue->submit_lock);
    gs_queue_receive(queue);
    return !has_unwritten_work(queue);
}

static bool is_settled(struct gs_work_source *source)
{
    struct gs_device *device = device_of_source(source);
    bool are_all = true;
    gs_mutex_lock(&device->collect_lock);
    for (uint32_t i = 0; i < device->queue_count && are_all; i++)
        are_all = is_queue_settled(&device->queues[i]);
    gs_mutex_unlock(&device->collect_lock);
    return are_all;
}

static bool await_results(const struct gs_submission *submission, uint64_t deadline_ns)
{
    GS_ARRAY_FOR_EACH (batch, &submission->batches) {
        if (!batch->is_timed)
            continue;
        const volatile uint64_t *has_ended = &gs_batch_end(submission, batch)->is_available;
        while (!*has_ended && gs_now_ns() < deadline_ns)
            gs_sleep(DRAIN_STEP_NS);
        if (!*has_ended)
            return false;
    }
    return true;
}

/* Goes by the results alone, and calls nothing: exit may already have destroyed the C++ statics of
 * a driver or layer below us. With no fence to vouch for them, the submissions are not reused. */
static void drain_source(struct gs_work_source *source, uint64_t deadline_ns)
{
    struct gs_device *device = device_of_source(source);
    /* We can't tell work that is running from work that waits for ever. */
    if (deadline_ns > gs_now_ns() + STOP_WAIT_NS)
        deadline_ns = gs_now_ns() + STOP_WAIT_NS;
    gs_mutex_lock(&device->collect_lock);
    for (uint32_t i = 0; i < device->queue_count; i++) {
        struct gs_queue *queue = &device->queues[i];
        gs_queue_receive(queue);
        struct gs_submission_list arrived = {0};
        while (queue->pending.first && await_results(queue->pending.first, deadline_ns))
            gs_submissions_push(&arrived, gs_submissions_pop(&queue->pending));
        /* The copies of one epilogue land in any order. */
        if (arrived.first)
            gs_sleep(DRAIN_STEP_NS);
        for (const struct gs_submission *next = arrived.first; next; next = next->next)
            gs_timeline_write(&queue->timeline, next, gs_now_ns(), GS_LOSS_UNAVAILABLE);
        gs_submissions_move(&queue->abandoned, &arrived);
        record_clock_error(queue);
    }
    gs_mutex_unlock(&device->collect_lock);
}

/* The driver, and the memory that it mapped, may be gone. */
static void abandon_source(struct gs_work_source *source)
{
    struct gs_device *device = device_of_source(source);
    gs_mutex_lock(&device->collect_lock);
    for (uint32_t i = 0; i < device->queue_count; i++) {
        struct gs_queue *queue = &device->queues[i];
        gs_queue_receive(queue);
        for (const struct gs_submission *next = queue->pending.first; next; next = next->next)
            GS_ARRAY_FOR_EACH (batch, &next->batches)
                if (batch->is_timed)
                    gs_count_loss(device->trace, GS_LOSS_UNFINISHED, batch->action_count);
        gs_submissions_move(&queue->abandoned, &queue->pending);
        gs_timeline_close_labels(&queue->timeline);
    }
    gs_mutex_unlock(&device->collect_lock);
}

bool gs_collect_start(struct gs_device *device)
{
    gs_mutex_init(&device->collect_lock);
    device->source =
        (struct gs_work_source){poll_source, drain_source, abandon_source, is_settled, NULL};
    calibrate(device, gs_now_ns());
    gs_device_record_facts(device);
    return gs_writer->add_source(device->trace, &device->source);
}

void gs_collect_stop(struct gs_device *device)
{
    if (collect(device, (struct patience){.deadline_ns = gs_now_ns() + STOP_WAIT_NS})) {
        gs_mutex_lock(&device->collect_lock);
        settle(device, GS_LOSS_UNFINISHED);
        gs_mutex_unlock(&device->collect_lock);
    }
    gs_writer->remove_source(device->trace, &device->source);
}

void gs_collect_hand_over(struct gs_device *device)
{
    if (device->is_inherited)
        return;
    GS_KEEP_ERRNO;
    if (collect(device, (struct patience){0}))
        gs_writer->flush_blocking(device->trace);
    else
        gs_writer->remove_source(device->trace, &device->source);
}

void gs_collect_after_loss(struct gs_device *device)
{
    device->is_lost = true;
    gs_collect_hand_over(device);
}
