#include "analysis/frames/event_rates.h"

#include "base/order.h"

#define MIN_FRAMES_TO_MERGE 64

static int compare_numbers(const void *left, const void *right)
{
    return GS_COMPARE(((const struct gs_event_frame *)left)->number,
                      ((const struct gs_event_frame *)right)->number);
}

static bool merge_frame(struct gs_event_frame *sum, const struct gs_event_frame *next)
{
    if (sum->number != next->number)
        return false;
    sum->calls += next->calls;
    sum->time_ns += next->time_ns;
    return true;
}

/* Queues take turns in a file, so a frame may have several entries until this sums them. */
static void merge_frames(struct gs_event_process *process)
{
    GS_ARRAY_SORT_AND_MERGE(&process->frames, compare_numbers, merge_frame);
    process->merged_count = process->frames.count;
}

static bool add_to_process(struct gs_event_process *process, struct gs_event_frame added)
{
    size_t count = process->frames.count;
    if (count > 0 && merge_frame(&process->frames.items[count - 1], &added))
        return true;
    if (count >= MIN_FRAMES_TO_MERGE && count >= 2 * process->merged_count)
        merge_frames(process);
    return GS_ARRAY_APPEND(&process->frames, added);
}

bool gs_event_rates_add(struct gs_event_rates *rates, const struct gs_event *span,
                        struct gs_event_role role)
{
    uint64_t time_ns = role.counts_whole ? span->end_ns - span->start_ns : span->work.self_ns;
    if (time_ns == GS_NONE)
        time_ns = gs_unranked_ns(&rates->containers, span);
    if (!role.is_in_frames)
        return true;
    const struct gs_process *owner = span->track->process;
    struct gs_event_process *process = GS_STORE_GET(&rates->processes, (uintptr_t)owner);
    if (process && !process->name)
        *process = (struct gs_event_process){.name = strdup(owner->name), .pid = owner->pid};
    struct gs_event_frame added = {.number = span->work.frame};
    if (role.is_chosen) {
        uint64_t calls = gs_arg_number(span, GS_ARG_CALLS);
        added.calls = calls == GS_NONE ? 1 : calls;
        added.time_ns = time_ns;
    }
    return process && process->name && add_to_process(process, added);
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
    }
    GS_STORE_FINISH(&rates->processes, NULL);
    gs_container_times_finish(&rates->containers);
}
