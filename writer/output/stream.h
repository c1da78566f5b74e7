/* Encodes events into batches for the output, enforces --max-size, and keeps the file's counts and
 * end record current. It is not thread-safe, and any call may block as gs_output_put does. */
#ifndef GPUSPAN_WRITER_OUTPUT_STREAM_H
#define GPUSPAN_WRITER_OUTPUT_STREAM_H

#include "model/format/encoder.h"
#include "writer/output/output.h"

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
};

/* Creates the file with `header` as its first record. It returns false, with errno set, if not. */
bool gs_stream_init(struct gs_stream *stream, const char *path, uint64_t max_size,
                    const struct gs_event *header);
/* Frees its buffers so that it can take another file. It returns false if it is still writing. */
bool gs_stream_close(struct gs_stream *stream);

void gs_stream_write(struct gs_stream *stream, const struct gs_event *event);

/* What the file ends with, until more is written. */
enum gs_ending {
    GS_ENDING_NONE,
    GS_ENDING_COUNTS,
    GS_ENDING_END, /* the trace is complete */
};

/* Queues what is staged for the output, with the counts. `is_awaited` is as for gs_output_put. */
void gs_stream_publish(struct gs_stream *stream, enum gs_ending ending, bool is_awaited);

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
