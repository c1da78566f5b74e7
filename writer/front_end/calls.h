/* The program's calls of an API, as spans on the calling thread's track. Their names must last. */
#ifndef GPUSPAN_WRITER_FRONT_END_CALLS_H
#define GPUSPAN_WRITER_FRONT_END_CALLS_H

#include "writer/front_end/session.h"

/* 0 if this moment is not recorded. `trace` may be NULL. */
static inline uint64_t gs_call_start_ns(const struct gs_trace *trace)
{
    return gs_is_recording(trace) ? gs_now_ns() : 0;
}

/* Unless its start is 0. It ends now, unless it has an end. */
static inline void gs_post_call(struct gs_trace *trace, struct gs_event *span)
{
    if (!span->start_ns)
        return;
    if (!span->end_ns)
        span->end_ns = gs_now_ns();
    span->has_static_names = true;
    span->track = gs_writer->thread_track(trace);
    gs_writer->write_nonblocking(trace, span);
}

static inline void gs_post_wait(struct gs_trace *trace, const char *name, uint64_t start_ns)
{
    if (start_ns)
        gs_post_call(trace, &(struct gs_event){.category = GS_CATEGORY_CPU_WAIT,
                                               .name = name,
                                               .start_ns = start_ns});
}

#endif
