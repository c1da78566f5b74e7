/* Pairs the begins and ends of async spans. They may be from two threads, so either comes first. */
#include <string.h>

#include "analysis/tree/state.h"
#include "base/hash.h"

#define MAX_HALVES 16384

struct gs_async_half {
    uint64_t key;
    bool is_begin;
    uint64_t frame;
    uint64_t time_ns;
    TAILQ_ENTRY(gs_async_half) by_age;
};

static void forget(struct gs_tree *tree, struct gs_async_half *half)
{
    gs_map_remove(&tree->async_halves, half->key);
    TAILQ_REMOVE(&tree->async_by_age, half, by_age);
    tree->async_count--;
    free(half);
}

static void leave_out(struct gs_tree *tree, struct gs_async_half *half)
{
    tree->left_out += half->is_begin;
    forget(tree, half);
}

static void keep(struct gs_tree *tree, struct gs_async_half half)
{
    if (tree->async_count == MAX_HALVES)
        leave_out(tree, TAILQ_FIRST(&tree->async_by_age));
    struct gs_async_half *kept = malloc(sizeof *kept);
    if (!kept || !gs_map_put(&tree->async_halves, half.key, kept)) {
        free(kept);
        tree->has_failed = true;
        return;
    }
    *kept = half;
    TAILQ_INSERT_TAIL(&tree->async_by_age, kept, by_age);
    tree->async_count++;
}

void gs_async_add(struct gs_tree *tree, struct gs_track_state *track, const struct gs_event *event,
                  uint64_t frame)
{
    const struct gs_node_name name = gs_node_name_of(event);
    uint64_t identity[] = {event->track->index, event->async_id,
                           gs_hash(name.text, strlen(name.text))};
    const struct gs_async_half half = {.key = gs_hash_words(identity, GS_COUNT_OF(identity)),
                                       .is_begin = event->kind == GS_EVENT_ASYNC_BEGIN,
                                       .frame = frame,
                                       .time_ns = event->start_ns};
    struct gs_async_half *other = gs_map_get(&tree->async_halves, half.key);
    const struct gs_async_half *begin = half.is_begin ? &half : other;
    const struct gs_async_half *end = half.is_begin ? other : &half;
    if (!other || other->is_begin == half.is_begin || end->time_ns < begin->time_ns) {
        if (other)
            leave_out(tree, other);
        keep(tree, half);
        return;
    }
    struct gs_node *node = gs_node_child(tree, track->root, &name);
    gs_sample_add_span(tree, gs_frame_for_span(tree, track->process, begin->frame), node, 1,
                       end->time_ns - begin->time_ns);
    gs_node_release(tree, node);
    forget(tree, other);
}
