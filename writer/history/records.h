/* What a flight recorder says of itself in the trace. docs/trace-format.md lists the arguments. */
#ifndef GPUSPAN_WRITER_HISTORY_RECORDS_H
#define GPUSPAN_WRITER_HISTORY_RECORDS_H

#include "writer/history/history.h"
#include "writer/history/horizon.h"

/* Where gpuspan.history has `let_go`, which is known only once the write is done. */
#define GS_LET_GO_ARG 0
#define GS_HISTORY_RECORD_ARGS 9

struct gs_history_record {
    struct gs_event event;
    struct gs_arg args[GS_HISTORY_RECORD_ARGS];
};

void gs_record_recorder(struct gs_stream *stream, const struct gs_horizon *horizon,
                        uint64_t hitch_ns);
void gs_record_unwatched_hitches(struct gs_stream *stream);
void gs_record_skipped_hitch(struct gs_stream *stream, uint64_t frame);
/* A gpuspan.notice, and true, if the user gets something other than was asked for. */
bool gs_record_shortfall(struct gs_stream *stream, const struct gs_horizon *horizon,
                         enum gs_history_cause cause, bool is_shortened);
/* `slow_frame` is NULL but for a hitch. */
void gs_history_record_init(struct gs_history_record *record, const struct gs_stream *stream,
                            const struct gs_horizon *horizon, enum gs_history_cause cause,
                            bool is_shortened, const struct gs_moment *slow_frame);

#endif
