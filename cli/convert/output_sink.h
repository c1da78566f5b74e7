/* Events to the bytes of a file, in any of the formats. */
#ifndef GPUSPAN_CLI_CONVERT_OUTPUT_SINK_H
#define GPUSPAN_CLI_CONVERT_OUTPUT_SINK_H

#include "cli/common/output_format.h"

struct gs_sink;

/* Writes to `descriptor`, which stays open, or only measures if that is -1. NULL with errno. */
struct gs_sink *gs_sink_create(const struct gs_output_format *format, int descriptor);
void gs_sink_destroy(struct gs_sink *sink);

/* Returns why the event was left out, if it was. The first one that would take the size past
 * `limit` is, and after it only records may follow. */
enum gs_loss gs_sink_take(struct gs_sink *sink, const struct gs_event *event, uint64_t limit);
void gs_sink_finish(struct gs_sink *sink);

/* So far, before compression. Under is_utrace, the number of spans. */
uint64_t gs_sink_size(const struct gs_sink *sink);
/* The errno of the first failure, or 0. */
int gs_sink_error(const struct gs_sink *sink);

#endif
