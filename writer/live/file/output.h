/* The trace's file. A thread of its own creates and writes it, so that nobody else can hang in it.
 */
#ifndef GPUSPAN_WRITER_LIVE_FILE_OUTPUT_H
#define GPUSPAN_WRITER_LIVE_FILE_OUTPUT_H

#include "base/os/thread.h"
#include "writer/live/file/trace_file.h"

/* An output that stays behind for this long has stalled, and is not waited for until it is quick
 * again. */
#define GS_OUTPUT_STALL_NS (2 * GS_NS_PER_S)
#define GS_OUTPUT_QUEUE_LENGTH 4

struct gs_output {
    bool is_set_up;
    struct gs_mutex lock;
    struct gs_condition queued;
    struct gs_condition progressed;
    struct gs_batch queue[GS_OUTPUT_QUEUE_LENGTH];
    uint64_t queued_count;
    uint64_t written_count;
    bool has_thread;
    bool is_stalled;
    uint64_t behind_since_ns; /* when it was last idle or quick */
    bool is_thread_idle;
    struct gs_affinity place;
    uint64_t crowded_until_ns;
    char path[GS_PATH_SIZE]; /* as it was asked for, and once the file is made, its own */

    /* The writing thread's, while anything is queued. */
    struct gs_trace_file file;
};

/* Creates the file with `header`, which it takes as gs_output_put does, on an output that is all
 * zeros or closed. False, with errno set, if it can't. If that stalls it returns true, and a
 * failure is said when it comes. */
bool gs_output_init(struct gs_output *output, const char *path, struct gs_batch *header);
/* False if it is still writing, and stays open. Its memory must last, for its thread's sake. */
bool gs_output_close(struct gs_output *output);

/* Queues `batch`, and leaves an empty one in its place. Waits for room; false if there is none
 * because the output has stalled, and `batch` is as it was. `is_awaited` says that the caller
 * calls gs_output_wait next. */
bool gs_output_put(struct gs_output *output, struct gs_batch *batch, bool is_awaited);
/* Waits until all that was queued is in the file. False if the output has stalled. */
bool gs_output_wait(struct gs_output *output);

#endif
