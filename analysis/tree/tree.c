/* A tree's processes and tracks, which part takes each event, and the view that is copied out. */
#include "analysis/tree/tree.h"

#include "analysis/tree/sampling.h"
#include "analysis/tree/state.h"
#include "base/text.h"

#define ASYNC_BUCKET_BITS 12
/* A device's work may be this many frames behind, though none has been yet. */
#define LEAST_DEVICE_LATENESS 4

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
    tree->stand_in = gs_node_create_root(NULL);
    if (tree->costs && tree->stand_in && gs_map_init(&tree->async_halves, ASYNC_BUCKET_BITS))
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

/* Frees the node and all below it, whoever holds them. */
static void free_nodes(struct gs_node *node)
{
    for (struct gs_node *child = TAILQ_FIRST(&node->children), *next; child; child = next) {
        next = TAILQ_NEXT(child, siblings);
        free_nodes(child);
    }
    free(node);
}

static void finish_track(void *object)
{
    struct gs_track_state *track = object;
    free(track->waiting.items);
    free(track->passes.items);
    free(track->last_place.zone);
    free(track->last_place.labels);
    free_nodes(track->root);
    free(track->name);
}

static void finish_process(void *object)
{
    struct gs_process_state *process = object;
    GS_ARRAY_FOR_EACH (frame, &process->frames)
        free(frame->samples);
    free(process->no_frame.samples);
    free(process->frames.items);
    free(process->tracks.items);
    free(process->active_tracks.items);
}

void gs_tree_destroy(struct gs_tree *tree)
{
    if (!tree)
        return;
    GS_STORE_FINISH(&tree->tracks, finish_track);
    GS_STORE_FINISH(&tree->processes, finish_process);
    gs_map_finish(&tree->async_halves, free);
    free(tree->stand_in);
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
    struct gs_process_state *process = GS_STORE_FIND(&tree->processes, (uintptr_t)identity);
    char name[GS_TEXT_MAX_BYTES + 1];
    size_t size = gs_text_clean(identity->name, name) + 1;
    if (process || !(process = GS_STORE_ADD(&tree->processes, (uintptr_t)identity, size)))
        return process;
    process->identity = *identity;
    process->identity.name = memcpy(process->name, name, size);
    process->first_ns = UINT64_MAX;
    process->newest_call_frame = GS_NONE;
    return process;
}

/* A live tree goes on after a failure, so a track is only added once all its parts are there. */
__attribute__((noinline)) static struct gs_track_state *add_track(struct gs_tree *tree,
                                                                  const struct gs_track *identity)
{
    struct gs_process_state *process = process_of(tree, identity->process);
    struct gs_node *root = gs_node_create_root(identity);
    char *name = copy_clean(identity->name);
    char api[GS_TEXT_MAX_BYTES + 1];
    size_t size = gs_text_clean(identity->api, api) + 1;
    bool has_parts = process && root && name && GS_ARRAY_RESERVE(&process->tracks, 1);
    struct gs_track_state *track =
        has_parts ? GS_STORE_ADD(&tree->tracks, identity->index, size) : NULL;
    if (!track) {
        free(root);
        free(name);
        tree->has_failed = true;
        return NULL;
    }
    *track = (struct gs_track_state){process, identity->kind, identity->tid,
                                     name,    .root = root,   .innermost = root};
    memcpy(track->api, api, size);
    track->is_device =
        track->kind == GS_TRACK_QUEUE && gs_queue_api_from_name(api) != GS_QUEUE_API_PROGRAM;
    process->tracks.items[process->tracks.count++] = root->track = track;
    return track;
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
    track->newest_frame = gs_max(track->newest_frame, frame);
    if (process->has_frames && frame <= process->newest_frame)
        track->frames_late = gs_max(track->frames_late, process->newest_frame - frame + 1);
}

static void add_own_span(struct gs_tree *tree, struct gs_track_state *track,
                         const struct gs_event *span, uint64_t number)
{
    struct gs_tree_frame *frame = gs_frame_for_span(tree, track->process, number);
    if (!frame)
        return;
    const struct gs_node_name name = gs_node_name_of(span);
    struct gs_node *node = gs_node_child(tree, track->root, &name);
    gs_sample_add_span(tree, frame, node, 1, gs_saturating_sub(span->end_ns, span->start_ns));
    gs_node_release(tree, node);
}

static void add_span(struct gs_tree *tree, struct gs_track_state *track,
                     const struct gs_event *span)
{
    uint64_t frame = gs_frame_of(span);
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
    process->first_ns = gs_min(process->first_ns, event->start_ns);
    process->last_ns = gs_max(process->last_ns, end_ns);
}

/* A write may overlap the one before. */
static void note_history(struct gs_process_state *process, const struct gs_event *record)
{
    uint64_t start_ns = gs_arg_number(record, "start_ns");
    uint64_t end_ns = gs_arg_number(record, "end_ns");
    if (start_ns == GS_NONE || end_ns == GS_NONE)
        return;
    process->history_ns += gs_saturating_sub(end_ns, gs_max(start_ns, process->history_end_ns));
    process->history_end_ns = gs_max(process->history_end_ns, end_ns);
}

static inline struct gs_track_state *track_of(struct gs_tree *tree, const struct gs_track *identity)
{
    return GS_STORE_FIND_RECENT(&tree->tracks, identity->index) ?: add_track(tree, identity);
}

bool gs_tree_add_cost(struct gs_tree *tree, const struct gs_cost *cost)
{
    struct gs_track_state *track = track_of(tree, cost->span->track);
    if (track && track->is_device)
        gs_queue_add_cost(tree, track, cost);
    return !tree->has_failed;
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
        gs_zones_begin(tree, track, event, gs_frame_of(event));
    else if (event->kind == GS_EVENT_END)
        gs_zones_end(tree, track, event->start_ns);
    else if (event->kind == GS_EVENT_ASYNC_BEGIN || event->kind == GS_EVENT_ASYNC_END)
        gs_async_add(tree, track, event, gs_frame_of(event));
    else if (gs_is_record(event, GS_RECORD_HISTORY))
        note_history(track->process, event);
    else if (gs_sampling_interval(event))
        track->process->every = gs_sampling_interval(event);
    return !tree->has_failed;
}

/* ---- Reading ---- */

/* Gives the latest frames that have ended, up to `last`, but no more than `limit`. */
static struct gs_frame_run latest_frames(const struct gs_process_state *process, uint64_t first,
                                         uint64_t last, uint64_t limit)
{
    struct gs_frame_run range = {0};
    for (size_t i = process->frames.count; i-- > process->oldest && range.count < limit;) {
        const struct gs_tree_frame *frame = &process->frames.items[i];
        if (!frame->has_ended || frame->number > last || frame->number < first)
            continue;
        if (!range.count++)
            range.last = frame->number;
        range.first = frame->number;
        range.total_ns += gs_saturating_sub(frame->end_ns, frame->start_ns);
    }
    return range;
}

/* A frame with fewer calls than the one before is taken to have more on their way. */
static bool looks_partial(const struct gs_track_state *track, uint64_t number)
{
    const struct gs_process_state *process = track->process;
    for (size_t i = process->frames.count; i-- > process->oldest + 1;) {
        const struct gs_tree_frame *frame = &process->frames.items[i];
        if (frame->number > number)
            continue;
        const struct gs_node_sample *now = gs_sample_find(frame, track->root);
        const struct gs_node_sample *before = gs_sample_find(frame - 1, track->root);
        return frame->number == number && before && (!now || now->calls < before->calls);
    }
    return false;
}

static struct gs_frame_run frames_of_late_track(const struct gs_tree *tree,
                                                const struct gs_track_state *track,
                                                struct gs_frame_run kept)
{
    uint64_t last = track->newest_frame;
    uint64_t lateness = track->frames_late;
    if (track->is_device) {
        last -= looks_partial(track, last);
        lateness = gs_max(lateness, LEAST_DEVICE_LATENESS);
    }
    last = gs_max(last, gs_saturating_sub(kept.last, lateness));
    if (last >= kept.last)
        return kept;
    return latest_frames(track->process, track->is_device ? 0 : kept.first, last,
                         tree->kept_frames);
}

static struct gs_frame_run total_live(struct gs_tree *tree, struct gs_process_state *process)
{
    const struct gs_frame_run kept = latest_frames(process, 0, GS_NONE, tree->kept_frames);
    uint64_t first = kept.first;
    GS_ARRAY_FOR_EACH (each, &process->tracks) {
        struct gs_track_state *track = *each;
        track->range = track->is_late ? frames_of_late_track(tree, track, kept) : kept;
        if (track->range.count && track->range.first < first)
            first = track->range.first;
    }
    for (size_t i = process->oldest; i < process->frames.count; i++) {
        struct gs_tree_frame *frame = &process->frames.items[i];
        if (frame->has_ended && frame->number >= first)
            gs_samples_total(tree, process, frame);
    }
    return kept;
}

/* Makes one frame of all that a process without frames did. */
static void total_run(struct gs_tree *tree, struct gs_process_state *process)
{
    struct gs_tree_frame *run = &process->no_frame;
    GS_ARRAY_FOR_EACH (track, &process->tracks)
        gs_zones_end_run(tree, *track);
    GS_ARRAY_FOR_EACH (frame, &process->frames) {
        for (size_t i = 0; frame->samples && i < (size_t)1 << frame->bits; i++) {
            struct gs_node_sample sample = frame->samples[i];
            if (sample.node)
                gs_sample_add(tree, run, sample.node, sample.calls, sample.ns);
        }
        gs_samples_release(tree, process, frame);
    }
    gs_samples_total(tree, process, run);
    gs_samples_release(tree, process, run);
    process->retired.total_ns =
        process->history_ns ?: gs_saturating_sub(process->last_ns, process->first_ns);
}

static struct gs_frame_run total_whole(struct gs_tree *tree, struct gs_process_state *process)
{
    if (process->has_frames)
        gs_frames_retire(tree, process, 0);
    else
        total_run(tree, process);
    GS_ARRAY_FOR_EACH (track, &process->tracks)
        (*track)->range = process->retired;
    return process->retired;
}

static double weighted_frames_ns(struct gs_frame_run range)
{
    return gs_weighted_sum(range.total_ns, range.startup_ns, range.count, range.every);
}

static double mean_frame_ns(struct gs_frame_run range)
{
    return weighted_frames_ns(range) / (double)gs_max(range.count, 1);
}

/* It points to where the next track, node and text go in the view. */
struct copy {
    struct gs_tree_view *view;
    struct gs_tree_track *track;
    struct gs_tree_node *node;
    char *text;
    bool resets_totals;
};

static const char *copy_text(struct copy *copy, const char *text)
{
    const char *start = copy->text;
    copy->text = stpcpy(copy->text, text) + 1;
    return start;
}

/* A node that has nothing in it is left out. */
static void copy_node(struct copy *copy, struct gs_node *node, bool is_in_whole_pass)
{
    struct gs_tree_node *out = copy->node++;
    struct gs_node *child;
    TAILQ_FOREACH (child, &node->children, siblings)
        copy_node(copy, child, is_in_whole_pass || node->is_whole_pass);
    const struct gs_node_totals totals = node->totals;
    if (copy->resets_totals)
        node->totals = (struct gs_node_totals){0};
    if (!totals.frames && copy->node == out + 1) {
        copy->node = out;
        return;
    }
    const struct gs_frame_run range = node->track->range;
    double frames = (double)gs_max(range.count, 1);
    double ns = gs_weighted_sum(totals.ns, totals.startup_ns, range.count, range.every);
    *out = (struct gs_tree_node){
        .name = copy_text(copy, node->depth ? node->name : node->track->name),
        .category = copy_text(copy, node->category_name),
        .is_overflow = node->is_overflow,
        .lacks_time = (is_in_whole_pass || node->has_compiled) && totals.ns == 0,
        .has_hash = node->has_hash,
        .hash = node->hash,
        .depth = node->depth,
        .descendants = (size_t)(copy->node - out - 1),
        .total_calls = totals.calls,
        .total_ns = totals.ns,
        .calls =
            gs_weighted_sum(totals.calls, totals.startup_calls, range.count, range.every) / frames,
        .mean_ns = ns / frames,
        .min_ns = totals.frames < range.count ? 0 : totals.min_ns,
        .max_ns = totals.max_ns,
        .percent = range.total_ns ? 100 * ns / weighted_frames_ns(range) : 0,
    };
    copy->view->has_overflow |= node->is_overflow;
    copy->view->node_count++;
}

static void copy_track(struct copy *copy, const struct gs_track_state *track)
{
    const struct gs_tree_node *root = copy->node;
    copy_node(copy, track->root, false);
    if (copy->node == root)
        return;
    struct gs_process process = track->process->identity;
    process.name = copy_text(copy, process.name);
    *copy->track++ = (struct gs_tree_track){
        .process = process,
        .kind = track->kind,
        .tid = track->tid,
        .api = track->kind == GS_TRACK_QUEUE ? copy_text(copy, track->api) : NULL,
        .queue_api = gs_queue_api_from_name(track->api),
        .frames = track->range.count,
        .frame_ns = mean_frame_ns(track->range),
        .root = root,
    };
    copy->view->track_count++;
}

/* Allocates room for every node, shown or not. */
static bool start_copy(const struct gs_tree *tree, struct copy *copy)
{
    size_t tracks = tree->tracks.count;
    size_t nodes = 0;
    size_t text_bytes = tree->node_bytes;
    GS_ARRAY_FOR_EACH (each, &tree->tracks) {
        const struct gs_track_state *track = *each;
        nodes += track->node_count + 1;
        text_bytes -= track->node_count * sizeof(struct gs_node);
        text_bytes += strlen(track->name) + strlen(track->api) +
                      strlen(track->process->identity.name) + 3 + sizeof "cpu";
    }
    copy->view = malloc(sizeof *copy->view + tracks * sizeof *copy->track +
                        nodes * sizeof *copy->node + text_bytes);
    if (!copy->view)
        return false;
    copy->track = (struct gs_tree_track *)(copy->view + 1);
    copy->node = (struct gs_tree_node *)(copy->track + tracks);
    copy->text = (char *)(copy->node + nodes);
    *copy->view = (struct gs_tree_view){.tracks = copy->track};
    return true;
}

static struct gs_tree_view *copy_tree(struct gs_tree *tree)
{
    struct copy copy = {.resets_totals = tree->kept_frames != 0};
    if (!start_copy(tree, &copy))
        return NULL;
    struct gs_tree_view *view = copy.view;
    GS_ARRAY_FOR_EACH (process, &tree->processes) {
        const struct gs_frame_run range =
            tree->kept_frames ? total_live(tree, *process) : total_whole(tree, *process);
        if (process == tree->processes.items || range.count > view->frames) {
            view->frames = range.count;
            view->last_frame = range.last;
            view->frame_ns = mean_frame_ns(range);
        }
        GS_ARRAY_FOR_EACH (track, &(*process)->tracks)
            copy_track(&copy, *track);
    }
    view->left_out = tree->left_out;
    if (!tree->has_failed)
        return view;
    free(view);
    return NULL;
}

struct gs_tree_view *gs_tree_read(struct gs_tree *tree)
{
    if (!tree->kept_frames)
        return gs_costs_close(tree->costs) ? copy_tree(tree) : NULL;
    /* Each queue's latest batch is most likely over, but more of it may still come. So its costs
     * are added for this read, and then subtracted again. */
    gs_costs_peek(tree->costs, take_cost, tree);
    struct gs_tree_view *view = copy_tree(tree);
    tree->is_subtracting = true;
    gs_costs_peek(tree->costs, take_cost, tree);
    tree->is_subtracting = false;
    return view;
}
