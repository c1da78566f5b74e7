#include "writer/intake/tracks.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"
#include "model/event_copy.h"

#define TEXT_COUNT 3
/* This is above Linux's ids, and below those that joining and Chrome's format make up. */
#define FIRST_SHARED_TID 4200000
#define FILLING_UP_BYTES (256 << 10)
/* An idle buffer is freed after about a second, since its thread may be gone. */
#define IDLE_DRAINS_BEFORE_FREEING 100
#define PREFETCHED_BYTES 512

/* The free tracks of one kind and name. The last to be returned is first, which keeps few tracks in
 * use, and lets the others grow old enough for any thread to take (see take_from). */
struct gs_track_pool {
    struct gs_live_track *first;
};

static void init_locks(struct gs_live_track *live)
{
    gs_mutex_init(&live->inbox.lock);
    gs_mutex_init(&live->asyncs.lock);
}

bool gs_tracks_init(struct gs_tracks *tracks, const struct gs_process *process)
{
    for (enum gs_track_kind kind = 0; kind < GS_TRACK_KIND_COUNT; kind++) {
        tracks->fixed[kind].track = (struct gs_track){
            .index = tracks->count++,
            .kind = kind == GS_TRACK_THREAD ? GS_TRACK_OTHER : kind,
            .process = process,
            .name = kind == GS_TRACK_PROCESS ? process->name : "overflow",
        };
        init_locks(&tracks->fixed[kind]);
    }
    gs_mutex_init(&tracks->lock);
    if (gs_map_init(&tracks->by_description, 10) && gs_map_init(&tracks->by_tid, 8) &&
        gs_map_init(&tracks->pools, 4))
        return true;
    gs_map_finish(&tracks->by_description, NULL);
    gs_map_finish(&tracks->by_tid, NULL);
    return false;
}

/* The track and its texts are one allocation. The lock must be held. */
static struct gs_live_track *add_track(struct gs_tracks *tracks, const struct gs_track *description)
{
    struct gs_track copy = *description;
    const char **members[TEXT_COUNT] = {&copy.name, &copy.api, &copy.timing};
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t size = sizeof(struct gs_live_track);
    for (size_t i = 0; i < TEXT_COUNT; i++)
        size += gs_text_clean(*members[i], clean) + 1;
    struct gs_live_track *live = calloc(1, size);
    if (!live)
        return NULL;

    char *text = (char *)(live + 1);
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        size_t length = gs_text_clean(*members[i], clean);
        if (*members[i])
            *members[i] = memcpy(text, clean, length);
        text += length + 1;
    }
    live->track = copy;
    init_locks(live);
    live->track.index = tracks->count++;
    live->track.process = gs_process_track(tracks)->process;
    live->older = tracks->newest;
    return tracks->newest = live;
}

static struct gs_live_track *add_described(struct gs_tracks *tracks,
                                           const struct gs_track *description, uint64_t key)
{
    uint32_t *count = &tracks->described_counts[description->kind];
    struct gs_live_track *live = *count < GS_MAX_TRACKS ? add_track(tracks, description) : NULL;
    *count += live != NULL;
    return live && gs_map_put(&tracks->by_description, key, live)
               ? live
               : &tracks->fixed[description->kind];
}

const struct gs_track *gs_tracks_find(struct gs_tracks *tracks, const struct gs_track *description)
{
    if (description->kind == GS_TRACK_PROCESS)
        return gs_process_track(tracks);
    uint64_t key = GS_KEY_OF(description->kind, description->tid, gs_hash_text(description->name),
                             gs_hash_text(description->api), gs_hash_text(description->timing));
    struct gs_live_track *live = gs_map_get(&tracks->by_description, key);
    if (live)
        return &live->track;

    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&tracks->lock);
    live = gs_map_get(&tracks->by_description, key);
    return &(live ? live : add_described(tracks, description, key))->track;
}

static struct gs_live_track *add_own(struct gs_tracks *tracks, enum gs_track_kind kind,
                                     uint32_t tid, const char *name)
{
    if (tracks->own_counts[kind] == GS_MAX_OWN_TRACKS)
        return NULL;
    struct gs_live_track *live =
        add_track(tracks, &(struct gs_track){.kind = kind, .tid = tid, .name = name});
    tracks->own_counts[kind] += live != NULL;
    return live;
}

static struct gs_live_track *find_or_add_thread(struct gs_tracks *tracks, uint32_t tid,
                                                const char *name)
{
    struct gs_live_track *live = gs_map_get(&tracks->by_tid, tid);
    if (live)
        return live;
    live = add_own(tracks, GS_TRACK_THREAD, tid, name);
    return live && gs_map_put(&tracks->by_tid, tid, live) ? live : NULL;
}

/* Logs are drained oldest first. So a thread takes only a track that was returned before it made
 * its log, or its events could overtake the last borrower's. */
static struct gs_live_track *take_from(struct gs_track_pool *pool, uint64_t returns_before)
{
    struct gs_live_track **link = &pool->first;
    while (*link && (*link)->returned_as > returns_before)
        link = &(*link)->next_in_pool;
    struct gs_live_track *live = *link;
    if (live)
        *link = live->next_in_pool;
    return live;
}

static struct gs_live_track *borrow_named(struct gs_tracks *tracks, enum gs_track_kind kind,
                                          const char *name, uint64_t returns_before, bool may_add)
{
    uint64_t key = gs_hash_text(name) + kind;
    struct gs_track_pool *pool = gs_map_get(&tracks->pools, key);
    struct gs_live_track *live = pool ? take_from(pool, returns_before) : NULL;
    if (live || !may_add)
        return live;
    if (!pool && (!(pool = calloc(1, sizeof *pool)) || !gs_map_put(&tracks->pools, key, pool))) {
        free(pool);
        return NULL;
    }
    live = add_track(
        tracks,
        &(struct gs_track){.kind = kind, .tid = FIRST_SHARED_TID + tracks->count, .name = name});
    if (live) {
        live->pool = pool;
        tracks->shared_count++;
    }
    return live;
}

static struct gs_live_track *borrow(struct gs_tracks *tracks, enum gs_track_kind kind,
                                    const char *name, uint64_t returns_before)
{
    char shared_name[300];
    (void)snprintf(shared_name, sizeof shared_name, "%.256s (later threads)", name);
    struct gs_live_track *live = borrow_named(tracks, kind, shared_name, returns_before,
                                              tracks->shared_count < GS_MAX_NAMED_SHARED_TRACKS);
    return live ? live : borrow_named(tracks, kind, "later threads", returns_before, true);
}

const struct gs_track *gs_thread_tracks_claim(struct gs_thread_tracks *own,
                                              struct gs_tracks *tracks, const char *name,
                                              bool has_ended)
{
    GS_KEEP_ERRNO;
    char system_name[64];
    gs_thread_name(system_name, sizeof system_name);
    GS_LOCK_GUARD(&tracks->lock);
    own->returns_before = tracks->return_count;
    struct gs_live_track *live = find_or_add_thread(tracks, gs_thread_id(), system_name);
    if (live && (!live->claim_count || !has_ended))
        live->claim_count++;
    if (!live || live->claim_count > 1)
        live = borrow(tracks, GS_TRACK_THREAD, name ? name : system_name, own->returns_before);
    own->track = live ? &live->track : NULL;
    return live ? own->track : gs_overflow_track(tracks, GS_TRACK_THREAD);
}

const struct gs_track *gs_thread_tracks_domain(struct gs_thread_tracks *own,
                                               struct gs_tracks *tracks, const char *domain)
{
    GS_ARRAY_FOR_EACH (known, &own->domains)
        if (known->domain == domain)
            return known->track;
    struct gs_live_track *live = NULL;
    if (GS_ARRAY_RESERVE(&own->domains, 1)) {
        GS_LOCK_GUARD(&tracks->lock);
        if (!gs_track_is_shared(own->track))
            live = add_own(tracks, GS_TRACK_OTHER, own->track->tid, domain);
        if (!live)
            live = borrow(tracks, GS_TRACK_OTHER, domain, own->returns_before);
    }
    if (!live)
        return gs_overflow_track(tracks, GS_TRACK_OTHER);
    own->domains.items[own->domains.count++] = (struct gs_domain_track){domain, &live->track};
    return &live->track;
}

static void return_track(struct gs_tracks *tracks, const struct gs_track *track)
{
    struct gs_live_track *live = gs_live_track(track);
    if (!live->pool)
        return;
    GS_LOCK_GUARD(&tracks->lock);
    live->returned_as = ++tracks->return_count;
    live->next_in_pool = live->pool->first;
    live->pool->first = live;
}

void gs_thread_tracks_return(struct gs_thread_tracks *own, struct gs_tracks *tracks)
{
    GS_ARRAY_FOR_EACH (known, &own->domains)
        return_track(tracks, known->track);
    GS_ARRAY_FINISH(&own->domains);
    if (own->track)
        return_track(tracks, own->track);
    own->track = NULL;
}

const struct gs_track *gs_tracks_find_thread(struct gs_tracks *tracks, uint32_t tid,
                                             const char *name)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&tracks->lock);
    struct gs_live_track *live = find_or_add_thread(tracks, tid, name);
    return live && live->claim_count <= 1 ? &live->track : NULL;
}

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
