/* Events to a u_trace file that gpu-trace-perf accepts. Its frames must be whole and in order,
 * and a trace's are not, so events wait in a temporary file and the sink gets nothing until the
 * finish. Memory grows with the number of frames, not of events.
 * Not thread-safe. These block on the disk, and whatever returns false or NULL has set errno. */
#ifndef GPUSPAN_CLI_UTRACE_EXPORT_H
#define GPUSPAN_CLI_UTRACE_EXPORT_H

#include "cli/common/output_file.h"

/* Takes the file's next bytes. It returns false, with errno set, if it can't. */
typedef bool gs_utrace_sink(void *context, const void *bytes, size_t size);

struct gs_utrace_export;

/* Free it with gs_utrace_export_destroy. */
struct gs_utrace_export *gs_utrace_export_create(enum gs_utrace_format format, gs_utrace_sink *sink,
                                                 void *context);
void gs_utrace_export_destroy(struct gs_utrace_export *export);

/* Takes any event of a reader, and ignores those that gs_utrace_event_name() has no name for.
 * Tracks must have dense indices, and processes ids of their own. */
bool gs_utrace_export_add(struct gs_utrace_export *export, const struct gs_event *event);

/* Returns how many spans it has taken. With none the file is valid, and has no frames. */
uint64_t gs_utrace_export_count(const struct gs_utrace_export *export);

/* Writes the whole file. Call it once. */
bool gs_utrace_export_finish(struct gs_utrace_export *export);

#endif
