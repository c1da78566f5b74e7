/* A stream encodes events into batches, enforces --max-size, and keeps the file's counts and end
 * record current. Its output writes each batch, and then a tail that the next batch replaces.
 * Whatever fails, the file is left readable.
 * Under a launcher, each batch is first committed to the journal, where it outlives the process.
 *
 * A stream is not thread-safe. The output has a thread that creates and writes the file, so that no
 * call blocks on the disk for longer than GS_OUTPUT_STALL_NS. That thread may outlive the file, so
 * a stream must never be freed. */
#ifndef GPUSPAN_WRITER_OUTPUT_STREAM_H
#define GPUSPAN_WRITER_OUTPUT_STREAM_H

#include "base/os/file.h"
#include "base/os/thread.h"
#include "model/format/encoder.h"
#include "model/launcher.h"
#include "model/options.h"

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

/* A place between two events. */
struct gs_file_mark {
    int64_t offset;
    uint64_t events_before;
};

struct gs_trace_file {
    char path[GS_PATH_SIZE];
    struct gs_file handle;
    struct gs_launcher_link launcher;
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
    char path[GS_PATH_SIZE];  /* as requested, until the file exists under its real name */

    /* It belongs to the writing thread while anything is queued. */
    struct gs_trace_file file;
};

/* Waits until all that was queued is in the file, and returns false if the output has stalled.
 * Any thread may call it. */
bool gs_output_wait(struct gs_output *output);

struct gs_stream {
    struct gs_output output;
    struct gs_encoder *encoder;
    struct gs_output_batch staged;
    const struct gs_track *process_track;
    uint64_t room_bytes; /* left before --max-size */
    bool is_full;

    uint64_t losses[GS_LOSS_COUNT];
    uint64_t losses_in_events; /* the sum of the counts that were last written as an event */
    uint64_t losses_in_tail;
    const char *tail_name; /* the record that the file was last told to end with, or NULL */

    struct gs_journal *journal; /* NULL without a launcher */
    uint64_t staged_offset;     /* where `staged` belongs in the file */
    uint64_t events_before_staged;
    size_t committed_bytes; /* of `staged` */
    uint64_t failed_events; /* the part of `losses` that the file gave back */
    /* The stream's user keeps these current, and each commit copies them. */
    uint64_t timed_calls;
    uint64_t commit_flags;
    /* A flight recorder sets these, to add its state to each commit. */
    void (*prepare_history)(void *history, void *state);
    void *history;
};

/* Creates the file with `header` as its first record. It returns false, with errno set, if not.
 * With `launcher_options`, it asks any launcher for the file, and for a journal that suits them. */
bool gs_stream_init(struct gs_stream *stream, const char *path, uint64_t max_size,
                    const struct gs_event *header, const struct gs_options *launcher_options);
/* Frees its buffers so that it can take another file. It returns false if it is still writing. */
bool gs_stream_close(struct gs_stream *stream);

void gs_stream_write(struct gs_stream *stream, const struct gs_event *event);

/* Puts all that was written so far into the journal, if there is one. It makes no system call. */
void gs_stream_commit(struct gs_stream *stream);

/* What the file ends with, until more is written. */
enum gs_ending {
    GS_ENDING_NONE,
    GS_ENDING_END, /* the trace is complete */
};

/* Queues what is staged, with the counts. */
void gs_stream_publish(struct gs_stream *stream, enum gs_ending ending);

/* Returns a record with the present time, which borrows all that it is given. */
static inline struct gs_event gs_record_event(const struct gs_track *process_track,
                                              const char *name, const struct gs_arg *args,
                                              size_t arg_count)
{
    return (struct gs_event){
        .kind = GS_EVENT_RECORD,
        .track = process_track,
        .name = name,
        .start_ns = gs_now_ns(),
        .args = args,
        .arg_count = arg_count,
    };
}

#endif
