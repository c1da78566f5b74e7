#include "writer/output/stream.h"

#include "base/log.h"

#define BATCH_BYTES (192 << 10)

bool gs_stream_init(struct gs_stream *stream, const char *path, uint64_t max_size,
                    const struct gs_event *header)
{
    stream->encoder = gs_encoder_create(gs_format_for_path(path));
    bool is_encoded = stream->encoder && gs_encoder_write(stream->encoder, header,
                                                          &stream->staged.bytes) == GS_LOSS_NONE;
    if (!is_encoded)
        errno = ENOMEM;
    uint64_t taken = stream->staged.bytes.count + GS_ENCODER_TAIL_BYTES;
    if (!is_encoded || !gs_output_init(&stream->output, path, &stream->staged)) {
        gs_encoder_destroy(stream->encoder);
        gs_bytes_finish(&stream->staged.bytes);
        return false;
    }
    stream->room_bytes = max_size > taken ? max_size - taken : 0;
    stream->process_track = header->track;
    return true;
}

bool gs_stream_close(struct gs_stream *stream)
{
    if (!gs_output_close(&stream->output))
        return false;
    gs_encoder_destroy(stream->encoder);
    gs_output_batch_finish(&stream->staged);
    /* The output's thread may still be using its lock. */
    memset((char *)stream + sizeof stream->output, 0, sizeof *stream - sizeof stream->output);
    return true;
}

static bool has_stopped(const struct gs_stream *stream)
{
    return stream->is_full ||
           atomic_load_explicit(&stream->output.file.has_failed, memory_order_relaxed);
}

__attribute__((noinline)) static bool send_staged(struct gs_stream *stream, const char *tail_name,
                                                  bool is_awaited)
{
    if (!gs_output_put(&stream->output, &stream->staged, is_awaited)) {
        stream->staged.tail.count = 0;
        return false;
    }
    stream->tail_name = tail_name;
    return true;
}

static inline enum gs_loss encode(struct gs_stream *stream, const struct gs_event *event)
{
    struct gs_bytes *bytes = &stream->staged.bytes;
    size_t start = bytes->count;
    enum gs_loss loss = gs_encoder_write(stream->encoder, event, bytes);
    if (bytes->count - start > stream->room_bytes) {
        gs_bytes_rewind(bytes, start);
        stream->is_full = true;
        gs_warn("the trace has reached --max-size; what follows is counted and left out");
        return GS_LOSS_MAX_SIZE;
    }
    stream->room_bytes -= bytes->count - start;
    return loss;
}

static inline enum gs_loss make_room(struct gs_stream *stream)
{
    if (has_stopped(stream))
        return stream->is_full ? GS_LOSS_MAX_SIZE : GS_LOSS_WRITE_FAILED;
    if (stream->staged.bytes.count >= BATCH_BYTES && !send_staged(stream, NULL, false))
        return GS_LOSS_BACKLOG;
    return GS_ARRAY_RESERVE(&stream->staged.event_ends, 1) ? GS_LOSS_NONE : GS_LOSS_NO_MEMORY;
}

void gs_stream_write(struct gs_stream *stream, const struct gs_event *event)
{
    struct gs_output_batch *staged = &stream->staged;
    enum gs_loss loss = make_room(stream);
    if (loss)
        gs_encoder_skip(stream->encoder, event);
    else
        loss = encode(stream, event);

    if (loss)
        stream->losses[loss]++;
    else
        staged->event_ends.items[staged->event_ends.count++] = (uint32_t)staged->bytes.count;
}

void gs_stream_publish(struct gs_stream *stream, enum gs_ending ending, bool is_awaited)
{
    bool is_final = ending == GS_ENDING_END;
    uint64_t sum = 0;
    stream->losses[GS_LOSS_WRITE_FAILED] += atomic_exchange(&stream->output.file.lost_events, 0);
    for (size_t i = 0; i < GS_LOSS_COUNT; i++)
        sum += stream->losses[i];

    struct gs_arg args[GS_LOSS_MAX_ARGS];
    struct gs_event record = gs_record_event(stream->process_track, GS_RECORD_COUNTS, args,
                                             gs_loss_args(stream->losses, args));
    if (!is_final && sum != stream->losses_in_events && !make_room(stream) &&
        !encode(stream, &record))
        stream->losses_in_events = sum;

    /* Once no more events fit, the counts go on in the room that was kept for the end record. */
    bool has_counts = ending == GS_ENDING_COUNTS || has_stopped(stream);
    const char *tail_name = is_final ? GS_RECORD_END : has_counts ? record.name : NULL;
    bool is_tail_current =
        tail_name == stream->tail_name && (!tail_name || sum == stream->losses_in_tail);
    if (stream->staged.bytes.count == 0 && is_tail_current)
        return;

    struct gs_bytes *tail = &stream->staged.tail;
    record.name = tail_name;
    if (tail_name && gs_encoder_write(stream->encoder, &record, tail) == GS_LOSS_NONE && is_final)
        gs_encoder_close(stream->encoder, tail);
    if (tail->failed)
        gs_bytes_rewind(tail, 0);
    if (tail_name && tail->count == 0)
        GS_WARN_ONCE("out of memory; the trace may lack its counts and its end");
    if (send_staged(stream, tail->count ? tail_name : NULL, is_awaited))
        stream->losses_in_tail = sum;
}
