#include "cli/common/markup.h"

#include <string.h>

void gs_print_csv_field(FILE *out, const char *text)
{
    /* A spreadsheet would run such a field as a formula, in quotes or not. */
    char first = text[strspn(text, " \t\n")];
    bool is_formula = first != '\0' && strchr("=+-@", first);
    bool is_quoted = strpbrk(text, ",;\"\n\t") != NULL;
    fputs(is_quoted ? "\"" : "", out);
    fputs(is_formula ? "'" : "", out);
    while (*text) {
        if (*text == '"')
            fputc('"', out);
        if (*text == '\n' || *text == '\t')
            fputc(*text++, out);
        else
            text = gs_print_safe_character(out, text);
    }
    fputs(is_quoted ? "\"" : "", out);
}

void gs_print_markdown_code(FILE *out, const char *text, bool is_in_table)
{
    size_t fence = 1;
    for (const char *at = text; *(at += strcspn(at, "`")); at += strspn(at, "`"))
        fence = strspn(at, "`") >= fence ? strspn(at, "`") + 1 : fence;
    const char *padding = fence > 1 || !*text ? " " : "";
    for (size_t i = 0; i < fence; i++)
        fputc('`', out);
    fputs(padding, out);
    for (bool follows_backslash = false; *text; text = gs_print_safe_character(out, text)) {
        /* Some parsers take \\| for an escaped backslash and the end of the cell. */
        if (is_in_table && *text == '|')
            fputs(follows_backslash ? " \\" : "\\", out);
        follows_backslash = *text == '\\';
    }
    fputs(padding, out);
    for (size_t i = 0; i < fence; i++)
        fputc('`', out);
}

void gs_print_markdown_prose(FILE *out, const char *text)
{
    for (; *text; text = gs_print_safe_character(out, text)) {
        bool may_start_link = strchr(".:", *text) && text[1] && text[1] != ' ';
        if (may_start_link || strchr("\\`*_~[]<>&!|#@$", *text))
            fputc('\\', out);
    }
}
