#include "base/os/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

bool gs_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool gs_is_in_background(FILE *terminal)
{
    pid_t foreground = tcgetpgrp(fileno(terminal));
    return foreground > 0 && foreground != getpgrp();
}

size_t gs_terminal_columns(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
