/* A live trace's tracks. They are never freed, so equal descriptions share one. */
#ifndef GPUSPAN_WRITER_LIVE_TRACKS_H
#define GPUSPAN_WRITER_LIVE_TRACKS_H

#include "base/map.h"
#include "model/self_time.h"
#include "writer/live/intake/inbox.h"

/* Of each kind, among those that are found by their description. */
#define GS_MAX_TRACKS 4096

struct gs_open_async {
    uint64_t id;
    bool is_recorded;
    bool is_frame;
};

struct gs_open_asyncs {
    struct gs_mutex lock;
    uint64_t recording; /* the handle of the one that they belong to */
    GS_ARRAY(struct gs_open_async) spans;
};

struct gs_live_track {
    struct gs_track track;
    struct gs_busy_time busy; /* of its ranked spans */
    struct gs_inbox inbox;
    struct gs_open_asyncs asyncs;
    struct gs_live_track *older;

    /* For writer/live/thread_tracks.c, under the lock of the tracks. */
    uint64_t claim_count;       /* the threads that have had its id */
    struct gs_track_pool *pool; /* NULL unless threads borrow it */
    struct gs_live_track *next_in_pool;
    uint64_t returned_as;
};

struct gs_tracks {
    struct gs_mutex lock;
    struct gs_map by_description;
    uint32_t described_counts[GS_TRACK_KIND_COUNT];
    struct gs_live_track *newest; /* the rest follow, so that none looks leaked */
    uint32_t count;

    /* For writer/live/thread_tracks.c. */
    struct gs_map by_tid;
    struct gs_map pools;
    uint32_t own_counts[GS_TRACK_KIND_COUNT];
    uint32_t shared_count;
    uint64_t return_count;

    /* The process's own track, and for each other kind the one that is shared when no more fit. */
    struct gs_live_track fixed[GS_TRACK_KIND_COUNT];
};

bool gs_tracks_init(struct gs_tracks *tracks, const struct gs_process *process);
/* Only for one that has no tracks yet. */
void gs_tracks_finish(struct gs_tracks *tracks);
const struct gs_track *gs_tracks_find(struct gs_tracks *tracks, const struct gs_track *description);
/* A new one, which no description finds. The lock must be held. NULL if memory ran out. */
struct gs_live_track *gs_tracks_add(struct gs_tracks *tracks, const struct gs_track *description);

static inline const struct gs_track *gs_overflow_track(const struct gs_tracks *tracks,
                                                       enum gs_track_kind kind)
{
    return &tracks->fixed[kind].track;
}

static inline bool gs_track_is_overflow(const struct gs_track *track)
{
    return track->index < GS_TRACK_KIND_COUNT && track->kind != GS_TRACK_PROCESS;
}

static inline const struct gs_track *gs_process_track(const struct gs_tracks *tracks)
{
    return &tracks->fixed[GS_TRACK_PROCESS].track;
}

static inline struct gs_live_track *gs_live_track(const struct gs_track *track)
{
    return (struct gs_live_track *)track;
}

#endif
