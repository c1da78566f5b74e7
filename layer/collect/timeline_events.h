/* Hands what a timeline has gathered to the writer, and empties it. */
#ifndef GPUSPAN_LAYER_COLLECT_TIMELINE_EVENTS_H
#define GPUSPAN_LAYER_COLLECT_TIMELINE_EVENTS_H

#include "layer/collect/timeline.h"

/* The batch's own span, and then its passes and actions. */
void gs_timeline_send_batch(struct gs_timeline *timeline, const struct gs_submitted_batch *batch,
                            struct gs_extent extent, bool has_first_call);
void gs_timeline_send_labels(struct gs_timeline *timeline);

#endif
