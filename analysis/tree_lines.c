#include "analysis/tree_lines.h"

#include <string.h>

static int compare_names(const void *left, const void *right)
{
    const struct gs_tree_line *a = left;
    const struct gs_tree_line *b = right;
    if (a->track->process.id != b->track->process.id)
        return a->track->process.id < b->track->process.id ? -1 : 1;
    return strcmp(a->node->name, b->node->name);
}

static int compare_places(const void *left, const void *right)
{
    const struct gs_tree_node *a = ((const struct gs_tree_line *)left)->node;
    const struct gs_tree_node *b = ((const struct gs_tree_line *)right)->node;
    return (a > b) - (a < b);
}

static int compare_times(const void *left, const void *right)
{
    uint64_t a = ((const struct gs_tree_line *)left)->node->total_ns;
    uint64_t b = ((const struct gs_tree_line *)right)->node->total_ns;
    return a == b ? compare_places(left, right) : a > b ? -1 : 1;
}

static bool has_id(const struct gs_tree_line *line)
{
    return line->node->depth > 0 ? line->node->has_hash : line->track->kind == GS_TRACK_THREAD;
}

static void order_siblings(struct gs_tree_line *siblings, size_t count, bool by_appearance)
{
    qsort(siblings, count, sizeof *siblings, compare_names);
    for (size_t i = 1; i < count; i++) {
        if (compare_names(&siblings[i - 1], &siblings[i]) != 0)
            continue;
        siblings[i - 1].has_namesake = has_id(&siblings[i - 1]);
        siblings[i].has_namesake = has_id(&siblings[i]);
    }
    qsort(siblings, count, sizeof *siblings, by_appearance ? compare_places : compare_times);
}

static bool add_branch(struct gs_tree_lines *lines, struct gs_tree_line start,
                       const struct gs_tree_choice *choice)
{
    const struct gs_tree_node *node = start.node;
    struct gs_tree_line *line = GS_ARRAY_PUSH(&lines->list);
    if (!line)
        return false;
    *line = start;
    if (choice->depth > 0 && node->depth >= choice->depth) {
        line->too_deep = node->descendants;
        lines->too_deep += node->descendants;
        return true;
    }

    GS_ARRAY(struct gs_tree_line) children = {0};
    bool succeeded = true;
    for (const struct gs_tree_node *child = node + 1;
         child <= node + node->descendants && succeeded; child += 1 + child->descendants) {
        /* What has no time of its own says what its pass is, so it is shown with that. */
        if (child->mean_ns < (double)choice->min_ns &&
            (!child->lacks_time || choice->hides_timeless)) {
            line->short_children++;
            line->short_children_ns += child->mean_ns;
            lines->too_short += 1 + child->descendants;
        } else if ((succeeded = GS_ARRAY_RESERVE(&children, 1))) {
            children.items[children.count++] = (struct gs_tree_line){start.track, .node = child};
        }
    }
    if (children.count > 1)
        order_siblings(children.items, children.count, choice->is_in_order_of_appearance);
    for (size_t i = 0; i < children.count && succeeded; i++)
        succeeded = add_branch(lines, children.items[i], choice);
    free(children.items);
    return succeeded;
}

bool gs_tree_lines_choose(struct gs_tree_lines *lines, const struct gs_tree_view *view,
                          struct gs_tree_choice choice)
{
    *lines = (struct gs_tree_lines){0};
    struct gs_tree_line *tracks = calloc(view->track_count + 1, sizeof *tracks);
    if (!tracks)
        return false;
    for (size_t i = 0; i < view->track_count; i++)
        tracks[i] = (struct gs_tree_line){&view->tracks[i], .node = view->tracks[i].root};
    order_siblings(tracks, view->track_count, true);
    bool succeeded = true;
    for (size_t i = 0; i < view->track_count && succeeded; i++) {
        if (tracks[i].node->mean_ns < (double)choice.min_ns)
            lines->too_short += 1 + tracks[i].node->descendants;
        else
            succeeded = add_branch(lines, tracks[i], &choice);
    }
    free(tracks);
    return succeeded;
}
