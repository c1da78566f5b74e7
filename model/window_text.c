#include "model/window_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/os/system.h"

__attribute__((format(printf, 2, 3))) static void add(struct gs_window_text *window,
                                                      const char *format, ...)
{
    size_t length = strlen(window->text);
    if (length > 0 && length + 1 < sizeof window->text)
        window->text[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(window->text + length, sizeof window->text - length, format, arguments);
    va_end(arguments);
}

void gs_window_text_add_frames(struct gs_window_text *window, struct gs_frame_range frames)
{
    if (frames.last == UINT64_MAX)
        add(window, "--frames %" PRIu64 "-", frames.first);
    else if (frames.last == frames.first)
        add(window, "--frames %" PRIu64, frames.first);
    else
        add(window, "--frames %" PRIu64 "-%" PRIu64, frames.first, frames.last);
}

/* It prints no floating-point number, whose decimal point would follow the program's locale. */
void gs_window_text_add_time(struct gs_window_text *window, const char *flag, uint64_t time_ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    int decimals = 9;
    uint64_t unit_ns = GS_NS_PER_S;
    for (; time_ns && time_ns < unit_ns; unit_ns /= 1000)
        decimals -= 3;
    const char *unit = units[decimals / 3];
    uint64_t fraction = time_ns % unit_ns;
    for (; decimals > 0 && fraction % 10 == 0; fraction /= 10)
        decimals--;
    add(window, "--%s %" PRIu64 "%s%.*" PRIu64 "%s", flag, time_ns / unit_ns, decimals ? "." : "",
        decimals, fraction, unit);
}

void gs_window_text_add_options(struct gs_window_text *window, const struct gs_options *options)
{
    if (options->frames.first != 0 || options->frames.last != UINT64_MAX)
        gs_window_text_add_frames(window, options->frames);
    if (options->every > 1)
        add(window, "--every %" PRIu64, options->every);
    if (options->delay_ns)
        gs_window_text_add_time(window, "delay", options->delay_ns);
    if (options->duration_ns != UINT64_MAX)
        gs_window_text_add_time(window, "duration", options->duration_ns);
    /* A flight recorder's trigger shuts nothing out. The folder is left out as the user's own. */
    const char *slash = strrchr(options->trigger, '/');
    if (options->trigger[0] && !gs_options_keep_history(options))
        add(window, "--trigger %.64s", slash ? slash + 1 : options->trigger);
    if (options->profiler_range)
        add(window, "--profiler-range");
    if (options->history.frames)
        add(window, "--history %" PRIu64, options->history.frames);
    if (options->history.duration_ns)
        gs_window_text_add_time(window, "history", options->history.duration_ns);
    if (options->hitch_ns)
        gs_window_text_add_time(window, "hitch", options->hitch_ns);
}
