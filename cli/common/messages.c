#include "cli/common/messages.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/common/progress.h"
#include "cli/common/terminal.h"
#include "model/options.h"

void gs_say_list(const char *format, va_list arguments)
{
    char message[3 * GS_PATH_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    gs_progress_clear();
    fputs("gpuspan: ", stderr);
    gs_print_safe(stderr, message, GS_ANY_WIDTH);
    fputc('\n', stderr);
}

void gs_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gs_say_list(format, arguments);
    va_end(arguments);
}

bool gs_check_memory(bool succeeded)
{
    if (!succeeded)
        gs_say("out of memory");
    return succeeded;
}

bool gs_flush_results(void)
{
    static bool has_failed;
    if (!has_failed && (fflush(stdout) != 0 || ferror(stdout))) {
        has_failed = true;
        gs_say("can't write to standard output: %s", strerror(errno));
    }
    return !has_failed;
}

void gs_say_cannot_run(const char *program, int error)
{
    bool was_searched_for = error == ENOENT && !strchr(program, '/');
    gs_say("can't run %s: %s", program, was_searched_for ? "command not found" : strerror(error));
    if (error != ENOENT)
        return;
    if (program[strcspn(program, "=/ ")] == '=')
        gs_say("set a variable before gpuspan, or with env: -- env NAME=VALUE PROGRAM");
    else if (was_searched_for && access(program, F_OK) == 0)
        gs_say("for the file in this folder, write ./%s", program);
    else if (strchr(program, ' '))
        gs_say("that is one word: give the arguments outside the quotes, or use sh -c 'LINE'");
}
