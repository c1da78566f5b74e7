#include "cli/report/recorded.h"

#include <string.h>
#include <time.h>

#include "base/os/system.h"
#include "cli/common/terminal.h"
#include "cli/report/views.h"

#define WHOLE_RUN "the whole run"
#define UNKNOWN "unknown"
#define SEPARATOR "; "

enum {
    DATE_SIZE = 64,
    /* The ranks of a job start within this of each other. */
    SAME_TIME_S = 60,
};

static bool is_listed(const char *list, const char *window)
{
    size_t length = strlen(window);
    for (const char *at = list; (at = strstr(at, window)); at++)
        if ((at == list || (at - list >= 2 && at[-2] == *SEPARATOR)) &&
            (!at[length] || at[length] == *SEPARATOR))
            return true;
    return false;
}

static void add_window(struct gs_recorded *recorded, const char *window)
{
    char cut[GS_RECORDED_TEXT_SIZE / 2];
    snprintf(cut, sizeof cut, "%s", window);
    size_t used = strlen(recorded->window);
    if (!is_listed(recorded->window, cut))
        snprintf(recorded->window + used, sizeof recorded->window - used, "%s%s",
                 used ? SEPARATOR : "", cut);
}

void gs_recorded_add(struct gs_recorded *recorded, const struct gs_summary *summary)
{
    const struct gs_record_list *list = &summary->records[GS_RECORD_KIND_PROCESS];
    for (size_t i = 0; i < list->kept.count; i++) {
        const struct gs_event *process = list->kept.items[i];
        uint64_t time_ns = gs_arg_number(process, "realtime_ns");
        if (time_ns != GS_NONE && (!recorded->first_ns || time_ns < recorded->first_ns))
            recorded->first_ns = time_ns;
        if (time_ns != GS_NONE && time_ns > recorded->last_ns)
            recorded->last_ns = time_ns;
        const char *window = gs_arg_text(process, "window");
        if (gs_event_find_arg(process, "window"))
            add_window(recorded, *window ? window : WHOLE_RUN);
        else if (time_ns != GS_NONE)
            add_window(recorded, UNKNOWN);
    }
}

bool gs_recorded_has_limits(const struct gs_recorded *recorded)
{
    return strstr(recorded->window, "--") != NULL;
}

static bool has_window(const struct gs_recorded *recorded)
{
    return *recorded->window && strcmp(recorded->window, UNKNOWN) != 0;
}

bool gs_recorded_windows_differ(const struct gs_recorded *a, const struct gs_recorded *b)
{
    return has_window(a) && has_window(b) && strcmp(a->window, b->window) != 0;
}

static const char *format_date(uint64_t time_ns, bool is_local, char text[DATE_SIZE])
{
    time_t seconds = (time_t)(time_ns / GS_NS_PER_S);
    struct tm parts;
    if (!(is_local ? localtime_r : gmtime_r)(&seconds, &parts) ||
        !strftime(text, DATE_SIZE, is_local ? "%F %T %Z" : "%FT%TZ", &parts))
        *text = '\0';
    return text;
}

const char *gs_format_recorded(const struct gs_recorded *recorded,
                               char text[2 * GS_RECORDED_TEXT_SIZE])
{
    char first[DATE_SIZE];
    char last[DATE_SIZE];
    bool is_range = (recorded->last_ns - recorded->first_ns) / GS_NS_PER_S >= SAME_TIME_S;
    snprintf(text, 2 * (size_t)GS_RECORDED_TEXT_SIZE, "%s%s%s%s%s%s",
             recorded->first_ns ? format_date(recorded->first_ns, true, first) : "",
             is_range ? " to " : "", is_range ? format_date(recorded->last_ns, true, last) : "",
             recorded->first_ns && *recorded->window ? SEPARATOR : "",
             *recorded->window ? "window: " : "", recorded->window);
    return text;
}

void gs_recorded_print(FILE *out, const struct gs_recorded *recorded, const char *label)
{
    char text[2 * GS_RECORDED_TEXT_SIZE];
    if (!*gs_format_recorded(recorded, text))
        return;
    gs_report_print_label(out, label);
    gs_print_safe(out, text, GS_ANY_WIDTH);
    fputc('\n', out);
}

void gs_recorded_print_json(struct gs_json *json, const struct gs_recorded *recorded,
                            const char *separator)
{
    char date[DATE_SIZE];
    fprintf(json->out, "%s\"recorded\": ", separator);
    if (recorded->first_ns)
        gs_json_print_string(json, "", format_date(recorded->first_ns, false, date));
    else
        fputs("null", json->out);
    fprintf(json->out, "%s\"window\": ", separator);
    const char *window = recorded->window;
    if (has_window(recorded))
        gs_json_print_string(json, "", strcmp(window, WHOLE_RUN) == 0 ? "" : window);
    else
        fputs("null", json->out);
}
