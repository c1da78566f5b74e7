/* Trace files to events. A file's content decides its format, and it may be gzipped.
 * A reader streams: its memory grows with the number of tracks, not of events. */
#ifndef GPUSPAN_READER_READER_H
#define GPUSPAN_READER_READER_H

#include "model/event.h"

/* From best to worst. Events that came before a cut or a failure have been passed on. */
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

struct gs_reader;

/* NULL if memory ran out. */
struct gs_reader *gs_reader_create(gs_event_callback *callback, void *context);
void gs_reader_destroy(struct gs_reader *reader);

/* Told after each block how many bytes of the input at `path` have been read, as they are stored:
 * compressed, and over all parts of a folder. `total` is 0 for a pipe. */
typedef void gs_progress_callback(const char *path, uint64_t done, uint64_t total);
void gs_reader_set_progress(struct gs_reader *reader, gs_progress_callback *callback);

/* Reads one more input: a file, or a folder of parts. A folder's parts are its *.pftrace, *.csv
 * and *.json files, gzipped or not, in name order, and its status is their worst; an empty part
 * beside others counts as cut. A reader can go on to other inputs after any status. */
enum gs_read_status gs_reader_read(struct gs_reader *reader, const char *path);

/* Why the last read was empty or failed: "a.json: line 7: ...". It quotes the path and may quote
 * the file, so it is not safe for a terminal as it is. */
const char *gs_reader_error(const struct gs_reader *reader);

/* Reads one input with a reader of its own, for a caller that needs no text for a failure. */
static inline enum gs_read_status gs_read_once(const char *path, gs_event_callback *callback,
                                               void *context)
{
    struct gs_reader *reader = gs_reader_create(callback, context);
    enum gs_read_status status = reader ? gs_reader_read(reader, path) : GS_READ_FAILED;
    gs_reader_destroy(reader);
    return status;
}

#endif
