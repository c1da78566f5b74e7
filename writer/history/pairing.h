/* An end goes where its begin went: into the file, or nowhere. */
#ifndef GPUSPAN_WRITER_HISTORY_PAIRING_H
#define GPUSPAN_WRITER_HISTORY_PAIRING_H

#include "model/format/lanes.h"

/* One track's. All zeros is one with nothing open. */
struct gs_pairing {
    uint64_t depth;
    bool is_written[GS_MAX_NESTING];
    GS_ARRAY(uint64_t) written_async_ids;
};

enum gs_fate {
    GS_FATE_LET_GO,
    GS_FATE_WRITTEN,
    GS_FATE_INVALID, /* wanted, but its end could not be told from others */
};

/* A begin, step or end. */
static inline bool gs_event_is_paired(const struct gs_event *event)
{
    return event->kind >= GS_EVENT_BEGIN && event->kind <= GS_EVENT_ASYNC_END;
}

static inline bool gs_event_follows_begin(const struct gs_event *event)
{
    return gs_event_is_paired(event) && event->kind != GS_EVENT_BEGIN &&
           event->kind != GS_EVENT_ASYNC_BEGIN;
}

/* Takes each paired event of the track once, in order. `is_wanted` is by its own frame or time. */
enum gs_fate gs_pairing_decide(struct gs_pairing *pairing, const struct gs_event *event,
                               bool is_wanted);
void gs_pairing_finish(struct gs_pairing *pairing);

#endif
