#include "writer/live/intake/inbox.h"

#include "model/event_copy.h"

#define FILLING_UP_BYTES (256 << 10)
/* About a second. The thread may be gone. */
#define IDLE_DRAINS_BEFORE_FREEING 100
#define PREFETCHED_BYTES 512

void gs_inbox_init(struct gs_inbox *inbox)
{
    *inbox = (struct gs_inbox){0};
    gs_mutex_init(&inbox->lock);
}

static enum gs_loss make_room(struct gs_inboxes *all, struct gs_bytes *posted, size_t size,
                              bool is_for_end)
{
    size_t before = posted->capacity;
    size_t growth = before - posted->count >= size ? 0 : before + size;
    if (!is_for_end && all->total_bytes + growth > GS_INBOXES_MAX_BYTES)
        return GS_LOSS_BACKLOG;
    if (!growth)
        return GS_LOSS_NONE;
    GS_KEEP_ERRNO;
    if (!GS_ARRAY_RESERVE(posted, size))
        return GS_LOSS_NO_MEMORY;
    all->total_bytes += posted->capacity - before;
    return GS_LOSS_NONE;
}

static enum gs_loss append_letter(struct gs_inboxes *all, struct gs_bytes *posted,
                                  const struct gs_event *event)
{
    struct gs_event_copy_plan plan;
    gs_event_copy_plan(&plan, event);
    enum gs_loss loss = make_room(all, posted, plan.size, event->kind == GS_EVENT_ASYNC_END);
    if (loss)
        return loss;
    gs_event_copy_write(&plan, (struct gs_event_copy *)(posted->items + posted->count));
    posted->count += plan.size;
    return GS_LOSS_NONE;
}

enum gs_loss gs_inbox_post(struct gs_inboxes *all, struct gs_inbox *inbox,
                           const struct gs_event *event, bool *is_filling_up)
{
    gs_mutex_lock(&inbox->lock);
    if (!inbox->is_listed) {
        inbox->is_listed = true;
        inbox->next = all->first;
        while (!atomic_compare_exchange_weak(&all->first, &inbox->next, inbox))
            continue;
    }
    size_t before = inbox->posted.count;
    enum gs_loss loss = append_letter(all, &inbox->posted, event);
    *is_filling_up = before < FILLING_UP_BYTES && inbox->posted.count >= FILLING_UP_BYTES;
    /* The collector's core had the buffer last, and the next unlock would wait for it. */
    if (inbox->posted.count + PREFETCHED_BYTES <= inbox->posted.capacity)
        gs_prefetch(inbox->posted.items + before + PREFETCHED_BYTES, inbox->posted.count - before);
    gs_mutex_unlock(&inbox->lock);
    return loss;
}

static struct gs_bytes *take_letters(struct gs_inbox *inbox)
{
    gs_mutex_lock(&inbox->lock);
    struct gs_bytes letters = inbox->posted;
    inbox->posted = inbox->draining;
    inbox->draining = letters;
    gs_mutex_unlock(&inbox->lock);
    return &inbox->draining;
}

void gs_inboxes_drain(struct gs_inboxes *all, void (*take)(void *context, struct gs_event *event),
                      void *context)
{
    for (struct gs_inbox *inbox = all->first; inbox; inbox = inbox->next) {
        struct gs_bytes *letters = take_letters(inbox);
        for (size_t at = 0; at < letters->count;) {
            struct gs_event_copy *letter = (struct gs_event_copy *)(letters->items + at);
            take(context, gs_event_copy_open(letter));
            at += letter->size;
        }
        inbox->idle_drains = letters->count ? 0 : inbox->idle_drains + 1;
        letters->count = 0;
        if (letters->capacity && (inbox->idle_drains >= IDLE_DRAINS_BEFORE_FREEING ||
                                  all->total_bytes > GS_INBOXES_MAX_BYTES)) {
            all->total_bytes -= letters->capacity;
            gs_bytes_finish(letters);
        }
    }
}
