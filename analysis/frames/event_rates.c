#include "analysis/frames/event_rates.h"

#include <string.h>

#include "analysis/event_facts.h"

enum {
    MAP_BITS = 12,
    MIN_FRAMES_TO_MERGE = 64,
};

bool gs_event_rates_init(struct gs_event_rates *rates)
{
    *rates = (struct gs_event_rates){0};
    return gs_map_init(&rates->by_process, MAP_BITS) &&
           gs_map_init(&rates->ends_by_track, MAP_BITS);
}

static bool measure(struct gs_event_rates *rates, const struct gs_event *span, uint64_t *time_ns)
{
    *time_ns = span->work.self_ns;
    if (*time_ns != GS_NONE)
        return true;
    struct gs_container_ends *ends = gs_map_get(&rates->ends_by_track, span->track->index);
    if (!ends) {
        ends = calloc(1, sizeof *ends);
        if (!ends || !gs_map_put(&rates->ends_by_track, span->track->index, ends)) {
            free(ends);
            return false;
        }
    }
    *time_ns = gs_unranked_ns(ends, span);
    return true;
}

static struct gs_event_process *process_of(struct gs_event_rates *rates,
                                           const struct gs_process *owner)
{
    struct gs_event_process *process = gs_map_get(&rates->by_process, (uintptr_t)owner);
    if (process)
        return process;
    process = GS_ARRAY_RESERVE(&rates->processes, 1) ? malloc(sizeof *process) : NULL;
    if (!process)
        return NULL;
    *process = (struct gs_event_process){.name = strdup(owner->name), .pid = owner->pid};
    rates->processes.items[rates->processes.count++] = process;
    return process->name && gs_map_put(&rates->by_process, (uintptr_t)owner, process) ? process
                                                                                      : NULL;
}

static int compare_numbers(const void *left, const void *right)
{
    uint64_t a = ((const struct gs_event_frame *)left)->number;
    uint64_t b = ((const struct gs_event_frame *)right)->number;
    return (a > b) - (a < b);
}

/* Queues take turns in a file, so a frame may have several entries until this sums them. */
static void merge_frames(struct gs_event_process *process)
{
    struct gs_event_frame *frames = process->frames.items;
    qsort(frames, process->frames.count, sizeof *frames, compare_numbers);
    size_t last = 0;
    for (size_t i = 1; i < process->frames.count; i++) {
        if (frames[i].number != frames[last].number) {
            frames[++last] = frames[i];
            continue;
        }
        frames[last].calls += frames[i].calls;
        frames[last].time_ns += frames[i].time_ns;
    }
    process->frames.count = process->merged_count = last + 1;
}

static struct gs_event_frame *frame_of(struct gs_event_process *process, uint64_t number)
{
    size_t count = process->frames.count;
    if (count > 0 && process->frames.items[count - 1].number == number)
        return &process->frames.items[count - 1];
    if (count >= MIN_FRAMES_TO_MERGE && count >= 2 * process->merged_count)
        merge_frames(process);
    struct gs_event_frame *frame = GS_ARRAY_PUSH(&process->frames);
    if (frame)
        *frame = (struct gs_event_frame){.number = number};
    return frame;
}

bool gs_event_rates_add(struct gs_event_rates *rates, const struct gs_event *span,
                        struct gs_event_role role)
{
    uint64_t time_ns = span->end_ns - span->start_ns;
    if (!role.counts_whole && !measure(rates, span, &time_ns))
        return false;
    if (!role.is_in_frames)
        return true;
    struct gs_event_process *process = process_of(rates, span->track->process);
    struct gs_event_frame *frame = process ? frame_of(process, span->work.frame) : NULL;
    if (frame && role.is_chosen) {
        uint64_t calls = gs_arg_number(span, GS_ARG_CALLS);
        frame->calls += calls == GS_NONE ? 1 : calls;
        frame->time_ns += time_ns;
    }
    return frame != NULL;
}

void gs_event_rates_close(struct gs_event_rates *rates)
{
    GS_ARRAY_FOR_EACH (process, &rates->processes)
        merge_frames(*process);
}

void gs_event_rates_finish(struct gs_event_rates *rates)
{
    GS_ARRAY_FOR_EACH (process, &rates->processes) {
        free((*process)->name);
        free((*process)->frames.items);
        free(*process);
    }
    free(rates->processes.items);
    gs_map_finish(&rates->by_process, NULL);
    gs_map_finish(&rates->ends_by_track, free);
    *rates = (struct gs_event_rates){0};
}
