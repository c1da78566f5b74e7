/* A replayed RenderDoc capture as a trace: one frame, with its actions end to end. */
#ifndef GPUSPAN_CLI_CONVERT_CAPTURE_H
#define GPUSPAN_CLI_CONVERT_CAPTURE_H

#include "cli/renderdoc/replay.h"
#include "reader/reader.h"

/* Passes on its events as a reader does, but their tracks last only for this call. Any thread may
 * call it, and it does not block. */
enum gs_read_status gs_read_replay(const struct gs_replay *replay, const char *path,
                                   gs_event_callback *callback, void *context);

#endif
