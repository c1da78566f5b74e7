/* The tracks of threads, and of each thread's NVTX domains. A program may start threads without
 * end, so only the first get tracks of their own. A later one borrows a track for as long as it
 * lives, as does one with the id of an earlier thread, which viewers would take it for. */
#ifndef GPUSPAN_WRITER_LIVE_THREAD_TRACKS_H
#define GPUSPAN_WRITER_LIVE_THREAD_TRACKS_H

#include "writer/live/tracks.h"

/* For threads, and as many again for their domains. */
#define GS_MAX_OWN_TRACKS 8192
/* Past so many tracks to borrow, new ones no longer have the name of their threads. */
#define GS_MAX_NAMED_SHARED_TRACKS 1024

/* All that one thread has in one trace. All zeros is nothing. */
struct gs_thread_tracks {
    const struct gs_track *track;
    uint64_t returns_before; /* the trace's count of returned tracks when it got that one */
    GS_ARRAY(struct gs_domain_track {
        const char *domain;
        const struct gs_track *track;
    })
    domains;
};

/* These are for the calling thread. Each gives an overflow track only if memory ran out. */

/* `name` is what the program calls the thread, or NULL. `has_ended` is for a thread that has given
 * its tracks back already, and is still running its destructors. */
const struct gs_track *gs_thread_tracks_claim(struct gs_thread_tracks *own,
                                              struct gs_tracks *tracks, const char *name,
                                              bool has_ended);
/* After the thread's own track is claimed. `domain` must last. */
const struct gs_track *gs_thread_tracks_domain(struct gs_thread_tracks *own,
                                               struct gs_tracks *tracks, const char *domain);
/* Once the thread has written its last event for them. */
void gs_thread_tracks_return(struct gs_thread_tracks *own, struct gs_tracks *tracks);

/* For naming any thread. NULL if the thread of that id can have no track of its own. */
const struct gs_track *gs_tracks_find_thread(struct gs_tracks *tracks, uint32_t tid,
                                             const char *name);

static inline bool gs_track_is_shared(const struct gs_track *track)
{
    return gs_live_track(track)->pool != NULL;
}

#endif
