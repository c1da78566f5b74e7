/* Zones and the calls in them, with their time shared among the frames that it lies in.
 *
 * A frame's span comes after most of its zones. So a zone that has ended waits for that span,
 * unless the thread's next event is still in the frame in which the zone began. */
#include "analysis/tree/state.h"

#define MAX_WAITING 4096

static void count_whole(struct gs_tree *tree, struct gs_track_state *track,
                        struct gs_waiting_stretch *waiting)
{
    struct gs_thread_time stretch = waiting->stretch;
    gs_sample_add_span(tree, gs_frame_for_span(tree, track->process, stretch.frame), waiting->node,
                       0, gs_ns_between(stretch.start_ns, stretch.end_ns));
    gs_node_release(tree, waiting->node);
}

static void count_all_whole(struct gs_tree *tree, struct gs_track_state *track)
{
    GS_ARRAY_FOR_EACH (waiting, &track->waiting)
        count_whole(tree, track, waiting);
    track->waiting.count = 0;
}

/* The index past the first frame to start after the stretch, or past all that have ended. */
static size_t place_after(struct gs_track_state *track, struct gs_thread_time stretch)
{
    const struct gs_process_state *process = track->process;
    size_t at =
        gs_frames_place_of(process, stretch.frame != GS_NONE ? stretch.frame : track->nearby_frame);
    while (at < process->frames.count &&
           process->frames.items[at].number <= process->newest_frame) {
        const struct gs_frame *frame = &process->frames.items[at++];
        track->nearby_frame = frame->number;
        if (frame->has_ended && frame->start_ns >= stretch.end_ns)
            break;
    }
    return at;
}

/* Gives the frames that have ended their parts. False if some is left for later ones. */
static bool share(struct gs_tree *tree, struct gs_track_state *track,
                  struct gs_waiting_stretch *waiting)
{
    struct gs_process_state *process = track->process;
    struct gs_thread_time *stretch = &waiting->stretch;
    bool has_frame = stretch->frame != GS_NONE;
    if (!process->has_frames || (has_frame && stretch->frame > process->newest_frame))
        return false;
    uint64_t next_start_ns = process->ended_until_ns;
    for (size_t i = place_after(track, *stretch); i-- > process->oldest;) {
        struct gs_frame *frame = &process->frames.items[i];
        if (has_frame ? frame->number < stretch->frame
                      : frame->has_ended && frame->end_ns <= stretch->start_ns)
            break;
        uint64_t ns = 0;
        if (frame->has_ended) {
            ns = gs_ns_in_frame(*stretch, frame);
            next_start_ns = frame->start_ns;
        } else if (frame->number == stretch->frame) {
            /* A later frame's span has overtaken its own. */
            const struct gs_frame assumed = {.number = frame->number, .end_ns = next_start_ns};
            ns = gs_ns_in_frame(*stretch, &assumed);
        }
        if (ns)
            gs_sample_add_span(tree, frame, waiting->node, 0, ns);
    }
    if (stretch->end_ns <= process->ended_until_ns) {
        gs_node_release(tree, waiting->node);
        return true;
    }
    stretch->frame = GS_NONE;
    if (stretch->start_ns < process->ended_until_ns)
        stretch->start_ns = process->ended_until_ns;
    return false;
}

static void note_waiting(struct gs_track_state *track, const struct gs_waiting_stretch *waiting)
{
    if (waiting == track->waiting.items || track->waiting_since_ns > waiting->stretch.start_ns)
        track->waiting_since_ns = waiting->stretch.start_ns;
}

static void activate(struct gs_tree *tree, struct gs_track_state *track)
{
    if (track->is_active)
        return;
    struct gs_track_state **added = GS_ARRAY_PUSH(&track->process->active_tracks);
    if (added)
        *added = track;
    else
        tree->has_failed = true;
    track->is_active = added != NULL;
}

/* Takes over the hold on the node. */
static void add_stretch(struct gs_tree *tree, struct gs_track_state *track, struct gs_node *node,
                        struct gs_thread_time stretch)
{
    struct gs_waiting_stretch waiting = {node, stretch};
    if (share(tree, track, &waiting))
        return;
    if (track->waiting.count == MAX_WAITING)
        count_all_whole(tree, track);
    struct gs_waiting_stretch *added = GS_ARRAY_PUSH(&track->waiting);
    if (!added) {
        count_whole(tree, track, &waiting);
        return;
    }
    *added = waiting;
    note_waiting(track, added);
}

/* Returns the node of a zone or call that has begun, held. */
static struct gs_node *count_call(struct gs_tree *tree, struct gs_track_state *track,
                                  const struct gs_event *event, uint64_t frame)
{
    activate(tree, track);
    uint64_t *newest = &track->process->newest_call_frame;
    if (frame != GS_NONE && (*newest == GS_NONE || *newest < frame))
        *newest = frame;
    while (frame != GS_NONE && track->waiting.count &&
           track->waiting.items[track->waiting.count - 1].stretch.frame == frame)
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
        is_in_overflow(track) ? tree->nowhere : count_call(tree, track, event, frame);
    if (node == tree->nowhere) {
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
        add_stretch(tree, track, node,
                    (struct gs_thread_time){node->open.frame, node->open.start_ns, end_ns});
    }
}

void gs_zones_add_call(struct gs_tree *tree, struct gs_track_state *track,
                       const struct gs_event *event, uint64_t frame)
{
    if (!is_in_overflow(track))
        add_stretch(tree, track, count_call(tree, track, event, frame),
                    (struct gs_thread_time){frame, event->start_ns, event->end_ns});
}

static void share_waiting(struct gs_tree *tree, struct gs_track_state *track)
{
    if (track->waiting_since_ns > track->process->ended_until_ns)
        return;
    size_t left = 0;
    GS_ARRAY_FOR_EACH (waiting, &track->waiting) {
        if (share(tree, track, waiting))
            continue;
        track->waiting.items[left] = *waiting;
        note_waiting(track, &track->waiting.items[left++]);
    }
    track->waiting.count = left;
}

void gs_zones_note_frame_end(struct gs_tree *tree, struct gs_process_state *process)
{
    size_t left = 0;
    GS_ARRAY_FOR_EACH (each, &process->active_tracks) {
        struct gs_track_state *track = *each;
        share_waiting(tree, track);
        track->is_active = track->waiting.count || track->innermost != track->root;
        if (track->is_active)
            process->active_tracks.items[left++] = track;
    }
    process->active_tracks.count = left;
}

void gs_zones_end_run(struct gs_tree *tree, struct gs_track_state *track)
{
    track->hidden_zones = 0;
    while (track->innermost != track->root)
        gs_zones_end(tree, track, track->process->last_ns);
    count_all_whole(tree, track);
}
