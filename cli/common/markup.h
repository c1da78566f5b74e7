/* Quotes text from a trace, so that a spreadsheet or a forge shows it and doesn't act on it. Like
 * terminal.h, these are not thread-safe, and block as their stream does. */
#ifndef GPUSPAN_CLI_COMMON_MARKUP_H
#define GPUSPAN_CLI_COMMON_MARKUP_H

#include "cli/common/terminal.h"

/* The field is quoted as RFC 4180 says. */
void gs_print_csv_field(FILE *out, const char *text);
/* Only in a code span does a forge leave @mentions, #numbers and addresses alone. */
void gs_print_markdown_code(FILE *out, const char *text, bool is_in_table);
void gs_print_markdown_prose(FILE *out, const char *text);

#endif
