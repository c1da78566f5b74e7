#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/launch/environment.h"

static int start(const struct gs_subcommand *subcommand, int argc, char **argv)
{
    struct gs_arguments arguments;
    if (!gs_arguments_parse(&arguments, subcommand, argc, argv))
        return GS_EXIT_BAD_INPUT;
    if (gs_is_given(&arguments, "help")) {
        gs_print_help(stdout, subcommand);
        return GS_EXIT_OK;
    }
    gs_launch_name_variables(&arguments);
    return subcommand->main(&arguments);
}

static int refuse_unknown(const char *word)
{
    struct gs_guess guess = {.typed = word + strspn(word, "-")};
    for (const struct gs_subcommand *const *next = gs_subcommands; *next; next++)
        gs_guess_consider(&guess, (*next)->name);
    const char *subcommand = guess.best;
    gs_guess_consider(&guess, "help");
    gs_guess_consider(&guess, "version");
    const char *what = *word == '-' ? "option" : "command";
    if (guess.best)
        gs_say("unknown %s '%s': did you mean 'gpuspan %s%s'?", what, word,
               guess.best == subcommand ? "" : "--", guess.best);
    else if (*word == '-')
        gs_say("unknown option '%s': a command comes first, and its options after it", word);
    else
        gs_say("unknown command '%s'", word);
    fputs("To trace a program: gpuspan run -- PROGRAM. To read a trace: gpuspan report TRACE.\n"
          "See 'gpuspan --help'.\n",
          stderr);
    return GS_EXIT_BAD_INPUT;
}

static int dispatch(int argc, char **argv)
{
    const char *name = argv[0];
    if (strcmp(name, "--version") == 0) {
        puts("gpuspan " GPUSPAN_VERSION);
        return GS_EXIT_OK;
    }
    if (strcmp(name, "help") == 0 && argc > 1) {
        name = argv[0] = argv[1];
        argv[1] = (char *)"--help";
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        gs_print_overview(stdout, gs_subcommands);
        return GS_EXIT_OK;
    }
    for (const struct gs_subcommand *const *next = gs_subcommands; *next; next++)
        if (strcmp(name, (*next)->name) == 0)
            return start(*next, argc, argv);
    return refuse_unknown(name);
}

int main(int argc, char **argv)
{
    /* Whole lines, since a traced program writes to the same place. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    if (argc < 2) {
        gs_print_overview(stderr, gs_subcommands);
        return GS_EXIT_BAD_INPUT;
    }
    int status = dispatch(argc - 1, argv + 1);
    return gs_flush_results() ? status : GS_EXIT_BAD_INPUT;
}
