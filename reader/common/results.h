/* What a reader gives its caller: events, progress and a status. */
#ifndef GPUSPAN_READER_COMMON_RESULTS_H
#define GPUSPAN_READER_COMMON_RESULTS_H

#include "model/event.h"

/* These go from best to worst. Events before a cut or a failure have been passed on. */
enum gs_read_status {
    GS_READ_COMPLETE,
    GS_READ_UNFINISHED, /* it ends between events, but a process or its end record is missing */
    GS_READ_CUT,        /* it ends inside an event */
    GS_READ_EMPTY,      /* it ends before its first event; gs_reader_error says so */
    GS_READ_STOPPED,    /* by the callback */
    GS_READ_FAILED,     /* gs_reader_error has the cause and place */
};

static inline bool gs_read_succeeded(enum gs_read_status status)
{
    return status <= GS_READ_CUT;
}

/* Gets every event in file order, records and renamings included, and returns false to stop.
 *
 * The event's track and process last as long as the reader. No two files share one, and track
 * indices are dense over all files, so events can go straight to one gs_encoder. All else is
 * borrowed for the call. `name` is NULL only on an end or a counter, and `work` is GS_NO_WORK
 * where there is none. */
typedef bool gs_event_callback(void *context, const struct gs_event *event);

/* Is told after each block how many bytes of the input at `path` have been read, as they are
 * stored: compressed, and over all parts of a folder. `total` is 0 for a pipe. */
typedef void gs_progress_callback(const char *path, uint64_t done, uint64_t total);

#endif
