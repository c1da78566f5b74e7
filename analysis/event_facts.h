/* What the tables ask of a single event. */
#ifndef GPUSPAN_ANALYSIS_EVENT_FACTS_H
#define GPUSPAN_ANALYSIS_EVENT_FACTS_H

#include "analysis/tree/costs.h"
#include "base/text.h"
#include "model/event_args.h"

/* Whether it is the start of the program's own: a zone, an async span, or a span on its track. */
bool gs_is_zone(const struct gs_event *event);

/* The frame that a span on a queue or a `frame` span belongs to, else GS_NONE. */
uint64_t gs_frame_of(const struct gs_event *event);

/* The product of a call's groups, work items, vertices and instances. 0 if it names none. */
uint64_t gs_call_size(const struct gs_event *span);

/* The name of a cost's span, and for a remainder the words that say so. It may use `text`. */
#define GS_COST_NAME_SIZE (GS_TEXT_MAX_BYTES + 1)
const char *gs_cost_name(const struct gs_cost *cost, char text[GS_COST_NAME_SIZE]);

/* The latest ends on one queue. All zeros to start with. */
struct gs_container_ends {
    uint64_t pass_ns;
    uint64_t submit_ns;
};

/* The time of a span on that queue which has no self time. A pass or submit around draws gets one
 * among those of its kind, and anything else its duration. */
uint64_t gs_unranked_ns(struct gs_container_ends *ends, const struct gs_event *span);

#endif
