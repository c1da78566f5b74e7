/* What the flags and variables ask of `run` and `env`. */
#ifndef GPUSPAN_CLI_LAUNCH_OPTIONS_H
#define GPUSPAN_CLI_LAUNCH_OPTIONS_H

#include "cli/syntax/syntax.h"

#define GS_OUTPUT_VARIABLE "GPUSPAN_OUTPUT"

#define GS_PRELOAD_FLAG                                                            \
    {                                                                              \
        .flag = "preload",                                                         \
        .help = "Preload the OpenCL shim, for a program that nothing else reaches" \
    }

struct gs_launch_options {
    struct gs_options tracing;
    bool names_output; /* by flag or variable; else tracing.output is only a default */
    bool force;
    bool preload;
    bool mesa_env;
    char **command; /* what follows the options, up to a NULL */
};

/* Names the tracing options that no flag gave, but a variable: it may be left from another day. */
void gs_launch_name_variables(const struct gs_arguments *arguments);

/* False after a message. */
bool gs_launch_options_read(struct gs_launch_options *options,
                            const struct gs_arguments *arguments);

#endif
