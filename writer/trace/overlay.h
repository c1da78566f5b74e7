/* The tree of a live trace's latest frames, for the program's own overlay.
 * It is not thread-safe, never blocks, and is never freed. */
#ifndef GPUSPAN_WRITER_TRACE_OVERLAY_H
#define GPUSPAN_WRITER_TRACE_OVERLAY_H

#include "model/event.h"
#include "writer/include/gpuspan.h"

/* It ignores every call while it has no tree, as when it is zeroed. */
struct gs_overlay {
    struct gs_tree *tree;
};

/* Starts with an empty tree, or returns false if memory ran out. */
bool gs_overlay_restart(struct gs_overlay *overlay, uint32_t kept_frames);
/* Takes each event that the trace records, perhaps starting in the middle of the run. */
void gs_overlay_take(struct gs_overlay *overlay, const struct gs_event *event);
/* `frames` is from 1 to GS_MAX_KEPT_FRAMES. Without memory it returns false and changes nothing. */
bool gs_overlay_keep(struct gs_overlay *overlay, uint32_t frames);
/* Forgets the frames so far. */
void gs_overlay_clear(struct gs_overlay *overlay);
/* Returns one allocation for the caller to free, or NULL if memory ran out. */
gpuspan_tree *gs_overlay_read(struct gs_overlay *overlay);

#endif
