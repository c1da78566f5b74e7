/* What the tables ask of a single event. None of these blocks, and any thread may call them. */
#ifndef GPUSPAN_ANALYSIS_EVENT_FACTS_H
#define GPUSPAN_ANALYSIS_EVENT_FACTS_H

#include "analysis/tree/costs.h"
#include "base/store.h"
#include "base/text.h"
#include "model/self_time.h"

/* Whether the event starts one of the program's own zones, async spans or GPU spans. */
bool gs_is_zone(const struct gs_event *event);

/* Multiplies a call's groups, work items, vertices and instances. Gives 0 if it names none. */
uint64_t gs_call_size(const struct gs_event *span);

/* Gives the name of a cost's span, with the words that mark a remainder. It may point into `text`.
 */
#define GS_COST_NAME_SIZE (GS_TEXT_MAX_BYTES + 1)
const char *gs_cost_name(const struct gs_cost *cost, char text[GS_COST_NAME_SIZE]);

/* When each queue ran passes, and when submits. All zeros is an empty one. Not thread-safe. */
typedef GS_STORE(struct gs_busy_time) gs_container_times;

/* Gives a time to a span that has no self time in the trace. A pass or submit gets its self time
 * among the spans of its kind on its queue. Anything else gets its duration, as all do without
 * memory. */
uint64_t gs_unranked_ns(gs_container_times *times, const struct gs_event *span);
void gs_container_times_finish(gs_container_times *times);

#endif
