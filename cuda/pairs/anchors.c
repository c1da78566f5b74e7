#include "cuda/pairs/anchors.h"

#include <stdlib.h>

#include "base/order.h"
#include "base/os/system.h"

/* A clock that drifts by 125 ppm is a microsecond off after this long. */
#define FRESH_NS (8 * GS_NS_PER_MS)
#define MAX_WAIT_NS (200 * GS_NS_PER_US)
/* Nothing can be placed without a first anchor, and another process may have the GPU for now. */
#define MAX_FIRST_WAIT_NS (10 * GS_NS_PER_MS)
/* An anchor that took longer was interrupted, and is tried again. */
#define QUICK_NS (20 * GS_NS_PER_US)
#define MAX_TRIES 3
/* Up to here a float's steps are 61 ns or less. */
#define PRECISE_NS ((int64_t)GS_NS_PER_S)

CUresult gs_cuda_elapsed_ns(CUevent from, CUevent to, int64_t *elapsed_ns)
{
    float ms = 0;
    CUresult status = gs_cuda_driver.get_elapsed_ms(&ms, from, to);
    *elapsed_ns = (int64_t)((double)ms * (double)GS_NS_PER_MS + (ms < 0 ? -0.5 : 0.5));
    return status;
}

/* Age 0 is the latest anchor, and -1 the next. */
static struct gs_cuda_anchor *anchor_at(struct gs_cuda_anchors *anchors, int age)
{
    return &anchors->ring[(anchors->count - 1 - (uint64_t)age) % GS_CUDA_ANCHOR_COUNT];
}

/* An anchor that ran late knows its place less well than the next quick one does. */
static void correct_late_anchors(struct gs_cuda_anchors *anchors)
{
    const struct gs_device_clock *clock = &anchors->clock;
    for (int age = 1; age < GS_CUDA_ANCHOR_COUNT - 1 && (uint64_t)age < anchors->count; age++) {
        struct gs_cuda_anchor *anchor = anchor_at(anchors, age);
        uint64_t host_ns = (uint64_t)anchor->device_ns + clock->offset;
        uint64_t error_ns = gs_device_clock_error_ns(clock, host_ns - FRESH_NS);
        if (error_ns + QUICK_NS < anchor->error_ns) {
            anchor->host_ns = host_ns;
            anchor->error_ns = error_ns;
        }
    }
}

static CUresult adopt_next(struct gs_cuda_anchors *anchors, uint64_t seen_ns)
{
    struct gs_cuda_anchor *next = anchor_at(anchors, -1);
    const struct gs_cuda_anchor *latest = anchor_at(anchors, 0);
    uint64_t recorded_ns = anchors->recorded_ns;
    anchors->recorded_ns = 0;
    int64_t since_ns = 0;
    CUresult status =
        anchors->count ? gs_cuda_elapsed_ns(latest->event, next->event, &since_ns) : CUDA_SUCCESS;
    if (status != CUDA_SUCCESS)
        return status;

    struct gs_device_clock *clock = &anchors->clock;
    next->device_ns = latest->device_ns + since_ns;
    gs_device_clock_sample(clock, recorded_ns, recorded_ns - (uint64_t)next->device_ns,
                           seen_ns - (uint64_t)next->device_ns);
    next->host_ns = (uint64_t)next->device_ns + clock->offset;
    next->error_ns = gs_device_clock_error_ns(clock, recorded_ns + FRESH_NS);
    anchors->count++;
    correct_late_anchors(anchors);
    return CUDA_SUCCESS;
}

static CUresult record_next(struct gs_cuda_anchors *anchors, uint64_t *seen_ns)
{
    CUevent event = anchor_at(anchors, -1)->event;
    uint64_t recorded_ns = gs_now_ns();
    CUresult status = gs_cuda_driver.record_event(event, anchors->stream);
    if (status != CUDA_SUCCESS)
        return status;
    anchors->recorded_ns = recorded_ns;
    uint64_t wait_ns = anchors->count ? MAX_WAIT_NS : MAX_FIRST_WAIT_NS;
    do {
        status = gs_cuda_driver.query_event(event);
        *seen_ns = gs_now_ns();
    } while (status == CUDA_ERROR_NOT_READY && *seen_ns - recorded_ns < wait_ns);
    return status;
}

static CUresult add_anchor(struct gs_cuda_anchors *anchors)
{
    CUevent *event = &anchor_at(anchors, -1)->event;
    CUresult status = CUDA_SUCCESS;
    if (!anchors->stream)
        status = gs_cuda_driver.create_stream(&anchors->stream, CU_STREAM_NON_BLOCKING);
    if (status == CUDA_SUCCESS && !*event)
        status = gs_cuda_driver.create_event(event, CU_EVENT_DEFAULT);

    uint64_t seen_ns = 0;
    for (int tries = 0; status == CUDA_SUCCESS && tries < MAX_TRIES; tries++) {
        status = record_next(anchors, &seen_ns);
        if (seen_ns - anchors->recorded_ns <= QUICK_NS)
            break;
    }
    return status == CUDA_SUCCESS ? adopt_next(anchors, seen_ns) : status;
}

CUresult gs_cuda_anchors_refresh(struct gs_cuda_anchors *anchors)
{
    CUresult status = CUDA_SUCCESS;
    /* Other work can hold the private stream up. A late anchor says less, but it does bound. */
    if (anchors->recorded_ns) {
        /* The margin is there because the host learns of an event only after it has run. */
        uint64_t unrun_ns = gs_now_ns() - MAX_WAIT_NS;
        status = gs_cuda_driver.query_event(anchor_at(anchors, -1)->event);
        if (status == CUDA_ERROR_NOT_READY && anchors->recorded_ns < unrun_ns)
            anchors->recorded_ns = unrun_ns;
        if (status == CUDA_SUCCESS)
            status = adopt_next(anchors, gs_now_ns());
    } else if (anchors->count && gs_now_ns() < anchors->clock.sample_ns + FRESH_NS) {
        return CUDA_SUCCESS;
    }
    if (status == CUDA_SUCCESS)
        status = add_anchor(anchors);
    return status == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : status;
}

static CUresult place(struct gs_cuda_anchors *anchors, CUevent event, uint64_t *host_ns)
{
    /* If the driver refuses us a first anchor, waiting for one would only hold up the exit. */
    if (anchors->count == 0)
        return anchors->recorded_ns ? CUDA_ERROR_NOT_READY : CUDA_ERROR_INVALID_VALUE;
    const struct gs_cuda_anchor *latest = anchor_at(anchors, 0);
    int64_t distance_ns;
    CUresult status = gs_cuda_elapsed_ns(latest->event, event, &distance_ns);
    int64_t device_ns = latest->device_ns + distance_ns;

    /* Find the two anchors around the event, or the same one twice if it lies outside them all. */
    const struct gs_cuda_anchor *before = latest;
    const struct gs_cuda_anchor *after = latest;
    for (int age = 1; before->device_ns > device_ns; age++) {
        after = before;
        if (age == GS_CUDA_ANCHOR_COUNT - 1 || (uint64_t)age == anchors->count)
            break;
        before = anchor_at(anchors, age);
    }
    const struct gs_cuda_anchor *nearer =
        device_ns - before->device_ns < after->device_ns - device_ns ? before : after;
    if (status == CUDA_SUCCESS && llabs(distance_ns) > PRECISE_NS && nearer != latest)
        status = gs_cuda_elapsed_ns(nearer->event, event, &distance_ns);
    else
        distance_ns = device_ns - nearer->device_ns;

    double rate = after == before ? 1
                                  : (double)(int64_t)(after->host_ns - before->host_ns) /
                                        (double)(after->device_ns - before->device_ns);
    *host_ns = nearer->host_ns + (uint64_t)(int64_t)((double)distance_ns * rate);
    if (status == CUDA_SUCCESS)
        anchors->worst_error_ns =
            gs_max(anchors->worst_error_ns, gs_max(before->error_ns, after->error_ns));
    return status;
}

CUresult gs_cuda_anchors_place(struct gs_cuda_anchors *anchors, CUevent event, uint64_t *host_ns)
{
    CUresult status = place(anchors, event, host_ns);
    /* This thread has been held up since it last anchored. */
    if (status == CUDA_SUCCESS && *host_ns > anchor_at(anchors, 0)->host_ns + 2 * FRESH_NS &&
        !anchors->recorded_ns && gs_cuda_anchors_refresh(anchors) == CUDA_SUCCESS)
        status = place(anchors, event, host_ns);
    return status;
}
