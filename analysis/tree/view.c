/* Sums the frames, and copies the tree out. */
#include <string.h>

#include "analysis/tree/state.h"

/* A device's work may be this many frames behind, though none has been yet. */
#define LEAST_DEVICE_LATENESS 4

/* The latest frames that have ended, up to `last`, but no more than `limit`. */
static struct gs_frame_run latest_frames(const struct gs_process_state *process, uint64_t first,
                                         uint64_t last, uint64_t limit)
{
    struct gs_frame_run range = {0};
    for (size_t i = process->frames.count; i-- > process->oldest && range.count < limit;) {
        const struct gs_frame *frame = &process->frames.items[i];
        if (!frame->has_ended || frame->number > last || frame->number < first)
            continue;
        if (!range.count++)
            range.last = frame->number;
        range.first = frame->number;
        range.total_ns += gs_ns_between(frame->start_ns, frame->end_ns);
    }
    return range;
}

/* A frame with fewer calls than the one before is taken to have more on their way. */
static bool looks_partial(const struct gs_track_state *track, uint64_t number)
{
    const struct gs_process_state *process = track->process;
    for (size_t i = process->frames.count; i-- > process->oldest + 1;) {
        const struct gs_frame *frame = &process->frames.items[i];
        if (frame->number > number)
            continue;
        const struct gs_sample *now = gs_sample_find(frame, track->root);
        const struct gs_sample *before = gs_sample_find(frame - 1, track->root);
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
        lateness = lateness > LEAST_DEVICE_LATENESS ? lateness : LEAST_DEVICE_LATENESS;
    }
    if (kept.last >= lateness && last < kept.last - lateness)
        last = kept.last - lateness;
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
        struct gs_frame *frame = &process->frames.items[i];
        if (frame->has_ended && frame->number >= first)
            gs_samples_total(tree, process, frame);
    }
    return kept;
}

/* Makes one frame of all that a process without frames did. */
static void total_run(struct gs_tree *tree, struct gs_process_state *process)
{
    struct gs_frame *run = &process->no_frame;
    GS_ARRAY_FOR_EACH (track, &process->tracks)
        gs_zones_end_run(tree, *track);
    GS_ARRAY_FOR_EACH (frame, &process->frames) {
        for (size_t i = 0; frame->samples && i < (size_t)1 << frame->bits; i++) {
            struct gs_sample sample = frame->samples[i];
            if (sample.node)
                gs_sample_add(tree, run, sample.node, sample.calls, sample.ns);
        }
        gs_samples_release(tree, process, frame);
    }
    gs_samples_total(tree, process, run);
    gs_samples_release(tree, process, run);
    process->retired.total_ns = process->history_ns
                                    ? process->history_ns
                                    : gs_ns_between(process->first_ns, process->last_ns);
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

static uint64_t divisor_of(struct gs_frame_run range)
{
    return range.count ? range.count : 1;
}

static double mean_frame_ns(struct gs_frame_run range)
{
    return (double)range.total_ns / (double)divisor_of(range);
}

/* Where the next of each goes. */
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

/* Takes back a node that has nothing in it. */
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
    double frames = (double)divisor_of(range);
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
        .calls = (double)totals.calls / frames,
        .mean_ns = (double)totals.ns / frames,
        .min_ns = totals.frames < range.count ? 0 : totals.min_ns,
        .max_ns = totals.max_ns,
        .percent = range.total_ns ? 100 * (double)totals.ns / (double)range.total_ns : 0,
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

/* With room for every node, shown or not. */
static bool start_copy(const struct gs_tree *tree, struct copy *copy)
{
    size_t tracks = 0;
    size_t nodes = 0;
    size_t text_bytes = tree->node_bytes;
    GS_ARRAY_FOR_EACH (each, &tree->tracks) {
        const struct gs_track_state *track = *each;
        if (!track)
            continue;
        tracks++;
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
    /* Each queue's latest batch is most likely over, but more of it may still come. */
    gs_tree_lend_held_costs(tree, false);
    struct gs_tree_view *view = copy_tree(tree);
    gs_tree_lend_held_costs(tree, true);
    return view;
}
