#include "cli/run/mesa.h"

#include <stdio.h>

#include "cli/common/messages.h"

#define TRACES "MESA_GPU_TRACES"
#define TRACEFILE "MESA_GPU_TRACEFILE"

/* Mesa splits its lists at commas and spaces. */
static bool lists(const char *list, const char *word)
{
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ", ");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

bool gs_mesa_take_variables(struct gs_run_output *output)
{
    const char *traces = getenv(TRACES);
    const char *path = getenv(TRACEFILE);
    if (!traces || !*traces) {
        gs_say("--mesa-env needs " TRACES " set to print_json or print_csv");
        return false;
    }
    bool is_csv = lists(traces, "print_csv");
    if (is_csv == lists(traces, "print_json")) {
        gs_say("bad value '%s' in " TRACES ": --mesa-env needs either print_json or print_csv",
               traces);
        return false;
    }
    if (!path || !*path) {
        gs_say("--mesa-env needs " TRACEFILE " set to the file to write");
        return false;
    }
    if (snprintf(output->file.path, GS_PATH_SIZE, "%s", path) >= GS_PATH_SIZE) {
        gs_say("the name in " TRACEFILE " is too long");
        return false;
    }
    output->file.replaces = true;
    output->format = (struct gs_output_format){.is_utrace = true,
                                               .utrace = is_csv ? GS_UTRACE_CSV : GS_UTRACE_JSON};
    unsetenv(TRACES);
    unsetenv(TRACEFILE);
    return true;
}
