#include "writer/trace/overlay.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/tree/tree.h"

bool gs_overlay_restart(struct gs_overlay *overlay, uint32_t kept_frames)
{
    gs_tree_destroy(overlay->tree);
    overlay->tree = gs_tree_create_live(kept_frames);
    return overlay->tree != NULL;
}

void gs_overlay_take(struct gs_overlay *overlay, const struct gs_event *event)
{
    if (overlay->tree)
        gs_tree_add(overlay->tree, event);
}

bool gs_overlay_keep(struct gs_overlay *overlay, uint32_t frames)
{
    if (overlay->tree)
        gs_tree_keep(overlay->tree, frames);
    return overlay->tree != NULL;
}

void gs_overlay_clear(struct gs_overlay *overlay)
{
    if (overlay->tree)
        gs_tree_clear(overlay->tree);
}

static const char *copy_text(char **next, const char *text)
{
    const char *copy = *next;
    *next = stpcpy(*next, text) + 1;
    return copy;
}

static gpuspan_tree *copy_for_program(const struct gs_tree_view *view)
{
    /* The nodes of all tracks stand in one row. */
    const struct gs_tree_node *from = view->track_count ? view->tracks[0].root : NULL;
    size_t count = from ? view->node_count : 0;
    size_t size = sizeof(gpuspan_tree) + count * (sizeof(gpuspan_node) + sizeof(gpuspan_node *));
    for (size_t i = 0; i < count; i++)
        size += strlen(from[i].name) + strlen(from[i].category) + 2;
    gpuspan_tree *tree = malloc(size);
    if (!tree)
        return NULL;
    gpuspan_node *nodes = (gpuspan_node *)(tree + 1);
    const gpuspan_node **list = (const gpuspan_node **)(nodes + count);
    char *text = (char *)(list + count);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = (gpuspan_node){.depth = from[i].depth,
                                  .calls = from[i].calls,
                                  .mean_ns = from[i].mean_ns,
                                  .min_ns = from[i].min_ns,
                                  .max_ns = from[i].max_ns,
                                  .percent = from[i].percent};
        nodes[i].name = copy_text(&text, from[i].name);
        nodes[i].category = copy_text(&text, from[i].category);
        list[i] = &nodes[i];
    }
    *tree = (gpuspan_tree){view->frames, view->last_frame, view->frame_ns, count, list};
    return tree;
}

gpuspan_tree *gs_overlay_read(struct gs_overlay *overlay)
{
    struct gs_tree_view *view = overlay->tree ? gs_tree_read(overlay->tree) : NULL;
    /* Frames that lack what there was no memory for would give wrong means. */
    if (overlay->tree && !view)
        gs_tree_clear(overlay->tree);
    gpuspan_tree *tree = view ? copy_for_program(view) : NULL;
    free(view);
    return tree;
}
