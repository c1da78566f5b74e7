/* gpuspan(1), in the macros of man(7). */
#include <ctype.h>

#include "cli/manual/manual.h"
#include "cli/syntax/commands.h"

/* With its escapes and one more word, a line of the source stays within 80 bytes. */
#define BREAK_COLUMN 44

static void print_text(const char *text, bool may_break)
{
    for (int column = 0; *text; text++) {
        if (column == 0 && *text == '.')
            column += printf("\\&");
        if (*text == ' ' && may_break && (column > BREAK_COLUMN || text[-1] == '.')) {
            putchar('\n');
            column = 0;
            continue;
        }
        /* Unescaped, they would be typeset, and a command could not be copied. */
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '\\' ? "\\e"
                                             : NULL;
        column += escape ? printf("%s", escape) : printf("%c", *text);
    }
    putchar('\n');
}

/* A heading starts a paragraph by itself. */
static bool follows_heading;

static void begin_block(void)
{
    if (!follows_heading)
        puts(".PP");
    follows_heading = false;
}

static void heading(const char *title, int level)
{
    fputs(level == 1 ? ".SH " : ".SS ", stdout);
    for (; *title; title++)
        putchar(level == 1 ? toupper(*title) : *title);
    putchar('\n');
    follows_heading = true;
}

static void paragraph(const char *text)
{
    begin_block();
    print_text(text, true);
}

static void begin_code(void)
{
    begin_block();
    puts(".RS 2\n.nf");
}

static void code_line(const char *text)
{
    print_text(text, false);
}

static void end_code(void)
{
    puts(".fi\n.RE");
}

static void begin_terms(const char *what)
{
    (void)what;
}

static void term(const char *name, const char *meaning)
{
    puts(".TP\n.B");
    print_text(name, false);
    print_text(meaning, true);
}

void gs_print_man_page(const char *date)
{
    printf(".TH GPUSPAN 1 %s \"gpuspan " GPUSPAN_VERSION "\"\n"
           ".nh\n.ad l\n"
           ".SH NAME\ngpuspan \\- tell which shader your GPU time went to\n"
           ".SH SYNOPSIS\n.B gpuspan\n.I COMMAND\n.RI [ options ]\n",
           date);
    heading("Description", 1);
    paragraph("gpuspan traces the Vulkan, OpenCL and CUDA work of a program that you did not "
              "change. It tells you which shader the GPU time went to, and whether a change made "
              "that shader faster.");
    for (const struct gs_subcommand *const *next = gs_subcommands; *next; next++)
        term((*next)->name, (*next)->summary);
    gs_print_reference(&(struct gs_markup){heading, paragraph, begin_code, code_line, end_code,
                                           begin_terms, term});
}
