/* The program's events other than zones. */
#ifndef GPUSPAN_WRITER_ZONES_EVENTS_H
#define GPUSPAN_WRITER_ZONES_EVENTS_H

#include "writer/front_end/api.h"

/* gs_writer_api.tell */
void gs_events_tell(struct gs_trace *trace, struct gs_event *event);

#endif
