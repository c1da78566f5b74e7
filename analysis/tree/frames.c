/* The frames of a process that still take spans. */
#include <string.h>

#include "analysis/tree/state.h"

#define FRAME_BUDGET_BYTES (64 << 20)
/* Beyond those that a live tree keeps, for queues whose work is behind. */
#define SPARE_FRAMES 256

size_t gs_frames_place_of(const struct gs_process_state *process, uint64_t number)
{
    const struct gs_frame *frames = process->frames.items;
    size_t low = process->oldest;
    size_t high = process->frames.count;
    if (low == high || frames[high - 1].number < number)
        return high;
    uint64_t age = frames[high - 1].number - number;
    if (age < high - low && frames[high - 1 - age].number == number)
        return high - 1 - age;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (frames[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct gs_frame *find_or_add(struct gs_tree *tree, struct gs_process_state *process,
                                    uint64_t number, bool is_ending)
{
    if (number < tree->first_frame || number > tree->last_frame)
        return NULL;
    size_t at = gs_frames_place_of(process, number);
    if (at < process->frames.count && process->frames.items[at].number == number)
        return &process->frames.items[at];
    size_t unended = process->frames.count - process->oldest - process->ended_count;
    if (number < process->first_open_frame || (unended >= GS_TREE_MAX_SKEW && !is_ending)) {
        tree->left_out++;
        return NULL;
    }
    if (!GS_ARRAY_RESERVE(&process->frames, 1)) {
        tree->has_failed = true;
        return NULL;
    }
    struct gs_frame *frame = &process->frames.items[at];
    memmove(frame + 1, frame, (process->frames.count++ - at) * sizeof *frame);
    *frame = (struct gs_frame){.number = number};
    return frame;
}

struct gs_frame *gs_frame_for_span(struct gs_tree *tree, struct gs_process_state *process,
                                   uint64_t number)
{
    if (number != GS_NONE)
        return find_or_add(tree, process, number, false);
    bool may_count = !process->has_frames && !tree->first_frame && !tree->kept_frames;
    return may_count ? &process->no_frame : NULL;
}

void gs_frames_end(struct gs_tree *tree, struct gs_process_state *process,
                   struct gs_thread_time extent)
{
    if (!process->has_frames)
        gs_samples_release(tree, process, &process->no_frame);
    bool is_seen_in_part = tree->kept_frames && !process->has_frames && extent.frame > 0;
    if (!process->has_frames || process->newest_frame < extent.frame)
        process->newest_frame = extent.frame;
    if (process->ended_until_ns < extent.end_ns)
        process->ended_until_ns = extent.end_ns;
    process->has_frames = true;

    struct gs_frame *frame = find_or_add(tree, process, extent.frame, true);
    if (frame && !frame->has_ended && !is_seen_in_part) {
        frame->has_ended = true;
        frame->start_ns = extent.start_ns;
        frame->end_ns = extent.end_ns;
        process->ended_count++;
    }
}

void gs_frames_retire(struct gs_tree *tree, struct gs_process_state *process, size_t count)
{
    while (process->ended_count > count) {
        struct gs_frame *frame = &process->frames.items[process->oldest++];
        process->ended_count -= frame->has_ended;
        process->first_open_frame = frame->number + 1;
        if (frame->has_ended && !tree->kept_frames) {
            gs_samples_total(tree, process, frame);
            process->retired.last = frame->number;
            process->retired.count++;
            process->retired.total_ns += gs_ns_between(frame->start_ns, frame->end_ns);
        }
        gs_samples_release(tree, process, frame);
    }
    size_t left = process->frames.count - process->oldest;
    if (process->oldest > left) {
        struct gs_frame *frames = process->frames.items;
        memmove(frames, frames + process->oldest, left * sizeof *frames);
        process->frames.count = left;
        process->oldest = 0;
    }
}

static struct gs_process_state *largest_process(const struct gs_tree *tree)
{
    struct gs_process_state *largest = NULL;
    GS_ARRAY_FOR_EACH (process, &tree->processes)
        if ((*process)->ended_count > 1 &&
            (!largest || (*process)->frame_bytes > largest->frame_bytes))
            largest = *process;
    return largest;
}

/* How far the threads' events may be behind the frame spans. */
static size_t skew_of(const struct gs_process_state *process)
{
    if (process->newest_call_frame >= process->newest_frame)
        return 0;
    uint64_t skew = process->newest_frame - process->newest_call_frame;
    return skew < GS_TREE_MAX_SKEW ? skew : GS_TREE_MAX_SKEW;
}

void gs_frames_trim(struct gs_tree *tree, struct gs_process_state *process)
{
    gs_frames_retire(tree, process,
                     tree->kept_frames ? tree->kept_frames + SPARE_FRAMES
                                       : GS_TREE_OPEN_FRAMES + skew_of(process));
    while (tree->frame_bytes > FRAME_BUDGET_BYTES && (process = largest_process(tree)))
        gs_frames_retire(tree, process, process->ended_count * 7 / 8);
}

void gs_frames_finish(struct gs_process_state *process)
{
    for (size_t i = process->oldest; i < process->frames.count; i++)
        free(process->frames.items[i].samples);
    free(process->no_frame.samples);
    GS_ARRAY_FINISH(&process->frames);
}
