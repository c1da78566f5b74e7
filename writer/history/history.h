/* The flight recorder: stands between a trace and its stream, and holds back all but the latest
 * frames until there is a cause to write them. The caller keeps all calls apart. */
#ifndef GPUSPAN_WRITER_HISTORY_HISTORY_H
#define GPUSPAN_WRITER_HISTORY_HISTORY_H

#include "writer/live/file/stream.h"

#define GS_HISTORY_MAX_BYTES (128 << 20)
/* While it counts frames and the program has had none. */
#define GS_HISTORY_FRAMELESS_BYTES (32 << 20)

enum gs_history_cause {
    GS_HISTORY_END, /* the program exits, or stops the trace: nothing is held back from then on */
    GS_HISTORY_DEVICE_LOSS,
    GS_HISTORY_CALL,
    GS_HISTORY_TRIGGER,
    GS_HISTORY_HITCH,
};

struct gs_history;

/* Both outlive it, and the stream has its header. NULL if memory ran out. */
struct gs_history *gs_history_create(const struct gs_options *options, struct gs_stream *stream);
void gs_history_destroy(struct gs_history *history);

/* In place of gs_stream_write, for every event, records too. */
void gs_history_take(struct gs_history *history, const struct gs_event *event);
/* The span of a frame that --every skips. It is not kept, but it may be a hitch. */
void gs_history_take_skipped_frame(struct gs_history *history, const struct gs_event *span);
/* True if the --trigger file has appeared, or has been touched, since the last look. */
bool gs_history_look_for_trigger(struct gs_history *history);
/* Before each gs_stream_publish: does a slice of any write under way. */
void gs_history_poll(struct gs_history *history);
/* Adds what it holds to the stream, and goes on. The rest of those frames follows as it arrives. */
void gs_history_write(struct gs_history *history, enum gs_history_cause cause);
/* The same, but left to the polls that follow, between which others can have the stream. */
void gs_history_start_write(struct gs_history *history, enum gs_history_cause cause);
bool gs_history_is_writing(const struct gs_history *history);

/* From now on it keeps this many frames, from 1 to GS_MAX_KEPT_FRAMES. */
void gs_history_keep(struct gs_history *history, uint32_t frames);
void gs_history_clear(struct gs_history *history);

#endif
