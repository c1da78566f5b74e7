/* What the tables ask of a single event. None of these allocates or blocks, and any thread may call
 * them. */
#ifndef GPUSPAN_ANALYSIS_EVENT_FACTS_H
#define GPUSPAN_ANALYSIS_EVENT_FACTS_H

#include "analysis/tree/costs.h"
#include "base/text.h"

/* Whether the event starts one of the program's own zones, async spans or GPU spans. */
bool gs_is_zone(const struct gs_event *event);

/* The frame that a span on a queue or a `frame` span belongs to, else GS_NONE. */
uint64_t gs_frame_of(const struct gs_event *event);

/* The product of a call's groups, work items, vertices and instances. 0 if it names none. */
uint64_t gs_call_size(const struct gs_event *span);

/* The name of a cost's span, and for a remainder the words that say so. It may use `text`. */
#define GS_COST_NAME_SIZE (GS_TEXT_MAX_BYTES + 1)
const char *gs_cost_name(const struct gs_cost *cost, char text[GS_COST_NAME_SIZE]);

/* Where the latest pass and submit of one queue ended. It starts as all zeros. */
struct gs_container_ends {
    uint64_t pass_ns;
    uint64_t submit_ns;
};

/* Gives a time to a span that has no self time in the trace. A pass or submit gets its self time
 * among the spans of its kind on that queue, and anything else gets its duration. */
uint64_t gs_unranked_ns(struct gs_container_ends *ends, const struct gs_event *span);

#endif
