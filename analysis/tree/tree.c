/* A tree's processes and tracks, and which part takes each event. */
#include <string.h>

#include "analysis/tree/state.h"
#include "base/text.h"

#define PROCESS_BUCKET_BITS 8
#define ASYNC_BUCKET_BITS 12
/* The api of a GPU track that the program fills itself. */

static bool take_cost(void *tree, const struct gs_cost *cost)
{
    return gs_tree_add_cost(tree, cost);
}

struct gs_tree *gs_tree_create(uint64_t first_frame, uint64_t last_frame)
{
    struct gs_tree *tree = calloc(1, sizeof *tree);
    if (!tree)
        return NULL;
    tree->first_frame = first_frame;
    tree->last_frame = last_frame;
    TAILQ_INIT(&tree->async_by_age);
    tree->costs = gs_costs_create(take_cost, tree);
    if (tree->costs && gs_nodes_init(tree) &&
        gs_map_init(&tree->processes_by_address, PROCESS_BUCKET_BITS) &&
        gs_map_init(&tree->async_halves, ASYNC_BUCKET_BITS))
        return tree;
    gs_tree_destroy(tree);
    return NULL;
}

struct gs_tree *gs_tree_create_live(uint32_t kept_frames)
{
    struct gs_tree *tree = gs_tree_create(0, GS_NONE);
    if (tree)
        gs_tree_keep(tree, kept_frames);
    return tree;
}

static void destroy_track(struct gs_track_state *track)
{
    if (!track)
        return;
    GS_ARRAY_FINISH(&track->waiting);
    GS_ARRAY_FINISH(&track->passes);
    free(track->last_place.zone);
    free(track->last_place.labels);
    free(track->root);
    free(track->name);
    free(track->api);
    free(track);
}

static void destroy_process(struct gs_process_state *process)
{
    if (!process)
        return;
    gs_frames_finish(process);
    GS_ARRAY_FINISH(&process->tracks);
    GS_ARRAY_FINISH(&process->active_tracks);
    free((char *)process->identity.name);
    free(process);
}

void gs_tree_destroy(struct gs_tree *tree)
{
    if (!tree)
        return;
    GS_ARRAY_FOR_EACH (track, &tree->tracks)
        destroy_track(*track);
    GS_ARRAY_FOR_EACH (process, &tree->processes)
        destroy_process(*process);
    GS_ARRAY_FINISH(&tree->tracks);
    GS_ARRAY_FINISH(&tree->processes);
    gs_map_finish(&tree->processes_by_address, NULL);
    gs_map_finish(&tree->async_halves, free);
    gs_nodes_finish(tree);
    gs_costs_destroy(tree->costs);
    free(tree);
}

void gs_tree_keep(struct gs_tree *tree, uint32_t kept_frames)
{
    GS_ARRAY_FOR_EACH (process, &tree->processes) {
        /* The spare frames were no longer kept, so they don't come back. */
        if (kept_frames > tree->kept_frames)
            gs_frames_retire(tree, *process, tree->kept_frames);
    }
    tree->kept_frames = kept_frames ? kept_frames : 1;
    GS_ARRAY_FOR_EACH (process, &tree->processes)
        gs_frames_trim(tree, *process);
}

void gs_tree_clear(struct gs_tree *tree)
{
    GS_ARRAY_FOR_EACH (process, &tree->processes)
        gs_frames_retire(tree, *process, 0);
    tree->has_failed = false;
    tree->left_out = 0;
}

static char *copy_clean(const char *text)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    gs_text_clean(text, clean);
    return strdup(clean);
}

static struct gs_process_state *process_of(struct gs_tree *tree, const struct gs_process *identity)
{
    struct gs_process_state *process = gs_map_get(&tree->processes_by_address, (uintptr_t)identity);
    if (process || !(process = calloc(1, sizeof *process)))
        return process;
    process->identity = *identity;
    process->identity.name = copy_clean(identity->name);
    process->first_ns = UINT64_MAX;
    process->newest_call_frame = GS_NONE;
    if (!process->identity.name || !GS_ARRAY_RESERVE(&tree->processes, 1) ||
        !gs_map_put(&tree->processes_by_address, (uintptr_t)identity, process)) {
        destroy_process(process);
        return NULL;
    }
    return tree->processes.items[tree->processes.count++] = process;
}

static struct gs_track_state *add_track(struct gs_tree *tree, const struct gs_track *identity)
{
    while (tree->tracks.count <= identity->index) {
        if (!GS_ARRAY_RESERVE(&tree->tracks, 1))
            return NULL;
        tree->tracks.items[tree->tracks.count++] = NULL;
    }
    struct gs_process_state *process = process_of(tree, identity->process);
    struct gs_track_state *track = process ? calloc(1, sizeof *track) : NULL;
    if (!track)
        return NULL;
    track->process = process;
    track->kind = identity->kind;
    track->tid = identity->tid;
    track->name = copy_clean(identity->name);
    track->api = copy_clean(identity->api);
    track->innermost = track->root = gs_node_create_root(track);
    if (!track->name || !track->api || !track->root || !GS_ARRAY_RESERVE(&process->tracks, 1)) {
        destroy_track(track);
        return NULL;
    }
    track->is_device =
        track->kind == GS_TRACK_QUEUE && gs_queue_api_from_name(track->api) != GS_QUEUE_API_PROGRAM;
    process->tracks.items[process->tracks.count++] = track;
    return tree->tracks.items[identity->index] = track;
}

static void rename_track(struct gs_tree *tree, struct gs_track_state *track, const char *text)
{
    char *name = copy_clean(text);
    if (!name) {
        tree->has_failed = true;
        return;
    }
    free(track->name);
    track->name = name;
}

static bool is_count(const struct gs_arg *arg)
{
    return arg && (arg->type == GS_ARG_UINT || (arg->type == GS_ARG_INT && arg->as_int >= 0));
}

static uint64_t frame_of(const struct gs_event *event)
{
    if (gs_event_has_work(event))
        return event->work.frame;
    const struct gs_arg *arg = gs_event_find_arg(event, "frame");
    return is_count(arg) ? arg->as_uint : GS_NONE;
}

static void end_frame(struct gs_tree *tree, struct gs_process_state *process,
                      const struct gs_event *span, uint64_t frame)
{
    if (frame == GS_NONE)
        return;
    gs_frames_end(tree, process, (struct gs_thread_time){frame, span->start_ns, span->end_ns});
    gs_zones_note_frame_end(tree, process);
    gs_frames_trim(tree, process);
}

static void note_lateness(struct gs_track_state *track, uint64_t frame)
{
    const struct gs_process_state *process = track->process;
    if (frame == GS_NONE)
        return;
    track->is_late = true;
    if (track->newest_frame < frame)
        track->newest_frame = frame;
    if (process->has_frames && frame <= process->newest_frame &&
        track->frames_late <= process->newest_frame - frame)
        track->frames_late = process->newest_frame - frame + 1;
}

static void add_own_span(struct gs_tree *tree, struct gs_track_state *track,
                         const struct gs_event *span, uint64_t number)
{
    struct gs_frame *frame = gs_frame_for_span(tree, track->process, number);
    if (!frame)
        return;
    const struct gs_node_name name = gs_node_name_of(span);
    struct gs_node *node = gs_node_child(tree, track->root, &name);
    gs_sample_add_span(tree, frame, node, 1, gs_ns_between(span->start_ns, span->end_ns));
    gs_node_release(tree, node);
}

static void add_span(struct gs_tree *tree, struct gs_track_state *track,
                     const struct gs_event *span)
{
    uint64_t frame = frame_of(span);
    if (track->kind == GS_TRACK_THREAD) {
        gs_zones_add_call(tree, track, span, frame);
    } else if (span->category == GS_CATEGORY_FRAME && track->kind != GS_TRACK_QUEUE) {
        end_frame(tree, track->process, span, frame);
    } else if (track->is_device) {
        /* A label may end long after its last work. */
        if (span->category == GS_CATEGORY_GPU_LABEL)
            gs_queue_add_label(tree, track, span);
        else
            note_lateness(track, frame);
    } else {
        note_lateness(track, frame);
        add_own_span(tree, track, span, frame);
    }
}

static void note_time(struct gs_process_state *process, const struct gs_event *event)
{
    uint64_t end_ns = event->kind == GS_EVENT_SPAN ? event->end_ns : event->start_ns;
    if (process->first_ns > event->start_ns)
        process->first_ns = event->start_ns;
    if (process->last_ns < end_ns)
        process->last_ns = end_ns;
}

/* A write may overlap the one before. */
static void note_history(struct gs_process_state *process, const struct gs_event *record)
{
    const struct gs_arg *start = gs_event_find_arg(record, "start_ns");
    const struct gs_arg *end = gs_event_find_arg(record, "end_ns");
    if (!is_count(start) || !is_count(end) || end->as_uint <= process->history_end_ns)
        return;
    uint64_t start_ns =
        start->as_uint > process->history_end_ns ? start->as_uint : process->history_end_ns;
    process->history_ns += gs_ns_between(start_ns, end->as_uint);
    process->history_end_ns = end->as_uint;
}

static struct gs_track_state *track_of(struct gs_tree *tree, const struct gs_track *identity)
{
    uint32_t index = identity->index;
    struct gs_track_state *track = index < tree->tracks.count ? tree->tracks.items[index] : NULL;
    if (!track && !(track = add_track(tree, identity)))
        tree->has_failed = true;
    return track;
}

bool gs_tree_add_cost(struct gs_tree *tree, const struct gs_cost *cost)
{
    struct gs_track_state *track = track_of(tree, cost->span->track);
    if (track && track->is_device)
        gs_queue_add_cost(tree, track, cost);
    return !tree->has_failed;
}

void gs_tree_lend_held_costs(struct gs_tree *tree, bool is_taking_back)
{
    tree->is_taking_back = is_taking_back;
    gs_costs_peek(tree->costs, take_cost, tree);
    tree->is_taking_back = false;
}

bool gs_tree_add(struct gs_tree *tree, const struct gs_event *event)
{
    if (!gs_costs_add(tree->costs, event))
        tree->has_failed = true;
    return gs_tree_add_event(tree, event);
}

bool gs_tree_add_event(struct gs_tree *tree, const struct gs_event *event)
{
    struct gs_track_state *track = track_of(tree, event->track);
    if (!track)
        return false;
    if (event->kind == GS_EVENT_TRACK_NAME)
        rename_track(tree, track, event->name);
    else
        note_time(track->process, event);

    if (event->kind == GS_EVENT_SPAN)
        add_span(tree, track, event);
    else if (event->kind == GS_EVENT_BEGIN)
        gs_zones_begin(tree, track, event, frame_of(event));
    else if (event->kind == GS_EVENT_END)
        gs_zones_end(tree, track, event->start_ns);
    else if (event->kind == GS_EVENT_ASYNC_BEGIN || event->kind == GS_EVENT_ASYNC_END)
        gs_async_add(tree, track, event, frame_of(event));
    else if (event->kind == GS_EVENT_RECORD && strcmp(event->name, GS_RECORD_HISTORY) == 0)
        note_history(track->process, event);
    return !tree->has_failed;
}
