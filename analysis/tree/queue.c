/* Where a device's work stands. A batch's passes each come before their draws, and its labels
 * after all of its work. */

#include "analysis/tree/state.h"
#include "base/text.h"

#define MAX_PASSES 16384

/* Unescapes the first name of a path such as gs_work.labels, and returns the rest. */
static const char *take_name(const char *path, char name[GS_TEXT_MAX_BYTES + 1])
{
    size_t length = 0;
    for (; *path && *path != '/'; path++) {
        path += path[0] == '\\' && path[1];
        if (length < GS_TEXT_MAX_BYTES)
            name[length++] = *path;
    }
    name[length] = '\0';
    return *path ? path + 1 : NULL;
}

static const char *path_or_null(const char *path)
{
    return path && *path ? path : NULL;
}

/* Swaps the hold on `node` for one on its child. */
static struct gs_node *enter(struct gs_tree *tree, struct gs_node *node, enum gs_category category,
                             const char *text)
{
    struct gs_node *child =
        gs_node_child(tree, node, &(struct gs_node_name){category, NULL, text, NULL});
    child->is_around_work = true;
    gs_node_release(tree, node);
    return child;
}

static struct gs_node *follow(struct gs_tree *tree, struct gs_node *node, enum gs_category category,
                              const char *path)
{
    char name[GS_TEXT_MAX_BYTES + 1];
    while (path) {
        path = take_name(path, name);
        node = enter(tree, node, category, name);
    }
    return node;
}

/* Takes the labels that are around `node` off the front of *path. False if one wasn't there. */
static bool skip_labels_around(const struct gs_node *node, const char **path)
{
    const struct gs_node *labels[GS_TREE_MAX_DEPTH + 1];
    size_t count = 0;
    for (node = node->parent; node && node->category == GS_CATEGORY_GPU_LABEL; node = node->parent)
        labels[count++] = node;
    char name[GS_TEXT_MAX_BYTES + 1];
    for (; count && *path; count--) {
        const char *rest = take_name(*path, name);
        if (!gs_node_is_named(labels[count - 1],
                              &(struct gs_node_name){GS_CATEGORY_GPU_LABEL, NULL, name, NULL}))
            break;
        *path = rest;
    }
    return count == 0;
}

/* Gives the node around a span of `work`, held. `pass` may be NULL. */
static struct gs_node *find_place(struct gs_tree *tree, struct gs_track_state *track,
                                  const struct gs_work *work, struct gs_node *pass)
{
    const char *labels = path_or_null(work->labels);
    if (pass)
        skip_labels_around(pass, &labels);
    struct gs_node *start = pass ? gs_node_hold(pass)
                                 : follow(tree, gs_node_hold(track->root), GS_CATEGORY_CPU_ZONE,
                                          path_or_null(work->zone));
    return follow(tree, start, GS_CATEGORY_GPU_LABEL, labels);
}

static bool is_same_path(const char *cached, const char *path)
{
    return cached ? path && strcmp(cached, path) == 0 : !path_or_null(path);
}

static bool cache_path(char **cached, const char *path)
{
    if (is_same_path(*cached, path))
        return true;
    free(*cached);
    *cached = path_or_null(path) ? strdup(path) : NULL;
    return *cached || !path_or_null(path);
}

/* Caches what find_place() gives. The track holds the node, so the caller does not release it. */
static struct gs_node *place_of(struct gs_tree *tree, struct gs_track_state *track,
                                const struct gs_work *work, struct gs_node *pass)
{
    struct gs_last_place *last = &track->last_place;
    /* An overflow may be over by now. */
    if (last->node && !last->node->is_overflow && last->pass == pass &&
        is_same_path(last->labels, work->labels) && is_same_path(last->zone, work->zone))
        return last->node;
    struct gs_node *node = find_place(tree, track, work, pass);
    gs_node_release(tree, last->node);
    last->node = node;
    last->pass = pass;
    if (!cache_path(&last->labels, work->labels) || !cache_path(&last->zone, work->zone))
        tree->has_failed = true;
    return node;
}

static struct gs_node *pass_around(const struct gs_track_state *track, const struct gs_event *span)
{
    if (span->category == GS_CATEGORY_GPU_DISPATCH || span->category == GS_CATEGORY_GPU_PASS ||
        span->work.submit != track->submit)
        return NULL;
    const struct gs_seen_pass *passes = track->passes.items;
    size_t low = GS_LOWER_BOUND(at, 0, track->passes.count, passes[at].start_ns <= span->start_ns);
    /* On a GPU that overlaps them, what follows a pass may start before that ends. */
    uint64_t until_ns = span->category == GS_CATEGORY_GPU_DRAW ? span->start_ns : span->end_ns;
    return low && until_ns <= passes[low - 1].end_ns ? passes[low - 1].node : NULL;
}

void gs_queue_add_label(struct gs_tree *tree, struct gs_track_state *track,
                        const struct gs_event *span)
{
    struct gs_tree_frame *frame = gs_frame_for_span(tree, track->process, span->work.frame);
    if (!frame)
        return;
    const struct gs_node_name name = gs_node_name_of(span);
    struct gs_node *pass = pass_around(track, span);
    /* A label around nothing but a pass has the same extent as one that fills it. */
    const char *rest = path_or_null(span->work.labels);
    if (pass && !skip_labels_around(pass, &rest) && !rest) {
        struct gs_node *outside = find_place(tree, track, &span->work, NULL);
        for (const struct gs_node *node = pass; pass && node; node = node->parent)
            if (node->parent == outside && gs_node_is_named(node, &name))
                pass = NULL;
        gs_node_release(tree, outside);
    }
    struct gs_node *label =
        enter(tree, find_place(tree, track, &span->work, pass), span->category, name.text);
    struct gs_node_sample *sample = gs_sample_find(frame, label);
    if (sample && !label->is_overflow)
        sample->calls++;
    gs_node_release(tree, label);
}

static void count_work(struct gs_tree *tree, struct gs_tree_frame *frame, struct gs_node *node,
                       const struct gs_cost *cost)
{
    uint64_t ns = gs_cost_ns(cost);
    uint64_t submit = cost->span->work.submit;
    gs_sample_add(tree, frame, node, cost->calls, ns);
    for (node = node->parent; node; node = node->parent) {
        uint64_t calls = node->depth == 0 ? gs_cost_commands(cost) : 0;
        if (node->category == GS_CATEGORY_CPU_ZONE) {
            calls = node->last_submit != submit;
            node->last_submit = submit;
        }
        gs_sample_add(tree, frame, node, calls, ns);
    }
}

/* Adds to the node and all around it. The calls are the node's alone. */
static void add_time(struct gs_tree *tree, struct gs_tree_frame *frame, struct gs_node *node,
                     uint64_t calls, uint64_t ns)
{
    for (; node; node = node->parent, calls = 0) {
        if (!tree->is_subtracting)
            gs_sample_add(tree, frame, node, calls, ns);
        else if (gs_sample_find(frame, node))
            gs_sample_add(tree, frame, node, -calls, -ns);
    }
}

static void add_part(struct gs_tree *tree, struct gs_tree_frame *frame, struct gs_node *parent,
                     const struct gs_node_name *name, uint64_t ns)
{
    if (ns == 0)
        return;
    struct gs_node *node = gs_node_child(tree, parent, name);
    add_time(tree, frame, node, 1, ns);
    gs_node_release(tree, node);
}

static void note_pass(struct gs_tree *tree, struct gs_track_state *track,
                      const struct gs_event *span, struct gs_node *node)
{
    if (span->work.submit != track->submit || track->passes.count == MAX_PASSES) {
        GS_ARRAY_FOR_EACH (pass, &track->passes)
            gs_node_release(tree, pass->node);
        track->passes.count = 0;
    }
    track->submit = span->work.submit;
    tree->has_failed |= !GS_ARRAY_APPEND(
        &track->passes, (struct gs_seen_pass){gs_node_hold(node), span->start_ns, span->end_ns});
}

void gs_queue_add_cost(struct gs_tree *tree, struct gs_track_state *track,
                       const struct gs_cost *cost)
{
    static const struct gs_node_name compiling = {GS_CATEGORY_OTHER, "gpu.compile",
                                                  "(in first calls)", NULL};
    const struct gs_event *span = cost->span;
    bool is_batch = cost->kind == GS_COST_REMAINDER && span->category != GS_CATEGORY_GPU_PASS;
    if (is_batch && cost->self_ns == 0)
        return;
    struct gs_tree_frame *frame = gs_frame_for_span(tree, track->process, span->work.frame);
    if (!frame)
        return;
    struct gs_node *place =
        place_of(tree, track, &span->work, cost->is_new ? pass_around(track, span) : NULL);
    const struct gs_node_name remainder = {span->category, .text = gs_remainder_words(span)};
    if (is_batch) {
        add_part(tree, frame, place, &remainder, cost->self_ns);
        return;
    }

    struct gs_node_name name = gs_node_name_of(span);
    name.shader = cost->kind == GS_COST_PASS ? span->shader : name.shader;
    struct gs_node *node = gs_node_child(tree, place, &name);
    node->is_whole_pass |= cost->kind == GS_COST_PASS && !node->is_overflow;
    node->has_compiled |= cost->compile_ns > 0;
    if (cost->is_new)
        count_work(tree, frame, node, cost);
    else if (cost->kind == GS_COST_REMAINDER)
        add_part(tree, frame, node, &remainder, cost->self_ns);
    else
        add_time(tree, frame, node, 0, cost->self_ns);
    if (cost->is_new && gs_cost_commands(cost) == 0)
        note_pass(tree, track, span, node);
    add_part(tree, frame, track->root, &compiling, cost->compile_ns);
    gs_node_release(tree, node);
}
