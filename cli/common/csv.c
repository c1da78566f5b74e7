#include "cli/common/csv.h"

#include <string.h>

#include "base/hash.h"
#include "cli/common/terminal.h"

void gs_csv_print_field(FILE *out, const char *text)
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
    fputs(is_quoted ? "\"," : ",", out);
}

void gs_csv_print_hash(FILE *out, bool has_hash, uint64_t hash)
{
    char text[GS_HASH_TEXT_SIZE];
    fprintf(out, "%s,", has_hash ? gs_hash_format(hash, text) : "");
}
