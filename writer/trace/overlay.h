/* The tree of a live trace's latest frames, for the program's own overlay.
 * It is not thread-safe, never blocks, and is never freed. */
#ifndef GPUSPAN_WRITER_TRACE_OVERLAY_H
#define GPUSPAN_WRITER_TRACE_OVERLAY_H

#include "model/event.h"
#include "writer/include/gpuspan.h"

struct gs_overlay;

/* Returns NULL if memory ran out. */
struct gs_overlay *gs_overlay_create(uint32_t kept_frames);

/* Takes each event that the trace records, perhaps starting in the middle of the run. */
void gs_overlay_take(struct gs_overlay *overlay, const struct gs_event *event);

/* `frames` is from 1 to GS_MAX_KEPT_FRAMES. Without memory it returns false and changes nothing. */
bool gs_overlay_keep(struct gs_overlay *overlay, uint32_t frames);
/* Forgets the frames so far. */
void gs_overlay_clear(struct gs_overlay *overlay);
/* Also forgets the open zones and frame numbers, for a trace that starts anew. */
void gs_overlay_restart(struct gs_overlay *overlay);

/* Returns one allocation for the caller to free, or NULL if memory ran out. */
gpuspan_tree *gs_overlay_read(struct gs_overlay *overlay);

#endif
