/* A trace's file: batches of encoded events, then a tail that the next batch replaces. Whatever
 * fails, the file is left readable.
 *
 * A thread of its own creates and writes the file, so that no caller blocks on the disk for longer
 * than GS_OUTPUT_STALL_NS. That thread may outlive the file, so an output must never be freed. */
#ifndef GPUSPAN_WRITER_OUTPUT_OUTPUT_H
#define GPUSPAN_WRITER_OUTPUT_OUTPUT_H

#include "base/bytes.h"
#include "base/os/file.h"
#include "base/os/thread.h"

/* An output that stays behind for this long has stalled, and is not waited for until it is quick
 * again. */
#define GS_OUTPUT_STALL_NS (2 * GS_NS_PER_S)
#define GS_OUTPUT_QUEUE_LENGTH 4

struct gs_output_batch {
    struct gs_bytes bytes;
    /* Each event in `bytes` ends at one of these, where the file may be cut if the disk fills. */
    GS_ARRAY(uint32_t) event_ends;
    /* This ends the file after `bytes`, until the next batch replaces it. */
    struct gs_bytes tail;
};

void gs_output_batch_finish(struct gs_output_batch *batch);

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
    /* If the disk fills, the file is cut at `rollback`, past which a tail is known to fit. */
    struct gs_file_mark rollback;
    struct gs_file_mark next_rollback; /* it takes over once that holds for it too */

    /* Any thread may use these. */
    atomic_bool has_failed; /* only tails are written from then on */
    _Atomic uint64_t lost_events;
};

struct gs_output {
    bool is_set_up;
    struct gs_mutex lock;
    struct gs_condition queued;
    struct gs_condition progressed;
    struct gs_output_batch queue[GS_OUTPUT_QUEUE_LENGTH];
    uint64_t queued_count;
    uint64_t written_count;
    bool has_thread;
    bool is_stalled;
    uint64_t behind_since_ns; /* when it was last idle or quick */
    bool is_thread_idle;
    struct gs_affinity affinity;
    uint64_t crowded_until_ns;
    char path[GS_PATH_SIZE]; /* as requested, until the file exists under its real name */

    /* It belongs to the writing thread while anything is queued. */
    struct gs_trace_file file;
};

/* Creates the file and queues `header`, on an output that is zeroed or closed. It returns false,
 * with errno set, on failure. If creation stalls it returns true, and logs any failure later. */
bool gs_output_init(struct gs_output *output, const char *path, struct gs_output_batch *header);
/* Returns false, and leaves it open, if it is still writing. */
bool gs_output_close(struct gs_output *output);

/* Any thread may call these two. */

/* Waits for room, queues `batch`, and leaves an empty one in its place. It returns false and leaves
 * `batch` alone if the output has stalled. Set `is_awaited` if gs_output_wait comes next. */
bool gs_output_put(struct gs_output *output, struct gs_output_batch *batch, bool is_awaited);
/* Waits until all that was queued is in the file. It returns false if the output has stalled. */
bool gs_output_wait(struct gs_output *output);

#endif
