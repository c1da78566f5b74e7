/* A front end's way to the process's one writer, and to the trace that its events go to. */
#ifndef GPUSPAN_WRITER_FRONT_END_SESSION_H
#define GPUSPAN_WRITER_FRONT_END_SESSION_H

#include "base/log.h"
#include "base/os/thread.h"
#include "writer/front_end/api.h"

typedef const struct gs_writer_api *gs_writer_entry(uint32_t version);

struct gs_front_end {
    enum gs_api api;
    const char *name; /* for messages: "OpenCL" */
    /* NULL if the process can have no libgpuspan.so, which it must then say. */
    gs_writer_entry *(*find_writer)(void);
    /* A child that is forked once the trace is open inherits a driver that must not be called. */
    bool stops_at_fork;
};

/* `find_writer` for a library that links libgpuspan.so. */
static inline gs_writer_entry *gs_linked_writer(void)
{
    return gpuspan_writer_api;
}

/* Each front end defines it. */
extern const struct gs_front_end gs_front_end;

/* Set once gs_session_connect has succeeded, as it has wherever there is a trace. */
extern const struct gs_writer_api *gs_writer;

/* Whether GPUSPAN_DISABLE and GPUSPAN_API let this API be traced. Opens nothing. */
bool gs_session_is_allowed(void);
/* False, which is said once, if there is no libgpuspan.so of our version. Opens nothing. */
bool gs_session_connect(void);
/* Asks the writer for the main trace, which it may then open. NULL if this API is not traced. */
struct gs_trace *gs_session_open(void);
/* From now on gs_session_trace gives NULL. */
void gs_session_stop(void);

enum gs_session_state {
    GS_SESSION_UNOPENED,
    GS_SESSION_OPEN,
    GS_SESSION_OFF,
};

/* For gs_session_trace alone. */
extern struct gs_session {
    _Atomic(enum gs_session_state) state;
    struct gs_trace *trace;
} gs_session;
void gs_session_open_once(void);

/* For the hot path: what gs_session_open gave at the first call in this process. */
static inline struct gs_trace *gs_session_trace(void)
{
    if (gs_session.state == GS_SESSION_UNOPENED)
        gs_session_open_once();
    return gs_session.state == GS_SESSION_OPEN ? gs_session.trace : NULL;
}

/* What the window says of this moment. */
static inline enum gs_window_state gs_window_now(const struct gs_trace *trace)
{
    return gs_writer->window(trace, gs_writer->frame(trace));
}

/* `trace` may be NULL. */
static inline bool gs_is_recording(const struct gs_trace *trace)
{
    return trace && gs_window_now(trace) == GS_WINDOW_OPEN;
}

#endif
