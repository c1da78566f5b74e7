/* Runs a command once under RenderDoc, with gpuspan's own timing off, and leaves one capture. */
#ifndef GPUSPAN_CLI_RENDERDOC_CAPTURE_H
#define GPUSPAN_CLI_RENDERDOC_CAPTURE_H

#include "cli/common/output_file.h"
#include "renderdoc/capture/exchange.h"

/* The flag that sets `opens_port`, as messages name it. */
#define GS_CAPTURE_OPEN_PORT_FLAG "--open-port"

struct gs_capture_request {
    char **command; /* up to a NULL. Its stdout goes to stderr */
    struct gs_output_file file;
    /* The first process to get there is captured. After a frame or a range of submits, the command
     * is ended, so it may be one that runs forever. */
    struct gs_capture_range range;
    bool opens_port; /* keep the network, where RenderDoc listens on every interface */
};

/* What can be refused without running the command: the file is in the way, RenderDoc's layer or
 * ours is missing, or there is no private network. False after a message. gs_capture_run() checks
 * the same. */
bool gs_capture_check(struct gs_capture_request *request);

/* True if the file is in place; else it has said why, and left nothing. After Ctrl-C or the like it
 * cleans up, and this process dies of that signal. It changes neither the environment nor the
 * signal mask. The caller must have no other child process: all are ended. */
bool gs_capture_run(struct gs_capture_request *request);

#endif
