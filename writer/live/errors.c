#include "writer/live/errors.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/os/system.h"

static _Thread_local char text[512];

gpuspan_status gs_fail(gpuspan_status status, const char *format, ...)
{
    GS_KEEP_ERRNO;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return status;
}

const char *gpuspan_error(void)
{
    return text;
}
