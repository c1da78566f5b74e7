/* The command line of `gpuspan renderdoc`. */
#ifndef GPUSPAN_CLI_RENDERDOC_OPTIONS_H
#define GPUSPAN_CLI_RENDERDOC_OPTIONS_H

#include "model/event.h"

struct gs_renderdoc_options {
    size_t format;  /* its place among the choices */
    uint64_t frame; /* or GS_NONE */
    uint64_t top;   /* GS_NONE for all */
    unsigned replays;

    /* Either two files ... */
    const char *capture;
    const char *trace;

    /* ... or a command, up to a NULL. */
    char **command;
    const char *stem; /* may be NULL */
    bool force;
    bool isolates;
    bool opens_port;
};

#endif
