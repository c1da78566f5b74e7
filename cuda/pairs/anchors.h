/* Gives a context's events times on the host's clock. CUDA gives only the time between two events,
 * as float milliseconds, so each is measured from an anchor nearby: an event of ours, recorded on a
 * private stream between two readings of the host's clock.
 *
 * The caller holds the context's collect lock and has made it current. The context frees the
 * events. */
#ifndef GPUSPAN_CUDA_PAIRS_ANCHORS_H
#define GPUSPAN_CUDA_PAIRS_ANCHORS_H

#include "cuda/common/session.h"
#include "model/device_clock.h"

#define GS_CUDA_ANCHOR_COUNT 8

struct gs_cuda_anchor {
    CUevent event;
    int64_t device_ns; /* since the first anchor */
    uint64_t host_ns;
    uint64_t error_ns;
};

/* All zeros is a context with no anchor yet. */
struct gs_cuda_anchors {
    CUstream stream;
    struct gs_cuda_anchor ring[GS_CUDA_ANCHOR_COUNT];
    uint64_t count;       /* so far; the slot after the latest is for the next */
    uint64_t recorded_ns; /* A next anchor that has not run yet runs after this; else 0. */
    struct gs_device_clock clock;
    uint64_t worst_error_ns;
};

/* Adds an anchor unless the latest is fresh. It waits up to 200 us for that, or 10 ms for the
 * first. */
CUresult gs_cuda_anchors_refresh(struct gs_cuda_anchors *anchors);
/* Returns CUDA_ERROR_NOT_READY if the event, or the first anchor, has not run yet. */
CUresult gs_cuda_anchors_place(struct gs_cuda_anchors *anchors, CUevent event, uint64_t *host_ns);
/* The time is negative if `to` came first. */
CUresult gs_cuda_elapsed_ns(CUevent from, CUevent to, int64_t *elapsed_ns);

#endif
