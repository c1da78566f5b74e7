/* Events. Reading one takes no lock. */
#include "tests/cuda/simulated/driver/driver.h"

struct CUevent_st {
    struct gs_sim_object object;
    CUcontext context;
    bool is_timed;
    _Atomic uint64_t time_ns; /* 0 until it is recorded */
    _Atomic(CUgraph) capture; /* if it was last recorded in one */
};

GS_SIM_POOL(events, struct CUevent_st, "an event", 1 << 20);

/* These handles are not given out again, so that any later use is caught. */
void gs_sim_end_events(CUcontext context)
{
    pthread_mutex_lock(&gs_sim_work_lock);
    for (size_t i = 0; i < events.used; i++) {
        if (events_objects[i].context == context)
            GS_SIM_SET(events_objects[i].object.is_alive, false);
    }
    pthread_mutex_unlock(&gs_sim_work_lock);
}

static CUresult create(CUevent *event, unsigned flags)
{
    GS_SIM_TRY(gs_sim_context_status(gs_sim_thread.context));
    pthread_mutex_lock(&gs_sim_work_lock);
    *event = gs_sim_pool_take(&events);
    (*event)->context = gs_sim_thread.context;
    (*event)->is_timed = !(flags & CU_EVENT_DISABLE_TIMING);
    gs_sim_counts.events_created++;
    pthread_mutex_unlock(&gs_sim_work_lock);
    return CUDA_SUCCESS;
}

static CUresult destroy(CUevent event)
{
    gs_sim_pool_check(&events, event);
    gs_sim_pool_give(&events, event);
    return CUDA_SUCCESS;
}

static CUresult record(CUevent event, CUstream stream)
{
    gs_sim_pool_check(&events, event);
    if (event->context != stream->context)
        gs_sim_misuse("an event is recorded on a stream of another context");
    if (gs_sim_depends_on_capture(stream))
        gs_sim_misuse("an event is recorded on the legacy stream during a capture");

    pthread_mutex_lock(&gs_sim_work_lock);
    /* A tracer that keeps reading the device's clock on a stream of its own is not the program. */
    if (stream->is_blocking || stream->has_worked)
        gs_sim_hold_clock();
    CUgraph capture = GS_SIM_GET(stream->capture);
    GS_SIM_SET(event->capture, capture);
    if (!capture) {
        uint64_t time_ns =
            gs_sim_later(gs_sim_now_ns() + gs_sim_settings.event_ns, gs_sim_stream_free_ns(stream));
        if (!stream->is_blocking && !stream->busy_until_ns)
            time_ns += gs_sim_settings.first_event_ns;
        gs_sim_stream_occupy(stream, time_ns);
        GS_SIM_SET(event->time_ns, time_ns);
    }
    gs_sim_counts.events_recorded++;
    pthread_mutex_unlock(&gs_sim_work_lock);
    return CUDA_SUCCESS;
}

static CUresult check_readable(CUevent event)
{
    gs_sim_pool_check(&events, event);
    if (GS_SIM_GET(event->capture))
        gs_sim_misuse("an event is read that was recorded in a capture");
    gs_sim_check_unsafe_call();
    return gs_sim_context_status(event->context);
}

/* cuEventElapsedTime "is not guaranteed to return the latest errors for pending work". */
static CUresult check_measurable(CUevent event)
{
    CUresult status = check_readable(event);
    return status == gs_sim_settings.fault ? CUDA_SUCCESS : status;
}

static CUresult query(CUevent event)
{
    GS_SIM_TRY(check_readable(event));
    return gs_sim_poll(GS_SIM_GET(event->time_ns));
}

static CUresult synchronize(CUevent event)
{
    GS_SIM_TRY(check_readable(event));
    return gs_sim_wait(event->context, GS_SIM_GET(event->time_ns));
}

static CUresult measure(float *elapsed_ms, CUevent start, CUevent end)
{
    GS_SIM_TRY(check_measurable(start));
    GS_SIM_TRY(check_measurable(end));
    if (start->context != end->context)
        gs_sim_misuse("an event is compared with one of another context");
    uint64_t start_ns = GS_SIM_GET(start->time_ns), end_ns = GS_SIM_GET(end->time_ns);
    if (!start_ns || !end_ns || !start->is_timed || !end->is_timed)
        return CUDA_ERROR_INVALID_HANDLE;
    GS_SIM_TRY(gs_sim_poll(gs_sim_later(start_ns, end_ns)));

    int device = gs_sim_context_device(start->context);
    int64_t elapsed_ns =
        (int64_t)(gs_sim_device_time_ns(device, end_ns) - gs_sim_device_time_ns(device, start_ns));
    return GS_SIM_ANSWER(elapsed_ms, (float)((double)elapsed_ns / 1e6));
}

static CUresult make_wait(CUstream stream, CUevent event)
{
    gs_sim_pool_check(&events, event);
    pthread_mutex_lock(&gs_sim_work_lock);
    CUgraph capture = GS_SIM_GET(event->capture);
    if (capture)
        gs_sim_capture_join(capture, stream);
    else
        gs_sim_stream_occupy(
            stream, gs_sim_later(gs_sim_stream_free_ns(stream), GS_SIM_GET(event->time_ns)));
    pthread_mutex_unlock(&gs_sim_work_lock);
    return CUDA_SUCCESS;
}

GS_SIM_ENTRY(cuEventCreate, (CUevent * phEvent, unsigned Flags), (phEvent, Flags),
             create(phEvent, Flags))
GS_SIM_ENTRY(cuEventDestroy_v2, (CUevent hEvent), (hEvent), destroy(hEvent))
GS_SIM_TWINS(cuEventRecord, _ptsz, (CUevent hEvent, CUstream hStream), (hEvent, hStream),
             GS_SIM_ON(hStream, record(hEvent, hStream)))
GS_SIM_ENTRY(cuEventQuery, (CUevent hEvent), (hEvent), query(hEvent))
GS_SIM_ENTRY(cuEventSynchronize, (CUevent hEvent), (hEvent), synchronize(hEvent))
GS_SIM_ENTRY(cuEventElapsedTime_v2, (float *pMilliseconds, CUevent hStart, CUevent hEnd),
             (pMilliseconds, hStart, hEnd), measure(pMilliseconds, hStart, hEnd))
#undef cuEventElapsedTime
GS_SIM_ENTRY(cuEventElapsedTime, (float *pMilliseconds, CUevent hStart, CUevent hEnd),
             (pMilliseconds, hStart, hEnd), measure(pMilliseconds, hStart, hEnd))
GS_SIM_TWINS(cuStreamWaitEvent, _ptsz, (CUstream hStream, CUevent hEvent, unsigned Flags),
             (hStream, hEvent, Flags), GS_SIM_ON(hStream, make_wait(hStream, hEvent)))
