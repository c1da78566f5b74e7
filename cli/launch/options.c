#include "cli/launch/options.h"

#include <stdlib.h>
#include <string.h>

#include "cli/common/messages.h"
#include "cli/launch/variables.h"

void gs_launch_name_variables(const struct gs_arguments *arguments)
{
    GS_ARRAY_FOR_EACH (flag, &arguments->list) {
        const struct gs_option *option = *flag;
        const char *value = option->variable ? gs_variable(option->variable) : NULL;
        /* A bad value is refused with a message of its own. */
        if (value && !gs_is_given(arguments, option->flag) &&
            gs_option_set(option, value, &(struct gs_options){0}))
            gs_say("taking --%s from the environment: %s=%s", option->flag, option->variable,
                   value);
    }
}

static bool has_bad_variable;

static void refuse_variable(const struct gs_option *option, const char *text)
{
    gs_say("bad value '%s' in %s: expected %s", text, option->variable, option->accepts);
    has_bad_variable = true;
}

static bool check_output(const struct gs_launch_options *options)
{
    const char *output = options->tracing.output;
    if (strcmp(output, "-") == 0) {
        gs_say("can't write a trace to standard output, which is the program's: name a file");
        return false;
    }
    if (options->mesa_env && options->names_output) {
        gs_say("--mesa-env takes the file from MESA_GPU_TRACEFILE: leave out --output "
               "and " GS_OUTPUT_VARIABLE);
        return false;
    }
    return true;
}

bool gs_launch_options_read(struct gs_launch_options *options, const struct gs_arguments *arguments)
{
    const char *output = getenv(GS_OUTPUT_VARIABLE);
    *options = (struct gs_launch_options){.names_output = output && *output,
                                          .force = gs_is_given(arguments, "force"),
                                          .preload = gs_is_given(arguments, "preload"),
                                          .mesa_env = gs_is_given(arguments, "mesa-env"),
                                          .command = arguments->operands};
    gs_options_init(&options->tracing);
    gs_options_read_environment(&options->tracing, refuse_variable);
    return !has_bad_variable && check_output(options);
}
