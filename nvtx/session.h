/* The way to the writer. */
#ifndef GPUSPAN_NVTX_SESSION_H
#define GPUSPAN_NVTX_SESSION_H

#include "writer/front_end/front_end.h"

static inline void gs_nvtx_count_loss(enum gs_loss loss)
{
    struct gs_trace *trace = gs_session_trace();
    if (trace)
        gs_count_loss(trace, loss, 1);
}

#endif
