/* What the command line says on stderr. */
#ifndef GPUSPAN_CLI_COMMON_MESSAGES_H
#define GPUSPAN_CLI_COMMON_MESSAGES_H

#include <stdarg.h>
#include <stdbool.h>

/* Prints "gpuspan: MESSAGE" and a newline. The message may quote anything: control characters in
 * it are shown as escapes. */
__attribute__((format(printf, 1, 2))) void gs_say(const char *format, ...);
__attribute__((format(printf, 1, 0))) void gs_say_list(const char *format, va_list arguments);

/* Says "out of memory" unless `succeeded`, which it returns. */
bool gs_check_memory(bool succeeded);

/* Writes out stdout, so that what is said next comes after it. False if any write to it has failed,
 * which it says once. */
bool gs_flush_results(void);

/* Why execvp() gave this errno, and what may have been meant. */
void gs_say_cannot_run(const char *program, int error);

#endif
