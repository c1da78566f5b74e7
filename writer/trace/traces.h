/* The process's traces, who shares them, and whether anything wants the program's events.
 * A forked child starts with no trace. Any thread may call these functions. Those that start or
 * stop a trace block on the disk, and so may the first call of the two that are inline. */
#ifndef GPUSPAN_WRITER_TRACE_TRACES_H
#define GPUSPAN_WRITER_TRACE_TRACES_H

#include "writer/include/gpuspan.h"
#include "writer/trace/recording.h"

/* The bits of the one word that gpuspan.h tests before it calls us. */
enum gs_listener {
    GS_LISTENER_TOOLS = 1 << GPUSPAN_NVTX | 1 << GPUSPAN_ROCTX,
    GS_LISTENER_UNKNOWN = 1 << 2,     /* we have yet to read the environment */
    GS_LISTENER_ENVIRONMENT = 1 << 3, /* asks for a main trace that is not started yet */
    GS_LISTENER_FIRST_TRACE = 1 << 4, /* then a bit for each slot */
};

void gs_listeners_set(unsigned listeners, bool are_listening);
unsigned gs_listeners_find(void);

static inline unsigned gs_listeners(void)
{
    unsigned listeners = __atomic_load_n(&gpuspan_detail_listeners, __ATOMIC_ACQUIRE);
    return listeners & GS_LISTENER_UNKNOWN ? gs_listeners_find() : listeners;
}

/* The main trace has slot 0. */
extern _Atomic(struct gs_trace *) gs_traces[GS_MAX_TRACES];

/* Returns NULL unless it is recording. */
static inline struct gs_trace *gs_traces_find(gpuspan_trace handle)
{
    struct gs_trace *trace =
        atomic_load_explicit(&gs_traces[handle % GS_MAX_TRACES], memory_order_acquire);
    uint64_t present = trace ? atomic_load_explicit(&trace->handle, memory_order_acquire) : 0;
    return present && (handle == GPUSPAN_MAIN || handle == present) ? trace : NULL;
}

/* Returns the main trace, which may be stopped. If there has been none, it starts one as the
 * environment says. It returns NULL if a nonzero `api` is not traced, or after logging a failure.
 */
struct gs_trace *gs_traces_open_main(enum gs_api api);

struct gs_trace *gs_program_trace_slowly(gpuspan_trace handle);

/* This is gs_traces_find for gpuspan.h, where the first use of GPUSPAN_MAIN may start the trace. */
static inline struct gs_trace *gs_program_trace(gpuspan_trace handle)
{
    struct gs_trace *trace = gs_traces_find(handle);
    return trace && atomic_load_explicit(&trace->overlay, memory_order_relaxed)
               ? trace
               : gs_program_trace_slowly(handle);
}

#define GS_ERROR_TOO_MANY_TRACES (-1)

/* Starts a trace for the program, or shares the one at `path`. It returns 0, an errno or the above.
 */
int gs_traces_start(const char *path, bool is_flight_recorder, gpuspan_trace *handle);
const char *gs_traces_error_text(int error);
/* Undoes one start, or returns false if there was none. If *is_last, the caller stops the trace. */
bool gs_traces_release(const struct gs_trace *trace, bool *is_last);

#endif
