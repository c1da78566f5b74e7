/* The program's threads: each one's open zones, name, tracks and logs, which are freed when it
 * ends. These functions act on the calling thread. They block only to start the collector, at the
 * first zone. writer/front_end/api.h describes those that front ends call. */
#ifndef GPUSPAN_WRITER_PROGRAM_ZONES_H
#define GPUSPAN_WRITER_PROGRAM_ZONES_H

#include "writer/trace/traces.h"

/* It is NULL until the thread first needs it. */
extern _Thread_local struct gs_program_thread *gs_this_thread;

const struct gs_track *gs_this_thread_track(struct gs_trace *trace);
/* An event on the calling thread's track goes through its log, to stay in order with its zones. */
void gs_this_thread_write_nonblocking(struct gs_trace *trace, const struct gs_event *event);
/* Keeps the collector running while this thread lives, to drain events and check the trigger. */
void gs_this_thread_keep_collecting(struct gs_trace *trace);
void gs_name_thread_by_id(struct gs_trace *trace, uint32_t tid, const char *name);

uint64_t gs_this_thread_begin_zone(struct gs_trace *trace, const char *domain, const char *name,
                                   const struct gs_arg *args, size_t arg_count);
void gs_this_thread_end_zone(uint64_t zone);
const char *gs_this_thread_zone_path(void);
/* Ends a thread's zones in one trace. `thread` may be NULL, or another that waits for this call. */
void gs_cut_zones_short(struct gs_program_thread *thread, const struct gs_trace *trace);

#endif
