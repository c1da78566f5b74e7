/* Zones and the calls in them, with their time shared among the frames that it lies in.
 *
 * A frame's span comes after most of its zones. So a zone that has ended waits for that span,
 * unless the thread's next event is still in the frame in which the zone began. Async spans
 * are not shared out: each counts whole in the frame in which it began. */
#include "analysis/tree/state.h"

#include "base/hash.h"

#define MAX_WAITING 4096
#define MAX_HALVES 16384

static void count_whole(struct gs_tree *tree, struct gs_track_state *track,
                        struct gs_waiting_slice *waiting)
{
    struct gs_thread_time slice = waiting->slice;
    gs_sample_add_span(tree, gs_frame_for_span(tree, track->process, slice.frame), waiting->node, 0,
                       gs_saturating_sub(slice.end_ns, slice.start_ns));
    gs_node_release(tree, waiting->node);
}

static void count_all_whole(struct gs_tree *tree, struct gs_track_state *track)
{
    GS_ARRAY_FOR_EACH (waiting, &track->waiting)
        count_whole(tree, track, waiting);
    track->waiting.count = 0;
}

/* Gives the index past the first frame to start after the slice, or past all that have ended. */
static size_t index_after(struct gs_track_state *track, struct gs_thread_time slice)
{
    const struct gs_process_state *process = track->process;
    size_t at =
        gs_frames_index_of(process, slice.frame != GS_NONE ? slice.frame : track->nearby_frame);
    while (at < process->frames.count &&
           process->frames.items[at].number <= process->newest_frame) {
        const struct gs_tree_frame *frame = &process->frames.items[at++];
        track->nearby_frame = frame->number;
        if (frame->has_ended && frame->start_ns >= slice.end_ns)
            break;
    }
    return at;
}

/* Gives the frames that have ended their parts. False if some is left for later ones. */
static bool share(struct gs_tree *tree, struct gs_track_state *track,
                  struct gs_waiting_slice *waiting)
{
    struct gs_process_state *process = track->process;
    struct gs_thread_time *slice = &waiting->slice;
    bool has_frame = slice->frame != GS_NONE;
    if (!process->has_frames || (has_frame && slice->frame > process->newest_frame))
        return false;
    uint64_t next_start_ns = process->ended_until_ns;
    for (size_t i = index_after(track, *slice); i-- > process->oldest;) {
        struct gs_tree_frame *frame = &process->frames.items[i];
        if (has_frame ? frame->number < slice->frame
                      : frame->has_ended && frame->end_ns <= slice->start_ns)
            break;
        uint64_t ns = 0;
        if (frame->has_ended) {
            ns = gs_ns_in_frame(*slice, frame);
            next_start_ns = frame->start_ns;
        } else if (frame->number == slice->frame) {
            /* A later frame's span has overtaken its own. */
            const struct gs_tree_frame assumed = {.number = frame->number, .end_ns = next_start_ns};
            ns = gs_ns_in_frame(*slice, &assumed);
        }
        if (ns)
            gs_sample_add_span(tree, frame, waiting->node, 0, ns);
    }
    if (slice->end_ns <= process->ended_until_ns) {
        gs_node_release(tree, waiting->node);
        return true;
    }
    slice->frame = GS_NONE;
    slice->start_ns = gs_max(slice->start_ns, process->ended_until_ns);
    return false;
}

static void note_waiting(struct gs_track_state *track, const struct gs_waiting_slice *waiting)
{
    if (waiting == track->waiting.items || track->waiting_since_ns > waiting->slice.start_ns)
        track->waiting_since_ns = waiting->slice.start_ns;
}

/* Takes over the hold on the node. */
static void add_slice(struct gs_tree *tree, struct gs_track_state *track, struct gs_node *node,
                      struct gs_thread_time slice)
{
    struct gs_waiting_slice waiting = {node, slice};
    if (share(tree, track, &waiting))
        return;
    if (track->waiting.count == MAX_WAITING)
        count_all_whole(tree, track);
    if (GS_ARRAY_APPEND(&track->waiting, waiting))
        note_waiting(track, &track->waiting.items[track->waiting.count - 1]);
    else
        count_whole(tree, track, &waiting);
}

/* Returns the node of a zone or call that has begun, held. */
static struct gs_node *count_call(struct gs_tree *tree, struct gs_track_state *track,
                                  const struct gs_event *event, uint64_t frame)
{
    track->is_active = track->is_active || GS_ARRAY_APPEND(&track->process->active_tracks, track);
    tree->has_failed |= !track->is_active;
    uint64_t *newest = &track->process->newest_call_frame;
    if (frame != GS_NONE && (*newest == GS_NONE || *newest < frame))
        *newest = frame;
    while (frame != GS_NONE && track->waiting.count &&
           track->waiting.items[track->waiting.count - 1].slice.frame == frame)
        count_whole(tree, track, &track->waiting.items[--track->waiting.count]);
    const struct gs_node_name name = gs_node_name_of(event);
    struct gs_node *node = gs_node_child(tree, track->innermost, &name);
    gs_sample_add_span(tree, gs_frame_for_span(tree, track->process, frame), node, 1, 0);
    return node;
}

static bool is_in_overflow(const struct gs_track_state *track)
{
    return track->hidden_zones || track->innermost->is_overflow;
}

void gs_zones_begin(struct gs_tree *tree, struct gs_track_state *track,
                    const struct gs_event *event, uint64_t frame)
{
    struct gs_node *node =
        is_in_overflow(track) ? tree->stand_in : count_call(tree, track, event, frame);
    if (node == tree->stand_in) {
        track->hidden_zones++;
        return;
    }
    node->is_open = true;
    node->open = (struct gs_thread_time){frame, event->start_ns, UINT64_MAX};
    if (node->depth == 1) {
        track->root->is_open = true;
        track->root->open = node->open;
    }
    track->innermost = node;
}

void gs_zones_end(struct gs_tree *tree, struct gs_track_state *track, uint64_t end_ns)
{
    struct gs_node *node = track->innermost;
    if (track->hidden_zones) {
        track->hidden_zones--;
    } else if (node != track->root) {
        node->is_open = false;
        track->root->is_open = node->depth > 1;
        track->innermost = node->parent;
        add_slice(tree, track, node,
                  (struct gs_thread_time){node->open.frame, node->open.start_ns, end_ns});
    }
}

void gs_zones_add_call(struct gs_tree *tree, struct gs_track_state *track,
                       const struct gs_event *event, uint64_t frame)
{
    if (!is_in_overflow(track))
        add_slice(tree, track, count_call(tree, track, event, frame),
                  (struct gs_thread_time){frame, event->start_ns, event->end_ns});
}

static void share_waiting(struct gs_tree *tree, struct gs_track_state *track)
{
    if (track->waiting_since_ns > track->process->ended_until_ns)
        return;
    GS_ARRAY_FILTER(waiting, &track->waiting, !share(tree, track, waiting));
    GS_ARRAY_FOR_EACH (waiting, &track->waiting)
        note_waiting(track, waiting);
}

void gs_zones_note_frame_end(struct gs_tree *tree, struct gs_process_state *process)
{
    GS_ARRAY_FOR_EACH (each, &process->active_tracks) {
        struct gs_track_state *track = *each;
        share_waiting(tree, track);
        track->is_active = track->waiting.count || track->innermost != track->root;
    }
    GS_ARRAY_FILTER(track, &process->active_tracks, (*track)->is_active);
}

void gs_zones_end_run(struct gs_tree *tree, struct gs_track_state *track)
{
    track->hidden_zones = 0;
    while (track->innermost != track->root)
        gs_zones_end(tree, track, track->process->last_ns);
    count_all_whole(tree, track);
}

/* The begin and the end of an async span may be from two threads, so either comes first. */
struct gs_async_half {
    uint64_t key;
    bool is_begin;
    uint64_t frame;
    uint64_t time_ns;
    TAILQ_ENTRY(gs_async_half) by_age;
};

static void remove_half(struct gs_tree *tree, struct gs_async_half *half, bool is_paired)
{
    tree->left_out += half->is_begin && !is_paired;
    gs_map_remove(&tree->async_halves, half->key);
    TAILQ_REMOVE(&tree->async_by_age, half, by_age);
    tree->async_count--;
    free(half);
}

static void add_half(struct gs_tree *tree, struct gs_async_half half)
{
    if (tree->async_count == MAX_HALVES)
        remove_half(tree, TAILQ_FIRST(&tree->async_by_age), false);
    struct gs_async_half *added = malloc(sizeof *added);
    if (!added || !gs_map_put(&tree->async_halves, half.key, added)) {
        free(added);
        tree->has_failed = true;
        return;
    }
    *added = half;
    TAILQ_INSERT_TAIL(&tree->async_by_age, added, by_age);
    tree->async_count++;
}

void gs_async_add(struct gs_tree *tree, struct gs_track_state *track, const struct gs_event *event,
                  uint64_t frame)
{
    const struct gs_node_name name = gs_node_name_of(event);
    const struct gs_async_half half = {
        .key = GS_KEY_OF(event->track->index, event->async_id, gs_hash_text(name.text)),
        .is_begin = event->kind == GS_EVENT_ASYNC_BEGIN,
        .frame = frame,
        .time_ns = event->start_ns};
    struct gs_async_half *other = gs_map_get(&tree->async_halves, half.key);
    const struct gs_async_half *begin = half.is_begin ? &half : other;
    const struct gs_async_half *end = half.is_begin ? other : &half;
    if (!other || other->is_begin == half.is_begin || end->time_ns < begin->time_ns) {
        if (other)
            remove_half(tree, other, false);
        add_half(tree, half);
        return;
    }
    struct gs_node *node = gs_node_child(tree, track->root, &name);
    gs_sample_add_span(tree, gs_frame_for_span(tree, track->process, begin->frame), node, 1,
                       end->time_ns - begin->time_ns);
    gs_node_release(tree, node);
    remove_half(tree, other, true);
}
