/* Facts about the terminal behind a stream. Any thread may call these, and none blocks. */
#ifndef GPUSPAN_BASE_OS_TERMINAL_H
#define GPUSPAN_BASE_OS_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

bool gs_is_terminal(FILE *stream);
/* Returns whether another job than ours has the terminal. */
bool gs_is_in_background(FILE *terminal);
/* Returns 0 if the stream is no terminal, or the terminal doesn't say. */
size_t gs_terminal_columns(FILE *stream);

#endif
