/* What each Mesa driver's tracepoints stand for. */
#ifndef GPUSPAN_READER_UTRACE_DIALECTS_H
#define GPUSPAN_READER_UTRACE_DIALECTS_H

#include "model/event.h"

enum gs_utrace_edge {
    GS_UTRACE_START,
    GS_UTRACE_END,
    GS_UTRACE_LONE,
};

struct gs_tracepoint {
    enum gs_utrace_edge edge;
    const char *name; /* without its prefix; borrowed */
    const char *api;
};

struct gs_tracepoint gs_tracepoint_of(const char *event_name);

/* Of a name without its prefix. GS_CATEGORY_OTHER for a driver's inner steps. */
enum gs_category gs_tracepoint_category(const char *name);

#endif
