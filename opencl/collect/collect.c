#include "opencl/collect/collect.h"

#include <string.h>

#include "writer/front_end/front_end.h"

/* Threads that share an in-order queue may hand us its commands a little out of order. Only a
 * hand-over looks that far: AMD's driver enqueues a marker for each unfinished event asked about.
 */
#define HAND_OVER_LOOKAHEAD 16
/* An out-of-order queue is scanned whole, and with so long a backlog only at every third poll. */
#define LONG_BACKLOG 4096
#define LONG_BACKLOG_PAUSE_NS (25 * GS_NS_PER_MS)
/* Intel's driver runs the program's callbacks inside our queries, and one may wait for a thread
 * that is waiting for us. So a lock whose holder gets nowhere for this long is given up on. */
#define STUCK_NS (500 * GS_NS_PER_MS)
#define DRAIN_STEP_NS GS_NS_PER_MS
/* At exit, commands that the driver has not even been given in this long never will be. */
#define DRAIN_IDLE_NS (100 * GS_NS_PER_MS)

typedef GS_ARRAY(cl_event) event_list;

enum occasion {
    POLL, /* may hold spans back */
    HAND_OVER,
    DRAIN,
};

struct scan {
    struct gs_cl_queue *queue;
    enum occasion occasion;
    uint64_t unfinished_since_ns;
    bool is_moving;  /* something has finished, or is with the device */
    bool is_awaited; /* something from before the drain is unfinished */
    bool has_failure;
    event_list spent;
};

static struct gs_trace *source_trace;
static atomic_bool is_exiting;
static atomic_bool is_shut_down;

GS_IN_FORKED_CHILD(forget)
{
    source_trace = NULL;
    is_exiting = false;
}

static void count_loss(const struct gs_cl_queue *queue, enum gs_loss loss,
                       const struct gs_cl_command *command)
{
    gs_count_loss(queue->timeline.trace, loss, gs_cl_action_count(command));
}

/* If memory runs out, they stay where they are until there is room. */
static void receive(struct gs_cl_queue *queue)
{
    gs_cl_commands *pending = &queue->pending;
    if (queue->first_pending > 0 && queue->first_pending >= pending->count / 2) {
        pending->count -= queue->first_pending;
        memmove(pending->items, pending->items + queue->first_pending,
                pending->count * sizeof *pending->items);
        queue->first_pending = 0;
    }

    gs_mutex_lock(&queue->lock);
    gs_cl_commands *enqueued = &queue->enqueued;
    if (pending->count == 0) {
        gs_cl_commands empty = *pending;
        *pending = *enqueued;
        *enqueued = empty;
    } else if (enqueued->count && GS_ARRAY_RESERVE(pending, enqueued->count)) {
        memcpy(pending->items + pending->count, enqueued->items,
               enqueued->count * sizeof *enqueued->items);
        pending->count += enqueued->count;
        enqueued->count = 0;
    }
    gs_mutex_unlock(&queue->lock);
}

static bool read_time(cl_event event, cl_profiling_info which, cl_ulong *time)
{
    return gs_cl_next.clGetEventProfilingInfo(event, which, sizeof *time, time, NULL) == CL_SUCCESS;
}

static void read_times(struct gs_cl_queue *queue, const struct gs_cl_command *command)
{
    struct gs_cl_times times;
    if (!read_time(command->event, CL_PROFILING_COMMAND_START, &times.start) ||
        !read_time(command->event, CL_PROFILING_COMMAND_END, &times.end) || times.start == 0 ||
        times.end < times.start) {
        count_loss(queue, GS_LOSS_UNAVAILABLE, command);
        return;
    }
    if (!read_time(command->event, CL_PROFILING_COMMAND_QUEUED, &times.queued) ||
        times.queued > times.start)
        times.queued = 0;
    gs_cl_timeline_add(&queue->timeline, command, times, gs_now_ns());
}

/* False if it has not finished. */
static bool harvest(struct scan *scan, const struct gs_cl_command *command)
{
    cl_int status;
    cl_int error = gs_cl_next.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                             sizeof status, &status, NULL);
    if (error != CL_SUCCESS)
        status = error;
    scan->is_moving |= status != CL_QUEUED;
    scan->queue->progress++;
    if (status > CL_COMPLETE) {
        scan->is_awaited |= command->serial < scan->queue->drain_serial;
        return false;
    }
    if (status == CL_COMPLETE)
        read_times(scan->queue, command);
    else
        gs_cl_timeline_add_failure(&scan->queue->timeline, command, status, gs_now_ns());
    scan->has_failure |= status < 0 && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

    cl_event *spent = GS_ARRAY_PUSH(&scan->spent);
    if (spent) {
        *spent = command->event;
    } else {
        gs_cl_next.clReleaseEvent(command->event);
        scan->queue->event_count--;
    }
    return true;
}

static void scan_pending(struct scan *scan)
{
    struct gs_cl_queue *queue = scan->queue;
    struct gs_cl_command *items = queue->pending.items + queue->first_pending;
    size_t count = queue->pending.count - queue->first_pending;
    size_t most_unfinished = queue->is_out_of_order        ? count
                             : scan->occasion == HAND_OVER ? HAND_OVER_LOOKAHEAD
                                                           : 1;
    size_t unfinished = 0;
    size_t scanned = 0;
    for (; scanned < count && unfinished < most_unfinished; scanned++)
        if (!harvest(scan, &items[scanned]))
            items[unfinished++] = items[scanned];

    if (unfinished && queue->is_out_of_order && scan->occasion == POLL)
        scan->unfinished_since_ns = items[0].called_ns;
    queue->next_scan_ns = unfinished > LONG_BACKLOG ? gs_now_ns() + LONG_BACKLOG_PAUSE_NS : 0;
    memmove(items + scanned - unfinished, items, unfinished * sizeof *items);
    queue->first_pending += scanned - unfinished;
}

static bool lock_unless_stuck(struct gs_cl_queue *queue)
{
    for (size_t progress = queue->progress;
         !gs_mutex_lock_within(&queue->collect_lock, STUCK_NS);) {
        if (queue->progress == progress)
            return false;
        progress = queue->progress;
    }
    return true;
}

static struct scan collect(struct gs_cl_queue *queue, enum occasion occasion)
{
    struct scan scan = {queue, occasion, .unfinished_since_ns = UINT64_MAX};
    if (!(occasion == POLL ? gs_mutex_try_lock(&queue->collect_lock) : lock_unless_stuck(queue)))
        return scan;
    if (!is_shut_down && (occasion != POLL || gs_now_ns() >= queue->next_scan_ns)) {
        receive(queue);
        if (queue->first_pending < queue->pending.count)
            scan_pending(&scan);
        gs_cl_timeline_write(&queue->timeline, scan.unfinished_since_ns);
    }
    /* OpenCL has no word for a lost device, but a failed command may leave its context unusable. */
    if (scan.has_failure && !queue->has_failed) {
        queue->has_failed = true;
        gs_writer->note_device_loss(queue->timeline.trace);
    }
    gs_mutex_unlock(&queue->collect_lock);

    /* Without the lock: a release may run the program's destructor callbacks. */
    GS_ARRAY_FOR_EACH (event, &scan.spent)
        gs_cl_next.clReleaseEvent(*event);
    queue->event_count -= scan.spent.count;
    GS_ARRAY_FINISH(&scan.spent);
    return scan;
}

static void collect_all(enum occasion occasion)
{
    for (struct gs_cl_queue *queue = gs_cl_first_queue(); queue; queue = queue->next)
        if (queue->event_count)
            collect(queue, occasion);
}

void gs_cl_collect_queue(struct gs_cl_queue *queue)
{
    collect(queue, HAND_OVER);
}

void gs_cl_collect_if_exiting(void)
{
    if (!atomic_load_explicit(&is_exiting, memory_order_relaxed))
        return;
    GS_KEEP_ERRNO;
    collect_all(HAND_OVER);
}

static bool poll_source(struct gs_work_source *source)
{
    (void)source;
    collect_all(POLL);
    return !gs_cl_queues_end_collection();
}

static bool is_settled(struct gs_work_source *source)
{
    (void)source;
    for (struct gs_cl_queue *queue = gs_cl_first_queue(); queue; queue = queue->next) {
        if (!gs_mutex_try_lock(&queue->collect_lock))
            return false;
        bool is_pending =
            queue->calls_under_way || queue->event_count || queue->timeline.finished.count;
        gs_mutex_unlock(&queue->collect_lock);
        if (is_pending)
            return false;
    }
    return true;
}

/* Not for what other threads go on enqueuing meanwhile, which might never end. */
static void drain_source(struct gs_work_source *source, uint64_t deadline_ns)
{
    (void)source;
    is_exiting = true;
    for (struct gs_cl_queue *queue = gs_cl_first_queue(); queue; queue = queue->next)
        queue->drain_serial = gs_cl_queue_end_submit(queue);
    for (uint64_t moved_ns = gs_now_ns();; gs_sleep(DRAIN_STEP_NS)) {
        bool is_awaited = false;
        for (struct gs_cl_queue *queue = gs_cl_first_queue(); queue; queue = queue->next) {
            struct scan scan = collect(queue, DRAIN);
            is_awaited |= scan.is_awaited;
            if (scan.is_moving && scan.is_awaited)
                moved_ns = gs_now_ns();
        }
        uint64_t now_ns = gs_now_ns();
        if (!is_awaited || now_ns >= deadline_ns || now_ns >= moved_ns + DRAIN_IDLE_NS)
            return;
    }
}

static void abandon_queue(struct gs_cl_queue *queue)
{
    if (!lock_unless_stuck(queue)) {
        gs_count_loss(queue->timeline.trace, GS_LOSS_UNFINISHED, queue->event_count);
        return;
    }
    gs_cl_timeline_write(&queue->timeline, UINT64_MAX);
    for (size_t i = queue->first_pending; i < queue->pending.count; i++)
        count_loss(queue, GS_LOSS_UNFINISHED, &queue->pending.items[i]);
    gs_mutex_lock(&queue->lock);
    GS_ARRAY_FOR_EACH (command, &queue->enqueued)
        count_loss(queue, GS_LOSS_UNFINISHED, command);
    gs_mutex_unlock(&queue->lock);
    gs_mutex_unlock(&queue->collect_lock);
}

/* The driver may be gone, so the events are left as they are. */
static void abandon_source(struct gs_work_source *source)
{
    (void)source;
    gs_session_stop();
    if (atomic_exchange(&is_shut_down, true))
        return;
    for (struct gs_cl_queue *queue = gs_cl_first_queue(); queue; queue = queue->next)
        abandon_queue(queue);
}

static struct gs_work_source source = {poll_source, drain_source, abandon_source, is_settled, NULL};

bool gs_cl_collect_start(struct gs_trace *trace)
{
    source_trace = trace;
    return gs_writer->add_source(trace, &source);
}

void gs_cl_collect_stop(void)
{
    gs_writer->remove_source(source_trace, &source);
}

void gs_cl_collect_shut_down(void)
{
    GS_KEEP_ERRNO;
    collect_all(HAND_OVER);
    abandon_source(&source);
    if (source_trace)
        gs_cl_collect_stop();
}
