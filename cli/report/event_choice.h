/* The names given to --events, and which of them a trace has. */
#ifndef GPUSPAN_CLI_REPORT_EVENT_CHOICE_H
#define GPUSPAN_CLI_REPORT_EVENT_CHOICE_H

#include "reader/utrace/names.h"

#define GS_MAX_EVENT_NAMES 64

struct gs_event_names {
    char names[GS_MAX_EVENT_NAMES][GS_UTRACE_MAX_WORD + 1];
    size_t count;
    bool has_more;
};

struct gs_event_choice {
    struct gs_event_names wanted;
    bool has_chosen_draws;
    bool is_matched[GS_MAX_EVENT_NAMES];
    struct gs_event_names present;
};

/* False unless `list` is up to GS_MAX_EVENT_NAMES names with commas between them. */
bool gs_event_choice_parse(struct gs_event_choice *choice, const char *list);

/* `name` is the span's u_trace name. */
bool gs_event_choice_match(struct gs_event_choice *choice, const struct gs_event *span,
                           const char *name);

/* Says which names matched nothing, and which the trace has. False if none matched. */
bool gs_event_choice_check(struct gs_event_choice *choice, bool has_frame_range);

#endif
