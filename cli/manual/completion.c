/* The part of the bash completion that comes from the descriptions. */
#include "cli/manual/manual.h"
#include "cli/syntax/commands.h"

static void print_flag(const struct gs_option *flag)
{
    const char *takes = !flag->value_name               ? "nothing"
                        : flag->kind == GS_VALUE_FILE   ? "file"
                        : flag->kind == GS_VALUE_FOLDER ? "folder"
                        : flag->kind == GS_VALUE_LIST   ? "list"
                                                        : "word";
    printf("        flags[--%s]='%s", flag->flag, takes);
    for (const char *const *choice = flag->choices; choice && *choice; choice++)
        printf(" %s", *choice);
    puts("'");
    if (flag->short_flag)
        printf("        flags[-%c]=${flags[--%s]}\n", flag->short_flag, flag->flag);
}

void gs_print_completion_table(void)
{
    static const char *const operand_names[] = {
        [GS_OPERANDS_NONE] = "none",
        [GS_OPERANDS_FILES] = "files",
        [GS_OPERANDS_COMMAND] = "command",
        [GS_OPERANDS_FILES_OR_COMMAND] = "files-or-command",
        [GS_OPERANDS_SHELL_LINES] = "shell-lines",
    };
    fputs("# bash completion for gpuspan\n\n_gpuspan_describe() {\n    subcommands='", stdout);
    for (const struct gs_subcommand *const *next = gs_subcommands; *next; next++)
        printf("%s ", (*next)->name);
    puts("'\n    case $1 in");
    for (const struct gs_subcommand *const *next = gs_subcommands; *next; next++) {
        printf("    %s)\n        operands=%s\n", (*next)->name, operand_names[(*next)->operands]);
        struct gs_flag_list list = gs_flags_of(*next);
        GS_ARRAY_FOR_EACH (flag, &list)
            if ((*flag)->help)
                print_flag(*flag);
        puts("        ;;");
    }
    puts("    esac\n}\n");
}
