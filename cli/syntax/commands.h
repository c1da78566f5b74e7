/* The subcommands. */
#ifndef GPUSPAN_CLI_SYNTAX_COMMANDS_H
#define GPUSPAN_CLI_SYNTAX_COMMANDS_H

#include "cli/common/messages.h"
#include "cli/syntax/syntax.h"

enum gs_exit_status {
    GS_EXIT_OK = 0,
    GS_EXIT_REGRESSION = 1,
    GS_EXIT_CHECK_FAILED = 1,
    GS_EXIT_BAD_INPUT = 2, /* or bad usage */
};

extern const struct gs_subcommand gs_run_subcommand;
extern const struct gs_subcommand gs_report_subcommand;
extern const struct gs_subcommand gs_compare_subcommand;
extern const struct gs_subcommand gs_diff_subcommand;
extern const struct gs_subcommand gs_convert_subcommand;
extern const struct gs_subcommand gs_renderdoc_subcommand;
extern const struct gs_subcommand gs_env_subcommand;
extern const struct gs_subcommand gs_doctor_subcommand;

/* In the order of the help, up to a NULL. */
extern const struct gs_subcommand *const gs_subcommands[];

#endif
