/* Events to the bytes of a file, in any of the formats. Not thread-safe, and it blocks on the disk.
 */
#ifndef GPUSPAN_CLI_CONVERT_OUTPUT_SINK_H
#define GPUSPAN_CLI_CONVERT_OUTPUT_SINK_H

#include "cli/common/output_file.h"

struct gs_output_sink;

/* It writes to `stream`, which stays open, or only measures if that is NULL. A failure gives NULL
 * and sets errno. Free it with gs_output_sink_destroy. */
struct gs_output_sink *gs_output_sink_create(const struct gs_output_format *format, FILE *stream);
void gs_output_sink_destroy(struct gs_output_sink *sink);

/* Returns why the event was left out, if it was. The first one that would take the size past
 * `limit` is, and after it only records may follow. */
enum gs_loss gs_output_sink_take(struct gs_output_sink *sink, const struct gs_event *event,
                                 uint64_t limit);
void gs_output_sink_finish(struct gs_output_sink *sink);

/* Returns the bytes so far, before compression, or for u_trace the number of spans. */
uint64_t gs_output_sink_size(const struct gs_output_sink *sink);
/* Returns the errno of the first failure, or 0. */
int gs_output_sink_error(const struct gs_output_sink *sink);

#endif
