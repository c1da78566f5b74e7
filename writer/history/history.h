/* The flight recorder. It stands between a trace and its stream, holds the latest frames in memory,
 * and discards older ones, until something causes it to write what it holds.
 * Under a launcher it holds them in shared memory, so that they outlive the process.
 * It is not thread-safe, and any call may block as the stream does. */
#ifndef GPUSPAN_WRITER_HISTORY_HISTORY_H
#define GPUSPAN_WRITER_HISTORY_HISTORY_H

#include "model/history/extent.h"
#include "model/options.h"
#include "writer/output/stream.h"

struct gs_history;

/* Both must outlive it, and the stream must have its header. It returns NULL without memory. */
struct gs_history *gs_history_create(const struct gs_options *options, struct gs_stream *stream);
void gs_history_destroy(struct gs_history *history);

/* Call it in place of gs_stream_write, for records too. */
void gs_history_take(struct gs_history *history, const struct gs_event *event);
/* Takes the span of a frame that --every skips. It is not stored, but it may be a hitch. */
void gs_history_take_skipped_frame(struct gs_history *history, const struct gs_event *span);
/* Returns whether the --trigger file has appeared, or has been touched, since the last call. */
bool gs_history_check_trigger(struct gs_history *history);
/* Does a slice of any write that is under way. Call it before each gs_stream_publish. */
void gs_history_poll(struct gs_history *history);
/* Adds what it holds to the stream, and goes on. The rest of those frames follows as it arrives. */
void gs_history_write(struct gs_history *history, enum gs_history_cause cause);
/* Leaves that work to the polls that follow, between which others can use the stream. */
void gs_history_start_write(struct gs_history *history, enum gs_history_cause cause);
bool gs_history_is_writing(const struct gs_history *history);

/* From now on it keeps this many frames, from 1 to GS_MAX_KEPT_FRAMES. */
void gs_history_keep(struct gs_history *history, uint32_t frames);
void gs_history_clear(struct gs_history *history);

#endif
