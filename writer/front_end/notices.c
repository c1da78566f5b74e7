#include "writer/front_end/notices.h"

#include <stdarg.h>
#include <stdio.h>

void gs_warn_of_resources(void)
{
    GS_WARN_ONCE("some work is counted but not timed: %s", gs_loss_explanation(GS_LOSS_RESOURCES));
}

void gs_notice(struct gs_trace *trace, const char *format, ...)
{
    char text[640];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gs_warn("%s", text);
    gs_writer->write_record_nonblocking(trace, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
}
