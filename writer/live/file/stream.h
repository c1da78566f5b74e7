/* Events on their way into the file: encodes them, holds to --max-size, and keeps the file's counts
 * and end record current. The caller keeps calls apart, except for gs_stream_count_loss. */
#ifndef GPUSPAN_WRITER_LIVE_FILE_STREAM_H
#define GPUSPAN_WRITER_LIVE_FILE_STREAM_H

#include "model/format/encoder.h"
#include "writer/live/file/output.h"

struct gs_stream {
    struct gs_output output;
    struct gs_encoder *encoder;
    struct gs_batch staged;
    const struct gs_track *process_track;
    uint64_t room_bytes; /* left before --max-size */
    bool is_full;

    _Atomic uint64_t losses[GS_LOSS_COUNT];
    uint64_t losses_in_events; /* the sum of the counts that were last written as an event */
    uint64_t losses_in_tail;
    const char *tail_name; /* the record that the file was last told to end with, or NULL */
};

/* Creates the file and sends `header`, a record, to it. False if it can't, which has been said. */
bool gs_stream_init(struct gs_stream *stream, const char *path, uint64_t max_size,
                    const struct gs_event *header);
/* False if the output is still writing, and stays open. Else it can be used for another file. */
bool gs_stream_close(struct gs_stream *stream);

void gs_stream_write(struct gs_stream *stream, const struct gs_event *event);

/* What the file ends with, until more is written. */
enum gs_ending {
    GS_ENDING_NONE,
    GS_ENDING_COUNTS,
    GS_ENDING_END, /* the trace is complete */
};

/* Sends on what is staged, with the counts. `is_awaited` is as for gs_output_put. */
void gs_stream_publish(struct gs_stream *stream, enum gs_ending ending, bool is_awaited);

static inline void gs_stream_count_loss(struct gs_stream *stream, enum gs_loss loss, uint64_t count)
{
    atomic_fetch_add_explicit(&stream->losses[loss], count, memory_order_relaxed);
}

#endif
