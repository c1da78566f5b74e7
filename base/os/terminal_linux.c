#include "base/os/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

bool gs_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

size_t gs_terminal_columns(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
