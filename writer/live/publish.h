/* The way of a trace's events from its logs, inboxes and sources to its recording and file. */
#ifndef GPUSPAN_WRITER_LIVE_PUBLISH_H
#define GPUSPAN_WRITER_LIVE_PUBLISH_H

#include "writer/live/trace.h"

/* writer/front_end/api.h documents these. */
void gs_trace_write(struct gs_trace *trace, struct gs_event *events, size_t count);
void gs_trace_flush(struct gs_trace *trace);

/* A flush that gives false if the file could not be written. */
bool gs_publish_and_wait(struct gs_trace *trace);
/* Has a flight recorder pass on all that it holds. */
void gs_publish_history(struct gs_trace *trace);
void gs_publish_after_poll(void *context);

/* With recording_lock held. */
void gs_trace_take(struct gs_trace *trace, struct gs_event *event);
void gs_trace_drain(struct gs_trace *trace);

#endif
