/* A queue of event copies for a track that several threads may use. Any thread may push, under a
 * lock that is only ever held briefly, and one thread at a time may drain. It is never freed. */
#ifndef GPUSPAN_WRITER_INTAKE_INBOX_H
#define GPUSPAN_WRITER_INTAKE_INBOX_H

#include "base/bytes.h"
#include "base/os/thread.h"
#include "model/event.h"
#include "model/losses.h"

/* This is the limit for all of a trace's inboxes together. */
#define GS_INBOXES_MAX_BYTES (48 << 20)

/* Start with a zeroed one, and initialise its lock. */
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

/* Passes each inbox's events to `take`, in the order in which they were pushed. */
void gs_inboxes_drain(struct gs_inboxes *all, void (*take)(void *context, struct gs_event *event),
                      void *context);

#endif
