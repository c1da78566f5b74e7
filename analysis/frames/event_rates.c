#include "analysis/frames/event_rates.h"

#include "base/order.h"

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
    struct gs_event_frame *frame =
        process && process->name ? GS_STORE_GET(&process->frames, span->work.frame) : NULL;
    if (!frame)
        return false;
    frame->number = span->work.frame;
    if (role.is_chosen) {
        uint64_t calls = gs_arg_number(span, GS_ARG_CALLS);
        frame->calls += calls == GS_NONE ? 1 : calls;
        frame->time_ns += time_ns;
    }
    return true;
}

static int compare_numbers(const void *left, const void *right)
{
    return GS_COMPARE((*(struct gs_event_frame *const *)left)->number,
                      (*(struct gs_event_frame *const *)right)->number);
}

void gs_event_rates_close(struct gs_event_rates *rates)
{
    GS_ARRAY_FOR_EACH (process, &rates->processes)
        GS_ARRAY_SORT(&(*process)->frames, compare_numbers);
}

void gs_event_rates_finish(struct gs_event_rates *rates)
{
    GS_ARRAY_FOR_EACH (process, &rates->processes) {
        free((*process)->name);
        GS_STORE_FINISH(&(*process)->frames, NULL);
    }
    GS_STORE_FINISH(&rates->processes, NULL);
    gs_container_times_finish(&rates->containers);
}
