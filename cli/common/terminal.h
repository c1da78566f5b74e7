/* Printing for people. Text from a trace is shown and never obeyed: controls, direction overrides
 * and invisible characters become escapes such as \n, \x1b and \u202e. Output is UTF-8. */
#ifndef GPUSPAN_CLI_COMMON_TERMINAL_H
#define GPUSPAN_CLI_COMMON_TERMINAL_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define GS_ANY_WIDTH SIZE_MAX

/* For a file or a pipe, the width is GS_ANY_WIDTH and the styles are empty. */
struct gs_terminal {
    size_t width;
    const char *bold;
    const char *dim;
    const char *accent;
    const char *alert;
    const char *plain;
};

struct gs_terminal gs_terminal_of(FILE *stream);

/* The columns that gs_print_safe would fill. */
size_t gs_safe_width(const char *text);

/* Text that is wider than `max_width` columns is cut, and ends in an ellipsis. */
void gs_print_safe(FILE *out, const char *text, size_t max_width);

/* Our own `text` at the right of a column, and the two spaces after it. */
void gs_print_cell(FILE *out, const char *text, size_t width);

/* What a terminal has left after `used` columns, but at least enough to know a name by. */
size_t gs_width_left(const struct gs_terminal *terminal, size_t used);

/* Prints the first character of `text` as gs_print_safe would, and returns the rest. */
const char *gs_print_safe_character(FILE *out, const char *text);

/* Prints our own ASCII `text` from column `indent`, breaking lines between words, and ends the
 * line. */
void gs_print_wrapped(FILE *out, const char *text, size_t indent, size_t width);

/* `text` in single quotes, as a shell reads it back. The caller frees it. NULL without memory. */
char *gs_shell_quote(const char *text);

#endif
