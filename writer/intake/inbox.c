#include "writer/intake/inbox.h"

#include "model/event_copy.h"

#define FILLING_UP_BYTES (256 << 10)
/* An idle buffer is freed after about a second, since its thread may be gone. */
#define IDLE_DRAINS_BEFORE_FREEING 100
#define PREFETCHED_BYTES 512

static enum gs_loss make_room(struct gs_inboxes *all, struct gs_bytes *filling, size_t size,
                              bool is_for_end)
{
    size_t before = filling->capacity;
    size_t growth = before - filling->count >= size ? 0 : before + size;
    if (!is_for_end && all->total_bytes + growth > GS_INBOXES_MAX_BYTES)
        return GS_LOSS_BACKLOG;
    if (!growth)
        return GS_LOSS_NONE;
    GS_KEEP_ERRNO;
    if (!GS_ARRAY_RESERVE(filling, size))
        return GS_LOSS_NO_MEMORY;
    all->total_bytes += filling->capacity - before;
    return GS_LOSS_NONE;
}

enum gs_loss gs_inbox_push(struct gs_inboxes *all, struct gs_inbox *inbox,
                           const struct gs_event *event, bool *is_filling_up)
{
    struct gs_event_copy_plan plan;
    gs_event_copy_plan(&plan, event);
    GS_LOCK_GUARD(&inbox->lock);
    if (!inbox->is_listed) {
        inbox->is_listed = true;
        inbox->next = all->first;
        while (!atomic_compare_exchange_weak(&all->first, &inbox->next, inbox))
            continue;
    }
    size_t before = inbox->filling.count;
    enum gs_loss loss =
        make_room(all, &inbox->filling, plan.size, event->kind == GS_EVENT_ASYNC_END);
    if (!loss) {
        gs_event_copy_write(&plan, (struct gs_event_copy *)(inbox->filling.items + before));
        inbox->filling.count += plan.size;
    }
    *is_filling_up = before < FILLING_UP_BYTES && inbox->filling.count >= FILLING_UP_BYTES;
    /* The collector's core had the buffer last, and the next unlock would wait for it. */
    if (inbox->filling.count + PREFETCHED_BYTES <= inbox->filling.capacity)
        gs_prefetch(inbox->filling.items + before + PREFETCHED_BYTES,
                    inbox->filling.count - before);
    return loss;
}

static struct gs_bytes *take_copies(struct gs_inbox *inbox)
{
    GS_LOCK_GUARD(&inbox->lock);
    struct gs_bytes copies = inbox->filling;
    inbox->filling = inbox->draining;
    inbox->draining = copies;
    return &inbox->draining;
}

void gs_inboxes_drain(struct gs_inboxes *all, void (*take)(void *context, struct gs_event *event),
                      void *context)
{
    for (struct gs_inbox *inbox = all->first; inbox; inbox = inbox->next) {
        struct gs_bytes *copies = take_copies(inbox);
        for (size_t at = 0; at < copies->count;) {
            struct gs_event_copy *copy = (struct gs_event_copy *)(copies->items + at);
            take(context, gs_event_copy_open(copy));
            at += copy->size;
        }
        inbox->idle_drains = copies->count ? 0 : inbox->idle_drains + 1;
        copies->count = 0;
        if (copies->capacity && (inbox->idle_drains >= IDLE_DRAINS_BEFORE_FREEING ||
                                 all->total_bytes > GS_INBOXES_MAX_BYTES)) {
            all->total_bytes -= copies->capacity;
            gs_bytes_finish(copies);
        }
    }
}
