#include "writer/live/thread_tracks.h"

#include <stdio.h>

#include "base/hash.h"

/* Above Linux's ids, and below those that joining and Chrome's format make up. */
#define FIRST_SHARED_TID 4200000

/* The tracks of one kind and name that nobody has borrowed, the last to be returned first. So few
 * are in use, and the others grow old enough for any thread. */
struct gs_track_pool {
    struct gs_live_track *first;
};

static struct gs_live_track *add_own(struct gs_tracks *tracks, enum gs_track_kind kind,
                                     uint32_t tid, const char *name)
{
    if (tracks->own_counts[kind] == GS_MAX_OWN_TRACKS)
        return NULL;
    struct gs_live_track *live =
        gs_tracks_add(tracks, &(struct gs_track){.kind = kind, .tid = tid, .name = name});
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
    uint64_t key = gs_hash(name, strlen(name)) + kind;
    struct gs_track_pool *pool = gs_map_get(&tracks->pools, key);
    struct gs_live_track *live = pool ? take_from(pool, returns_before) : NULL;
    if (live || !may_add)
        return live;
    if (!pool && (!(pool = calloc(1, sizeof *pool)) || !gs_map_put(&tracks->pools, key, pool))) {
        free(pool);
        return NULL;
    }
    live = gs_tracks_add(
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
    gs_mutex_lock(&tracks->lock);
    own->returns_before = tracks->return_count;
    struct gs_live_track *live = find_or_add_thread(tracks, gs_thread_id(), system_name);
    if (live && (!live->claim_count || !has_ended))
        live->claim_count++;
    if (!live || live->claim_count > 1)
        live = borrow(tracks, GS_TRACK_THREAD, name ? name : system_name, own->returns_before);
    gs_mutex_unlock(&tracks->lock);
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
        gs_mutex_lock(&tracks->lock);
        if (!gs_track_is_shared(own->track))
            live = add_own(tracks, GS_TRACK_OTHER, own->track->tid, domain);
        if (!live)
            live = borrow(tracks, GS_TRACK_OTHER, domain, own->returns_before);
        gs_mutex_unlock(&tracks->lock);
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
    gs_mutex_lock(&tracks->lock);
    live->returned_as = ++tracks->return_count;
    live->next_in_pool = live->pool->first;
    live->pool->first = live;
    gs_mutex_unlock(&tracks->lock);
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
    gs_mutex_lock(&tracks->lock);
    struct gs_live_track *live = find_or_add_thread(tracks, tid, name);
    const struct gs_track *track = live && live->claim_count <= 1 ? &live->track : NULL;
    gs_mutex_unlock(&tracks->lock);
    return track;
}
