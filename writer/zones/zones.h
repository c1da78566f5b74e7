/* A thread's open zones: the program's own, and those that front ends pass on. */
#ifndef GPUSPAN_WRITER_ZONES_ZONES_H
#define GPUSPAN_WRITER_ZONES_ZONES_H

#include "writer/zones/thread.h"

/* writer/front_end/api.h documents these. */
uint64_t gs_zones_begin_copied(struct gs_trace *trace, const char *domain, const char *name,
                               const struct gs_arg *args, size_t arg_count);
void gs_zones_end_copied(uint64_t zone);
const char *gs_zones_path(void);

/* For a thread that exits. */
void gs_zones_end_all(struct gs_thread *thread);
/* Ends its zones in this trace alone. `thread` may be NULL, or another that waits for this. */
void gs_zones_cut_short(struct gs_thread *thread, const struct gs_trace *trace);

static inline bool gs_zone_is_in_recording(const struct gs_open_zone *zone)
{
    return zone->recording &&
           zone->recording == atomic_load_explicit(&zone->trace->handle, memory_order_relaxed);
}

#endif
