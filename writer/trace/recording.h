/* Creates a trace, and starts and ends its recordings. Any of these functions may block on the
 * disk. Only one thread at a time may start or stop a given trace, and any may call the rest. */
#ifndef GPUSPAN_WRITER_TRACE_RECORDING_H
#define GPUSPAN_WRITER_TRACE_RECORDING_H

#include "writer/trace/flush.h"

struct gs_recording_plan {
    uint64_t handle;
    const char *path; /* NULL for no file */
    bool is_flight_recorder;
    bool is_started_by_program;
};

/* Returns a stopped trace, or NULL if memory ran out. */
struct gs_trace *gs_trace_create(unsigned slot, const struct gs_options *options);
/* Returns 0 or an errno, which is EBUSY if the last file has stalled and can't be closed. */
int gs_trace_start(struct gs_trace *trace, const struct gs_recording_plan *plan);
/* Leaves the file open for GPU work that is still running. It returns false if writing failed. */
bool gs_trace_stop(struct gs_trace *trace);
void gs_trace_finish_at_exit(struct gs_trace *trace);

/* Only a program that uses gpuspan.h can read an overlay, so others are spared the work. */
void gs_trace_add_overlay(struct gs_trace *trace);

bool gs_trace_add_source(struct gs_trace *trace, struct gs_work_source *source);
/* Keeps the collector running until the log is retired. */
void gs_trace_poll_log(struct gs_trace *trace, struct gs_thread_log *log);
void gs_trace_retire_log(struct gs_trace *trace, struct gs_thread_log *log);

#endif
