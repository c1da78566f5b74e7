#include "reader/utrace/names.h"

#include <string.h>

#include "base/array.h"

static const struct {
    const char *prefix;
    enum gs_utrace_edge edge;
    const char *api;
} prefixes[] = {
    {"start_", GS_UTRACE_START, "vulkan"},   {"end_", GS_UTRACE_END, "vulkan"},
    {"begin_", GS_UTRACE_START, "vulkan"},   {"intel_begin_", GS_UTRACE_START, "vulkan"},
    {"intel_end_", GS_UTRACE_END, "vulkan"}, {"radv_begin_", GS_UTRACE_START, "vulkan"},
    {"radv_end_", GS_UTRACE_END, "vulkan"},  {"si_begin_", GS_UTRACE_START, "opengl"},
    {"si_end_", GS_UTRACE_END, "opengl"},
};

enum match {
    WHOLE,
    PREFIX,
    ANYWHERE,
};

/* The first that matches counts, in any case: radv's names are Vulkan's. */
static const struct {
    const char *text;
    enum match match;
    enum gs_category category;
} rules[] = {
    {"draw_ib", PREFIX, GS_CATEGORY_OTHER}, /* turnip: all the draws of a tile */
    {"draw", PREFIX, GS_CATEGORY_GPU_DRAW},
    {"ExecuteGeneratedCommands", PREFIX, GS_CATEGORY_GPU_DRAW},
    {"compute_copy", PREFIX, GS_CATEGORY_GPU_COPY},
    {"compute", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"dispatch", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"rays", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"TraceRays", PREFIX, GS_CATEGORY_GPU_DISPATCH},
    {"render_pass", WHOLE, GS_CATEGORY_GPU_PASS},
    {"rendering", WHOLE, GS_CATEGORY_GPU_PASS},
    {"render", WHOLE, GS_CATEGORY_GPU_PASS},
    {"cmd_buffer", WHOLE, GS_CATEGORY_GPU_SUBMIT},
    {"cmdbuf", WHOLE, GS_CATEGORY_GPU_SUBMIT},
    {"batch", WHOLE, GS_CATEGORY_GPU_SUBMIT},
    {"frame", WHOLE, GS_CATEGORY_FRAME},
    {"_annotation", ANYWHERE, GS_CATEGORY_GPU_LABEL},
    {"trace_copy", PREFIX, GS_CATEGORY_OTHER}, /* anv: u_trace's own work */
    {"copy", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"clear", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"blit", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"resolve", ANYWHERE, GS_CATEGORY_GPU_COPY},
    {"fill", PREFIX, GS_CATEGORY_GPU_COPY},
    {"update", PREFIX, GS_CATEGORY_GPU_COPY},
    {"gmem_", PREFIX, GS_CATEGORY_GPU_COPY},
    {"blorp", WHOLE, GS_CATEGORY_GPU_COPY},
    {"meta", WHOLE, GS_CATEGORY_GPU_COPY},
    {"as_build", PREFIX, GS_CATEGORY_GPU_COPY},
    {"BuildAccelerationStructures", PREFIX, GS_CATEGORY_GPU_COPY},
};

struct gs_tracepoint gs_tracepoint_of(const char *event_name)
{
    /* turnip ends a label under another name if a pass began in between. */
    for (size_t i = 0; i < GS_COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i].prefix);
        const char *name = event_name + length;
        if (strncmp(event_name, prefixes[i].prefix, length) != 0 || !*name)
            continue;
        if (strcmp(name, "cmd_buffer_annotation_rp") == 0)
            name = "cmd_buffer_annotation";
        bool is_iris = strcmp(name, "batch") == 0;
        return (struct gs_tracepoint){prefixes[i].edge, name, is_iris ? "opengl" : prefixes[i].api};
    }
    return (struct gs_tracepoint){GS_UTRACE_LONE, event_name, "vulkan"};
}

enum gs_category gs_tracepoint_category(const char *name)
{
    for (size_t i = 0; i < GS_COUNT_OF(rules); i++) {
        const char *text = rules[i].text;
        size_t length = strlen(text) + (rules[i].match == WHOLE);
        if (rules[i].match == ANYWHERE ? strcasestr(name, text) != NULL
                                       : strncasecmp(name, text, length) == 0)
            return rules[i].category;
    }
    return GS_CATEGORY_OTHER;
}

bool gs_utrace_is_word(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    return length > 0 && length <= GS_UTRACE_MAX_WORD && !text[length];
}

/* Mesh draws and vkCmdDrawMultiEXT take the nearest name that gpu-trace-perf counts. */
static const char *draw_name(const char *command)
{
    bool is_indexed = strstr(command, "Indexed");
    if (strstr(command, "IndirectByteCount"))
        return "draw_indirect_byte_count";
    if (strstr(command, "IndirectCount"))
        return is_indexed ? "draw_indexed_indirect_count" : "draw_indirect_count";
    if (strstr(command, "Indirect"))
        return is_indexed ? "draw_indexed_indirect" : "draw_indirect";
    if (strstr(command, "MultiIndexed"))
        return "draw_indexed_multi";
    return is_indexed ? "draw_indexed" : "draw";
}

const char *gs_utrace_event_name(const struct gs_event *event)
{
    if (!gs_event_has_work(event))
        return NULL;
    const char *command = event->work.command ? event->work.command : "";
    const char *timing = event->track->timing;
    if (timing && strcmp(timing, GS_UTRACE_TIMING) == 0 && gs_utrace_is_word(command))
        return command;
    switch (event->category) {
    case GS_CATEGORY_GPU_DRAW:
        return draw_name(command);
    case GS_CATEGORY_GPU_DISPATCH:
        return strstr(command, "Indirect") ? "compute_indirect" : "compute";
    case GS_CATEGORY_GPU_COPY:
        return "copy";
    case GS_CATEGORY_GPU_PASS:
        return "render_pass";
    case GS_CATEGORY_GPU_SUBMIT:
        return "cmd_buffer";
    default:
        return event->work.self_ns == GS_NONE ? NULL : "other";
    }
}

bool gs_utrace_is_drawcall(const struct gs_event *event)
{
    return gs_event_has_work(event) &&
           (event->category == GS_CATEGORY_GPU_DRAW || event->category == GS_CATEGORY_GPU_DISPATCH);
}
