/* Under --min-duration, a zone's begin is held back until it is known to be long enough. */
#ifndef GPUSPAN_WRITER_LIVE_INTAKE_HELD_ZONES_H
#define GPUSPAN_WRITER_LIVE_INTAKE_HELD_ZONES_H

#include "writer/live/publish.h"

/* Both pass events on to gs_trace_take. */
void gs_held_zones_take(struct gs_trace *trace, struct gs_thread_log *log, struct gs_event *event);
/* Passes on the begins of zones that are long enough by now. Once the recording is over, counts the
 * others. */
void gs_held_zones_release(struct gs_trace *trace, struct gs_thread_log *log);

#endif
