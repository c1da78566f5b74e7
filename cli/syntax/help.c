/* What --help prints. */
#include "cli/common/terminal.h"
#include "cli/syntax/commands.h"

enum {
    WIDEST = 80,
    NARROW = 60, /* below this, a flag's help starts on the next line */
    NARROW_INDENT = 10,
    FLAG_INDENT = 24,
    SUBCOMMAND_INDENT = 13,
};

static size_t width_of(FILE *out)
{
    size_t width = gs_terminal_of(out).width;
    return width < WIDEST ? width : WIDEST;
}

/* Ends a line that is `column` long with `text`, from column `indent`. */
static void print_beside(FILE *out, int column, int indent, const char *text)
{
    if (column + 2 > indent)
        fprintf(out, "\n%*s", indent, "");
    else
        fprintf(out, "%*s", indent - column, "");
    gs_print_wrapped(out, text, (size_t)indent, width_of(out));
}

static void print_examples(FILE *out, const char *const *examples)
{
    fputs("\nExample:\n", out);
    for (; *examples; examples++)
        fprintf(out, "  %s\n", *examples);
}

static void print_flags(FILE *out, const struct gs_subcommand *subcommand)
{
    struct gs_flag_list list = gs_flags_of(subcommand);
    char text[GS_FLAG_TEXT_SIZE];
    fputs("\nOptions:\n", out);
    GS_ARRAY_FOR_EACH (next, &list) {
        const struct gs_option *flag = *next;
        if (flag->variable && !next[-1]->variable)
            fputs("\nTracing options, with their variables:\n", out);
        if (!flag->help)
            continue;
        int column =
            fprintf(out, "%*s%s", flag->short_flag ? 2 : 6, "", gs_flag_spelling(flag, text));
        print_beside(out, column, width_of(out) < NARROW ? NARROW_INDENT : FLAG_INDENT,
                     gs_flag_explanation(flag, false, text));
    }
}

void gs_print_help(FILE *out, const struct gs_subcommand *subcommand)
{
    for (const char *const *usage = subcommand->usages; *usage; usage++)
        fprintf(out, "%6s gpuspan %s %s\n", usage == subcommand->usages ? "Usage:" : "",
                subcommand->name, *usage);
    for (const char *const *paragraph = subcommand->paragraphs; *paragraph; paragraph++)
        print_beside(out, 0, 0, *paragraph);
    print_flags(out, subcommand);
    print_examples(out, subcommand->examples);
}

void gs_print_overview(FILE *out)
{
    gs_print_wrapped(out, "gpuspan tells you which shader your GPU time went to.", 0,
                     width_of(out));
    fputs("\nUsage: gpuspan COMMAND [options]\n\nCommands:\n", out);
    for (const struct gs_subcommand *const *next = gs_subcommands; *next; next++)
        print_beside(out, fprintf(out, "  %s", (*next)->name), SUBCOMMAND_INDENT, (*next)->summary);
    fputs("\nOptions:\n", out);
    print_beside(out, fprintf(out, "  -h, --help"), 17, "Show this help; each command has its own");
    print_beside(out, fprintf(out, "      --version"), 17, "Show the version");
    print_examples(out, GS_WORDS("gpuspan run -- vkcube --c 100", "gpuspan report"));
    fputs("\nThe whole reference: man gpuspan\n", out);
}
