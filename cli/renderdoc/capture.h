/* Runs a command once under RenderDoc, with gpuspan's own timing off, and leaves one capture. Only
 * the main thread may call these functions. They block, and print why if they return false. */
#ifndef GPUSPAN_CLI_RENDERDOC_CAPTURE_H
#define GPUSPAN_CLI_RENDERDOC_CAPTURE_H

#include "cli/common/output_file.h"
#include "renderdoc/capture/exchange.h"

struct gs_capture_request {
    char **command; /* A NULL ends it. Its stdout goes to stderr. */
    struct gs_output_file file;
    /* The first process to get there is captured. After a frame or a range of submits, the command
     * is ended, so it may be one that runs forever. */
    struct gs_capture_range range;
    bool opens_port; /* It keeps the network, where RenderDoc listens on every interface. */
};

/* Refuses what it can without running the command: the file is in the way, RenderDoc's layer or
 * ours is missing, or there is no private network. gs_capture_run checks the same. */
bool gs_capture_check(struct gs_capture_request *request);

/* Returns whether the file is in place, and leaves nothing else. After a stop signal it cleans up,
 * and this process dies of that signal. The caller must have no other child, since all are ended.
 */
bool gs_capture_run(struct gs_capture_request *request);

#endif
