/* Replays a RenderDoc capture in a child process, and gives its actions as our layer has them.
 * Only the main thread may call these functions, and they block. */
#ifndef GPUSPAN_CLI_RENDERDOC_REPLAY_H
#define GPUSPAN_CLI_RENDERDOC_REPLAY_H

#include "model/event.h"

#define GS_DEFAULT_REPLAYS 5

/* A draw, dispatch, copy or clear command. An indirect draw is one, whatever its sub-draws. */
struct gs_replayed_action {
    uint32_t event_id; /* RenderDoc's; that of the first sub-draw, if there are any */
    enum gs_category category;
    const char *command;            /* "vkCmdDraw" */
    const char *name;               /* the shader's, else the command */
    const struct gs_shader *shader; /* NULL for a copy, or if its code is unknown */
    const char *labels;             /* as in gs_work; NULL for none */
    uint64_t submit;         /* counts the capture's submit calls that have actions, from 0 */
    uint64_t ordinal;        /* among the actions of that call */
    uint32_t sub_draws;      /* how many were summed; 0 if RenderDoc lists none */
    uint64_t duration_ns;    /* the median of the replays, or GS_NONE */
    const char *why_untimed; /* a phrase, if and only if there is no duration */
};

struct gs_replay {
    struct gs_replayed_action *actions; /* in submission order */
    size_t action_count;
    uint64_t frame; /* how many presents came before the capture; GS_NONE if it doesn't say */
    unsigned replays;
    const char *renderdoc_version;
};

/* Returns false, and prints why, if there is no Python with RenderDoc's module. */
bool gs_replay_check(void);

/* Replays it at least once. The child dies with this process, and Ctrl-C ends both. A failure is
 * printed, and leaves `replay` empty. Free the actions with gs_replay_finish. Their shaders and
 * texts are interned, and the texts are valid UTF-8. */
bool gs_replay_capture(const char *path, unsigned replays, struct gs_replay *replay);
void gs_replay_finish(struct gs_replay *replay);

/* Returns whether it is a regular file that starts as RenderDoc's captures do. */
bool gs_is_renderdoc_capture(const char *path);

#endif
