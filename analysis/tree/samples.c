/* Each frame's table of the calls and time of its nodes. */
#include "analysis/tree/state.h"

#define LEAST_BITS 3
/* Frames are retired at half of this, so only those that never end reach it. */
#define MAX_FRAME_BYTES (128 << 20)

static size_t capacity_of(const struct gs_frame *frame)
{
    return frame->samples ? (size_t)1 << frame->bits : 0;
}

static struct gs_sample *slot_of(const struct gs_frame *frame, const struct gs_node *node)
{
    size_t mask = ((size_t)1 << frame->bits) - 1;
    size_t at = gs_spread((uintptr_t)node, frame->bits);
    while (frame->samples[at].node && frame->samples[at].node != node)
        at = (at + 1) & mask;
    return &frame->samples[at];
}

struct gs_sample *gs_sample_find(const struct gs_frame *frame, const struct gs_node *node)
{
    struct gs_sample *sample = frame && frame->samples ? slot_of(frame, node) : NULL;
    return sample && sample->node ? sample : NULL;
}

__attribute__((noinline)) static bool grow(struct gs_tree *tree, struct gs_process_state *process,
                                           struct gs_frame *frame)
{
    if (tree->frame_bytes > MAX_FRAME_BYTES) {
        tree->left_out++;
        return false;
    }
    struct gs_sample *old = frame->samples;
    size_t old_capacity = capacity_of(frame);
    uint8_t bits = old ? frame->bits + 1 : LEAST_BITS;
    struct gs_sample *samples = calloc((size_t)1 << bits, sizeof *samples);
    if (!samples) {
        tree->has_failed = true;
        return false;
    }
    frame->samples = samples;
    frame->bits = bits;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].node)
            *slot_of(frame, old[i].node) = old[i];
    free(old);
    size_t more_bytes = (capacity_of(frame) - old_capacity) * sizeof *samples;
    tree->frame_bytes += more_bytes;
    process->frame_bytes += more_bytes;
    return true;
}

/* A node may be older than that, from a frame that doesn't count. */
static void note_appearance(struct gs_node *node)
{
    if (node->has_appeared || !node->parent)
        return;
    node->has_appeared = true;
    TAILQ_REMOVE(&node->parent->children, node, siblings);
    TAILQ_INSERT_TAIL(&node->parent->children, node, siblings);
}

__attribute__((flatten)) void gs_sample_add(struct gs_tree *tree, struct gs_frame *frame,
                                            struct gs_node *node, uint64_t calls, uint64_t ns)
{
    struct gs_sample *sample = gs_sample_find(frame, node);
    if (!sample) {
        if (!frame || node == tree->nowhere)
            return;
        bool is_crowded = frame->sample_count >= capacity_of(frame) / 4 * 3;
        if (is_crowded && !grow(tree, node->track->process, frame))
            return;
        sample = slot_of(frame, node);
        sample->node = gs_node_hold(node);
        frame->sample_count++;
        note_appearance(node);
    }
    sample->calls += calls;
    sample->ns += ns;
}

void gs_sample_add_span(struct gs_tree *tree, struct gs_frame *frame, struct gs_node *node,
                        uint64_t calls, uint64_t ns)
{
    gs_sample_add(tree, frame, node, calls, ns);
    if (node->depth == 1)
        gs_sample_add(tree, frame, node->parent, calls, ns);
}

void gs_samples_release(struct gs_tree *tree, struct gs_process_state *process,
                        struct gs_frame *frame)
{
    for (size_t i = 0; i < capacity_of(frame); i++)
        gs_node_release(tree, frame->samples[i].node);
    tree->frame_bytes -= capacity_of(frame) * sizeof *frame->samples;
    process->frame_bytes -= capacity_of(frame) * sizeof *frame->samples;
    free(frame->samples);
    frame->samples = NULL;
    frame->sample_count = 0;
}

static bool counts_for(const struct gs_tree *tree, const struct gs_track_state *track,
                       const struct gs_frame *frame)
{
    const struct gs_frame_run *range = &track->range;
    return !tree->kept_frames ||
           (range->count && frame->number >= range->first && frame->number <= range->last);
}

static void add_to_totals(const struct gs_tree *tree, struct gs_node *node, uint64_t calls,
                          uint64_t ns)
{
    struct gs_node_totals *totals = &node->totals;
    /* A live tree's totals last only for one read. */
    if (!totals->frames && !tree->kept_frames)
        gs_node_hold(node);
    if (!totals->frames || ns < totals->min_ns)
        totals->min_ns = ns;
    if (ns > totals->max_ns)
        totals->max_ns = ns;
    totals->frames++;
    totals->calls += calls;
    totals->ns += ns;
}

void gs_samples_total(struct gs_tree *tree, struct gs_process_state *process,
                      struct gs_frame *frame)
{
    /* An open zone's end may be on its way, so its time is not stored in the frame. */
    GS_ARRAY_FOR_EACH (track, &process->active_tracks) {
        if (!counts_for(tree, *track, frame))
            continue;
        for (struct gs_node *node = (*track)->innermost; node && node->is_open; node = node->parent)
            if (gs_ns_in_frame(node->open, frame) && !gs_sample_find(frame, node))
                add_to_totals(tree, node, 0, gs_ns_in_frame(node->open, frame));
    }
    for (size_t i = 0; i < capacity_of(frame); i++) {
        struct gs_sample sample = frame->samples[i];
        if (!sample.node || !counts_for(tree, sample.node->track, frame))
            continue;
        if (sample.node->is_open)
            sample.ns += gs_ns_in_frame(sample.node->open, frame);
        /* A label's span is in one frame and one zone, though its work may be in many. */
        if (sample.node->is_around_work && !sample.calls)
            sample.calls = 1;
        add_to_totals(tree, sample.node, sample.calls, sample.ns);
    }
}
