#include "cli/doctor/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/intern.h"

const char *gs_checkup_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return "";
    const char *kept = gs_intern(text, (size_t)length + 1);
    free(text);
    return kept ? kept : "";
}
