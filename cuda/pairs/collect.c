#include "cuda/pairs/collect.h"

#include "cuda/pairs/for_cupti.h"
#include "cuda/pairs/in_flight.h"
#include "cuda/pairs/ranges.h"
#include "cuda/pairs/timeline.h"

/* Longer than the writer waits for a stalled output. */
#define LOCK_NS (3 * GS_NS_PER_S)
/* How long work may take to finish before its context ends. */
#define DRAIN_NS (3 * GS_NS_PER_S)
#define DRAIN_STEP_NS (100 * GS_NS_PER_US)
/* We don't see streams go. Past this many, those that are idle give up their place. */
#define KEPT_STREAMS 64

#define FOR_EACH_CONTEXT(context)                                                 \
    for (struct gs_cuda_context * (context) = gs_cuda_first_context(); (context); \
         (context) = (context)->next)
#define FOR_EACH_STREAM(stream, context) \
    for (struct gs_cuda_stream * (stream) = (context)->streams; (stream); (stream) = (stream)->next)

static struct gs_trace *source_trace;
static atomic_bool is_exiting;
static atomic_bool is_fault_reported;
_Thread_local bool gs_cuda_is_reading_events;

static bool lock(struct gs_cuda_context *context)
{
    return gs_mutex_lock_within(&context->collect_lock, LOCK_NS);
}

/* Calls no driver. The context's events go with it. */
static void retire(struct gs_cuda_context *context, enum gs_loss loss)
{
    FOR_EACH_STREAM (stream, context) {
        bool is_locked = stream->key && gs_cuda_stream_lock(stream);
        gs_cuda_timeline_abandon(stream, loss);
        if (is_locked) {
            gs_cuda_stream_vacate(stream);
            gs_cuda_stream_unlock(stream);
        }
    }
    context->handle = NULL;
}

static void vacate_if_idle(struct gs_cuda_stream *stream)
{
    if (!stream->key || stream->pending || !gs_mutex_try_lock(&stream->lock))
        return;
    if (!stream->posted && stream->open_ranges == 0)
        gs_cuda_stream_vacate(stream);
    gs_cuda_stream_unlock(stream);
}

/* False if nothing is pending. */
static bool receive(struct gs_cuda_context *context)
{
    bool is_pending = false;
    FOR_EACH_STREAM (stream, context) {
        gs_cuda_stream_receive(stream);
        is_pending |= stream->pending != NULL;
        if (context->live_streams > KEPT_STREAMS)
            vacate_if_idle(stream);
    }
    return is_pending;
}

static CUresult read_streams(struct gs_cuda_context *context)
{
    CUresult status = gs_cuda_anchors_refresh(&context->anchors);
    /* Older anchors will do, or the next try. */
    if (gs_cuda_is_passing_error(status))
        status = CUDA_SUCCESS;
    FOR_EACH_STREAM (stream, context)
        if (status == CUDA_SUCCESS && stream->pending)
            status = gs_cuda_timeline_read(stream);
    gs_note_clock_error(context->trace, &context->record, context->anchors.worst_error_ns);
    return status;
}

static CUresult read_in_context(struct gs_cuda_context *context)
{
    /* Code that is not linked with us may have ended it, and our events with it. */
    CUcontext handle = context->handle;
    unsigned long long id;
    CUresult status = gs_cuda_driver.get_context_id(handle, &id);
    if (status == CUDA_SUCCESS)
        status = id == context->id ? gs_cuda_driver.push_context(handle)
                                   : CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (status != CUDA_SUCCESS)
        return gs_cuda_is_passing_error(status) ? CUDA_ERROR_INVALID_CONTEXT : status;

    /* In any other mode, asking about an event breaks a capture on another thread. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    status = gs_cuda_driver.exchange_capture_mode(&mode);
    if (status == CUDA_SUCCESS) {
        status = read_streams(context);
        gs_cuda_driver.exchange_capture_mode(&mode);
    } else if (gs_cuda_is_passing_error(status)) {
        status = CUDA_SUCCESS;
    }
    gs_cuda_driver.pop_context(&handle);
    return status;
}

static void collect_locked(struct gs_cuda_context *context)
{
    if (!context->handle || context->is_parked || !receive(context))
        return;
    gs_cuda_is_reading_events = true;
    CUresult status = read_in_context(context);
    gs_cuda_is_reading_events = false;
    if (status == CUDA_SUCCESS)
        return;
    bool has_ended = status == CUDA_ERROR_DEINITIALIZED || status == CUDA_ERROR_NOT_INITIALIZED ||
                     status == CUDA_ERROR_INVALID_CONTEXT ||
                     status == CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (!has_ended)
        gs_cuda_report_in_flight(context, status);
    retire(context, has_ended ? GS_LOSS_UNFINISHED : GS_LOSS_DEVICE_LOST);
    if (!has_ended) {
        gs_writer->note_device_loss(context->trace);
        is_fault_reported = true;
    }
}

static void collect_all(void)
{
    FOR_EACH_CONTEXT (context) {
        if (context->handle && lock(context)) {
            collect_locked(context);
            gs_mutex_unlock(&context->collect_lock);
        }
    }
}

static bool is_awaited(const struct gs_cuda_context *context)
{
    FOR_EACH_STREAM (stream, context)
        if (stream->pending && stream->pending->flow <= stream->drain_flow)
            return true;
    return false;
}

/* Not for what other threads go on launching meanwhile, which might never end. */
static void drain_locked(struct gs_cuda_context *context, uint64_t deadline_ns)
{
    receive(context);
    FOR_EACH_STREAM (stream, context)
        stream->drain_flow = stream->pending ? stream->last_pending->flow : 0;
    for (;; gs_sleep(DRAIN_STEP_NS)) {
        collect_locked(context);
        if (context->is_parked || !is_awaited(context) || gs_now_ns() >= deadline_ns)
            return;
    }
}

static bool poll_source(struct gs_work_source *source)
{
    (void)source;
    FOR_EACH_CONTEXT (context) {
        if (gs_mutex_try_lock(&context->collect_lock)) {
            collect_locked(context);
            gs_mutex_unlock(&context->collect_lock);
        }
    }
    return true;
}

/* Its pair has not been posted yet. */
static bool has_call_under_way(const struct gs_cuda_context *context)
{
    FOR_EACH_STREAM (stream, context) {
        if (!gs_mutex_try_lock(&stream->lock))
            return true;
        gs_cuda_stream_unlock(stream);
    }
    return false;
}

static bool is_settled(struct gs_work_source *source)
{
    (void)source;
    FOR_EACH_CONTEXT (context) {
        if (!gs_mutex_try_lock(&context->collect_lock))
            return false;
        bool is_pending = has_call_under_way(context) || receive(context);
        gs_mutex_unlock(&context->collect_lock);
        if (is_pending)
            return false;
    }
    return gs_cuda_timed_open_ranges() == 0;
}

static void drain_source(struct gs_work_source *source, uint64_t deadline_ns)
{
    (void)source;
    is_exiting = true;
    FOR_EACH_CONTEXT (context) {
        if (lock(context)) {
            drain_locked(context, deadline_ns);
            gs_mutex_unlock(&context->collect_lock);
        }
    }
    /* Work from a later exit handler is then a new submit, for which the writer drains again. */
    gs_cuda_end_submits();
}

static void abandon_source(struct gs_work_source *source)
{
    (void)source;
    gs_session_stop();
    FOR_EACH_CONTEXT (context) {
        if (!lock(context))
            continue;
        FOR_EACH_STREAM (stream, context)
            gs_cuda_timeline_abandon(stream, GS_LOSS_UNFINISHED);
        context->is_parked = true;
        gs_mutex_unlock(&context->collect_lock);
    }
    gs_count_loss(source_trace, GS_LOSS_RANGE, gs_cuda_timed_open_ranges());
}

bool gs_cuda_collect_start(struct gs_trace *trace)
{
    static struct gs_work_source source = {poll_source, drain_source, abandon_source, is_settled,
                                           NULL};
    static bool is_started;
    if (!is_started) {
        source_trace = trace;
        is_started = gs_writer->add_source(trace, &source);
    }
    return is_started;
}

void gs_cuda_hand_over(struct gs_trace *trace)
{
    collect_all();
    gs_writer->flush_blocking(trace);
}

void gs_cuda_on_fatal_error(struct gs_trace *trace, CUresult error)
{
    GS_KEEP_ERRNO;
    collect_all();
    /* With no pair pending, as when a library's kernel has failed, nothing has told of it yet. */
    if (!gs_cuda_has_activity_records && !atomic_exchange(&is_fault_reported, true)) {
        gs_notice(trace, "a CUDA device failed with %s", gs_cuda_error_name(error));
        gs_writer->note_device_loss(trace);
    }
    gs_writer->flush_blocking(trace);
}

void gs_cuda_collect_if_exiting(void)
{
    if (is_exiting)
        collect_all();
}

static bool may_end(const struct gs_cuda_context *context, const struct gpuspan_cuda_call *call)
{
    if (call->function->kind == GPUSPAN_CUDA_RELEASE_CONTEXT && !context->may_be_primary)
        return false;
    return call->function->kind == GPUSPAN_CUDA_DESTROY_CONTEXT
               ? context->handle && context->handle == call->object
               : context->handle && context->device == call->device;
}

void gs_cuda_before_context_ends(struct gpuspan_cuda_call *call)
{
    /* With no context current, the runtime's device is the first. */
    if (call->function->kind == GPUSPAN_CUDA_RESET && call->device < 0 &&
        gs_cuda_driver.get_current_device(&call->device) != CUDA_SUCCESS)
        call->device = 0;
    /* A release may leave the context to its other users, whose work is not ours to wait for. */
    uint64_t deadline_ns =
        call->function->kind == GPUSPAN_CUDA_RELEASE_CONTEXT ? 0 : gs_now_ns() + DRAIN_NS;
    FOR_EACH_CONTEXT (context) {
        if (may_end(context, call) && lock(context)) {
            drain_locked(context, deadline_ns);
            context->is_parked = true;
            gs_mutex_unlock(&context->collect_lock);
        }
    }
}

void gs_cuda_after_context_ends(struct gs_trace *trace, const struct gpuspan_cuda_call *call,
                                int status)
{
    bool has_ended = call->function->kind == GPUSPAN_CUDA_RELEASE_CONTEXT
                         ? !gs_cuda_is_primary_active(call->device)
                         : status == 0;
    FOR_EACH_CONTEXT (context) {
        if (may_end(context, call) && lock(context)) {
            if (has_ended && context->is_parked)
                retire(context, GS_LOSS_UNFINISHED);
            context->is_parked = false;
            gs_mutex_unlock(&context->collect_lock);
        }
    }
    if (has_ended)
        gs_writer->flush_blocking(trace);
}

void gs_cuda_context_is_ending(CUcontext handle)
{
    if (!gs_cuda_first_context() || !gs_session_trace())
        return;
    GS_KEEP_ERRNO;
    FOR_EACH_CONTEXT (context) {
        if (context->handle == handle && lock(context)) {
            retire(context, GS_LOSS_UNFINISHED);
            gs_mutex_unlock(&context->collect_lock);
        }
    }
}
