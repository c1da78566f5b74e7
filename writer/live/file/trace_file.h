/* The bytes of a live trace on the disk: events, then a tail that the next write replaces. Whatever
 * fails, the file is left readable. For one thread, which any call but disown may hold up. */
#ifndef GPUSPAN_WRITER_LIVE_FILE_TRACE_FILE_H
#define GPUSPAN_WRITER_LIVE_FILE_TRACE_FILE_H

#include <stdatomic.h>

#include "base/bytes.h"
#include "model/options.h"

struct gs_batch {
    struct gs_bytes bytes;
    /* Where each event in `bytes` ends: the places to cut if the disk fills up. */
    GS_ARRAY(uint32_t) event_ends;
    /* What ends the file after `bytes`, until the next batch replaces it. */
    struct gs_bytes tail;
};

void gs_batch_finish(struct gs_batch *batch);

/* A place between two events. */
struct gs_file_mark {
    int64_t offset;
    uint64_t events_before;
};

struct gs_trace_file {
    char path[GS_PATH_SIZE];
    struct gs_file handle;
    int creation_error;
    bool is_gone;

    struct gs_file_mark end; /* of the events */
    int64_t tail_size;
    /* The disk has taken a tail's worth of bytes past the first, and soon will past the second. */
    struct gs_file_mark retreat;
    struct gs_file_mark next_retreat;

    /* For any thread. */
    atomic_bool has_failed; /* only tails are written from then on */
    _Atomic uint64_t lost_events;
};

/* False, with creation_error set, if it can't. A write would say so. */
bool gs_trace_file_create(struct gs_trace_file *file, const char *path);
/* The first batch is the header. Says the first failure. */
void gs_trace_file_write(struct gs_trace_file *file, const struct gs_batch *batch);
/* Leaves it all zeros. */
void gs_trace_file_close(struct gs_trace_file *file);
/* For a forked child: gives up the descriptor, touching nothing else. */
void gs_trace_file_disown(struct gs_trace_file *file);

#endif
