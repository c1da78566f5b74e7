/* The events of gpuspan.h other than zones. Any thread may write them, as zones.h describes. */
#ifndef GPUSPAN_WRITER_PROGRAM_EVENTS_H
#define GPUSPAN_WRITER_PROGRAM_EVENTS_H

#include "writer/front_end/api.h"

/* writer/front_end/api.h describes it. */
void gs_write_marker_nonblocking(struct gs_trace *trace, struct gs_event *event);

#endif
