/* Replays a RenderDoc capture in a child process, and gives its actions as our layer has them.
 * Only the main thread may call these functions, and they block. */
#ifndef GPUSPAN_CLI_RENDERDOC_REPLAY_H
#define GPUSPAN_CLI_RENDERDOC_REPLAY_H

#include "analysis/capture/join.h"

#define GS_DEFAULT_REPLAYS 5

struct gs_replay {
    GS_ARRAY(struct gs_captured_action) actions; /* in submission order */
    uint64_t frame; /* how many presents came before the capture; GS_NONE if it doesn't say */
    unsigned replays;
    const char *renderdoc_version;
};

/* Returns false, and prints why, if there is no Python with RenderDoc's module. */
bool gs_replay_check(void);

/* Replays it that often. The child dies with this process, and Ctrl-C ends both. A failure is
 * printed. Free the actions with GS_ARRAY_FINISH in either case. Their shaders and texts are
 * interned, and the texts are valid UTF-8. */
bool gs_replay_capture(const char *path, unsigned replays, struct gs_replay *replay);

/* Returns whether it is a regular file that starts as RenderDoc's captures do. */
bool gs_is_renderdoc_capture(const char *path);

#endif
