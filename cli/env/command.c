/* gpuspan env */
#include <stdio.h>
#include <stdlib.h>

#include "cli/common/output_file.h"
#include "cli/common/terminal.h"
#include "cli/launch/environment.h"
#include "cli/syntax/syntax.h"

static bool print_variable(const char *name, const char *value)
{
    if (!value)
        printf("unset %s\n", name);
    else
        printf("export %s=%s\n", name, gs_shell_quote(value));
    return !value || *gs_shell_quote(value);
}

static bool check_options(const struct gs_arguments *arguments,
                          const struct gs_launch_options *options)
{
    if (options->command[0])
        return gs_refuse(arguments, "env takes no command, but got '%s': use 'gpuspan run'",
                         options->command[0]);
    struct gs_path_info info;
    if (gs_path_is_special(options->tracing.output) ||
        (gs_path_get_info(options->tracing.output, &info) && info.is_folder))
        return gs_say_failure("can't write %s: it exists and is not a regular file",
                              options->tracing.output);
    struct gs_output_format format = gs_output_format_of(options->tracing.output);
    if (gs_output_format_is_plain(&format))
        return true;
    return gs_say_failure(
        "can't write %s: a traced process can't write %s; use 'gpuspan run', or write "
        "a .pftrace and use 'gpuspan convert'",
        options->tracing.output, format.is_utrace ? "u_trace" : "gzip");
}

static int env(const struct gs_arguments *arguments)
{
    struct gs_launch_options options;
    if (!gs_launch_options_read(&options, arguments) || !check_options(arguments, &options) ||
        !gs_launch_environment(&options, print_variable))
        return GS_EXIT_BAD_INPUT;

    const char *missing = gs_launch_missing_file(options.tracing.apis);
    if (gs_options_disabled())
        gs_say("GPUSPAN_DISABLE is set: nothing is traced until you unset it");
    else if (missing)
        gs_say("%s is missing: some programs will not be traced", missing);
    else if (options.tracing.apis == GS_API_CUDA && !gs_launch_has_cuda())
        gs_say(GS_LAUNCH_WITHOUT_CUDA);
    return GS_EXIT_OK;
}

static const struct gs_option flags[] = {GS_PRELOAD_FLAG, {0}};

const struct gs_subcommand gs_env_subcommand = {
    .name = "env",
    .summary = "Print the variables that turn tracing on, as shell lines",
    .usages = GS_WORDS("[options]"),
    .paragraphs = GS_WORDS("Prints the variables that turn tracing on, as shell lines, for Steam, "
                           "IDEs and job scripts. Each process then writes a file of its own."),
    .examples = GS_WORDS("eval \"$(gpuspan env -o /tmp/%n.%p.pftrace)\"", "./game"),
    .flags = flags,
    .traces = true,
    .operands = GS_OPERANDS_NONE,
    .main = env,
};
