/* Events from the program's own threads, which must not wait for the encoder or the file, for
 * tracks that several threads may use. */
#ifndef GPUSPAN_WRITER_LIVE_INTAKE_INBOX_H
#define GPUSPAN_WRITER_LIVE_INTAKE_INBOX_H

#include <stdatomic.h>

#include "base/bytes.h"
#include "base/os/thread.h"
#include "model/event.h"
#include "model/losses.h"

/* For all of a trace's inboxes together. */
#define GS_INBOXES_MAX_BYTES (48 << 20)

/* Each track has its own. */
struct gs_inbox {
    struct gs_mutex lock;
    struct gs_bytes posted;
    struct gs_bytes draining;
    unsigned idle_drains;
    bool is_listed;
    struct gs_inbox *next;
};

/* All zeros is none. */
struct gs_inboxes {
    _Atomic(struct gs_inbox *) first; /* of those that have ever had a post */
    atomic_size_t total_bytes;
};

void gs_inbox_init(struct gs_inbox *inbox);

/* Copies the event and all that it points to but its track. *is_filling_up is set by the one post
 * after which the inboxes should be drained early. An async end may go past the limit: without it,
 * the next end with that id would close its span. */
enum gs_loss gs_inbox_post(struct gs_inboxes *all, struct gs_inbox *inbox,
                           const struct gs_event *event, bool *is_filling_up);

/* Hands over each inbox's events in the order of their posting. One thread at a time. */
void gs_inboxes_drain(struct gs_inboxes *all, void (*take)(void *context, struct gs_event *event),
                      void *context);

#endif
