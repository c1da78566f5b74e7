/* A live trace's tracks and their inboxes, which are never freed. Any thread may call these
 * functions, and none holds a lock for long.
 *
 * Each thread has a track, and one more for each of its NVTX domains. A program may start threads
 * without end, so only the first get tracks of their own. A later thread borrows one for as long as
 * it lives. So does a thread with the id of an earlier one, which viewers would take it for. */
#ifndef GPUSPAN_WRITER_INTAKE_TRACKS_H
#define GPUSPAN_WRITER_INTAKE_TRACKS_H

#include "base/bytes.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "model/losses.h"
#include "model/self_time.h"

/* This many of each kind can be found by their description. */
#define GS_MAX_TRACKS 4096
/* This many threads get tracks of their own, and so do as many of their domains. */
#define GS_MAX_OWN_TRACKS 8192
/* Past so many tracks to borrow, new ones no longer have the name of their threads. */
#define GS_MAX_NAMED_SHARED_TRACKS 1024

/* This is the limit for all of a trace's inboxes together. */
#define GS_INBOXES_MAX_BYTES (48 << 20)

/* Each track has this queue of event copies, which any thread may push to. Start with a zeroed one,
 * and initialise its lock. */
struct gs_inbox {
    struct gs_mutex lock;
    struct gs_bytes filling;
    struct gs_bytes draining;
    unsigned idle_drains;
    bool is_listed;
    struct gs_inbox *next;
};

/* A zeroed one is empty. */
struct gs_inboxes {
    _Atomic(struct gs_inbox *) first; /* of those that have ever had an event */
    atomic_size_t total_bytes;
};

/* Copies the event and all that it points to but its track. *is_filling_up is set by the one call
 * after which the inboxes should be drained early. An async end may go past the limit: without it,
 * the next end with that id would close its span. */
enum gs_loss gs_inbox_push(struct gs_inboxes *all, struct gs_inbox *inbox,
                           const struct gs_event *event, bool *is_filling_up);

/* Passes each inbox's events to `take`, in the order in which they were pushed. Only one thread
 * at a time may drain. */
void gs_inboxes_drain(struct gs_inboxes *all, void (*take)(void *context, struct gs_event *event),
                      void *context);

struct gs_open_async {
    uint64_t id;
    bool is_recorded;
    bool is_frame;
};

struct gs_open_asyncs {
    struct gs_mutex lock;
    uint64_t recording; /* the handle of the recording that they belong to */
    GS_ARRAY(struct gs_open_async) spans;
};

struct gs_live_track {
    struct gs_track track;
    struct gs_busy_time busy; /* of its ranked spans */
    struct gs_inbox inbox;
    struct gs_open_asyncs asyncs;
    struct gs_live_track *older;

    /* These are for the tracks of threads, under the lock of the tracks. */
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

    /* These are for the tracks of threads. */
    struct gs_map by_tid;
    struct gs_map pools;
    uint32_t own_counts[GS_TRACK_KIND_COUNT];
    uint32_t shared_count;
    uint64_t return_count;

    /* The process's own track, and for each other kind the one that is shared when no more fit. */
    struct gs_live_track fixed[GS_TRACK_KIND_COUNT];
};

/* Returns false, with nothing to free, if memory ran out. */
bool gs_tracks_init(struct gs_tracks *tracks, const struct gs_process *process);
/* Equal descriptions give the same track, which is the overflow track if no more fit. */
const struct gs_track *gs_tracks_find(struct gs_tracks *tracks, const struct gs_track *description);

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

/* All that one thread has in one trace. It starts zeroed. */
struct gs_thread_tracks {
    const struct gs_track *track;
    uint64_t returns_before; /* the trace's count of returned tracks when it got that one */
    GS_ARRAY(struct gs_domain_track {
        const char *domain;
        const struct gs_track *track;
    })
    domains;
};

/* Gives the calling thread a track, which is the overflow track only if memory ran out. `name` is
 * what the program calls the thread, or NULL. `has_ended` is for a thread that has given its tracks
 * back already, and is still running its destructors. */
const struct gs_track *gs_thread_tracks_claim(struct gs_thread_tracks *own,
                                              struct gs_tracks *tracks, const char *name,
                                              bool has_ended);
/* Call it after the thread's own track is claimed. `domain` must be static. */
const struct gs_track *gs_thread_tracks_domain(struct gs_thread_tracks *own,
                                               struct gs_tracks *tracks, const char *domain);
/* Call it once the thread has written its last event for them. */
void gs_thread_tracks_return(struct gs_thread_tracks *own, struct gs_tracks *tracks);

/* Returns the track of any thread, to name it, or NULL if that thread can have none of its own. */
const struct gs_track *gs_tracks_find_thread(struct gs_tracks *tracks, uint32_t tid,
                                             const char *name);

static inline bool gs_track_is_shared(const struct gs_track *track)
{
    return gs_live_track(track)->pool != NULL;
}

#endif
