/* The tree of a live trace's latest frames, for the program's own overlay. The caller keeps calls
 * apart. */
#ifndef GPUSPAN_WRITER_LIVE_OVERLAY_H
#define GPUSPAN_WRITER_LIVE_OVERLAY_H

#include "model/event.h"
#include "writer/include/gpuspan.h"

struct gs_overlay;

/* NULL if memory ran out. It lasts as long as the process. */
struct gs_overlay *gs_overlay_create(uint32_t kept_frames);

/* Every event that the trace records. It may start in mid-run. */
void gs_overlay_take(struct gs_overlay *overlay, const struct gs_event *event);

/* From 1 to GS_MAX_KEPT_FRAMES. False if memory ran out, and it keeps as many as before. */
bool gs_overlay_keep(struct gs_overlay *overlay, uint32_t frames);
/* Forgets the frames so far. */
void gs_overlay_clear(struct gs_overlay *overlay);
/* Also forgets the open zones and frame numbers, for a trace that starts anew. */
void gs_overlay_restart(struct gs_overlay *overlay);

/* One allocation, for free(). NULL if memory ran out. */
gpuspan_tree *gs_overlay_read(struct gs_overlay *overlay);

#endif
