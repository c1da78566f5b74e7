#include "writer/forward/forward.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "model/options.h"
#include "writer/forward/tool.h"

#define TOOL_COUNT 2
#define MAX_OPEN_SPANS 65536

#define FOR_EACH_TOOL(i, set)                      \
    for (unsigned(i) = 0; (i) < TOOL_COUNT; (i)++) \
        if ((set) & (1U << (i)))

static const struct gs_tool *const all_tools[TOOL_COUNT] = {
    [GPUSPAN_NVTX] = &gs_nvtx_tool,
    [GPUSPAN_ROCTX] = &gs_roctx_tool,
};

GS_LOCK_RESET_BY_FORK(connect_lock);
static bool is_connected[TOOL_COUNT];

/* An async span: the tools choose their own ids. */
struct open_span {
    unsigned tools;
    uint64_t ranges[TOOL_COUNT];
};

GS_STATIC_MAP(open_spans, 12);
GS_LOCK_RESET_BY_FORK(spans_lock);
static atomic_size_t open_span_count;

static const char *connect_once(unsigned tool, bool is_asked_for)
{
    GS_KEEP_ERRNO;
    gs_mutex_lock(&connect_lock);
    const char *problem = is_connected[tool] ? NULL : all_tools[tool]->connect(is_asked_for);
    is_connected[tool] = !problem;
    gs_mutex_unlock(&connect_lock);
    return problem;
}

/* The other options don't matter until a trace opens, and it warns of them. */
static void warn_of_bad_switch(const struct gs_option *option, const char *text)
{
    if (strstr(option->flag, "forward"))
        gs_warn("ignoring %s=%.200s: expected %s", option->variable, text, option->accepts);
}

unsigned gs_forward_find(void)
{
    if (gs_options_disabled())
        return 0;
    GS_KEEP_ERRNO;
    static struct gs_options options; /* too large for a small thread's stack */
    gs_options_init(&options);
    gs_options_read_environment(&options, warn_of_bad_switch);
    const enum gs_switch switches[TOOL_COUNT] = {
        [GPUSPAN_NVTX] = options.forward_nvtx,
        [GPUSPAN_ROCTX] = options.forward_roctx,
    };
    unsigned found = 0;
    for (unsigned i = 0; i < TOOL_COUNT; i++) {
        if (switches[i] == GS_SWITCH_OFF)
            continue;
        const char *problem = connect_once(i, switches[i] == GS_SWITCH_ON);
        if (!problem)
            found |= 1U << i;
        else if (switches[i] == GS_SWITCH_ON)
            gs_warn("zones are not forwarded to %s: %s", all_tools[i]->name, problem);
    }
    return found;
}

const char *gs_forward_connect(gpuspan_tool tool)
{
    if ((unsigned)tool >= TOOL_COUNT)
        return "there is no such tool";
    return gs_options_disabled() ? "GPUSPAN_DISABLE is set" : connect_once(tool, true);
}

void gs_forward_push(unsigned tools, const char *name)
{
    GS_KEEP_ERRNO;
    FOR_EACH_TOOL (i, tools)
        all_tools[i]->push(name);
}

void gs_forward_pop(unsigned tools)
{
    GS_KEEP_ERRNO;
    FOR_EACH_TOOL (i, tools)
        all_tools[i]->pop();
}

void gs_forward_mark(unsigned tools, const char *name)
{
    GS_KEEP_ERRNO;
    FOR_EACH_TOOL (i, tools)
        all_tools[i]->mark(name);
}

void gs_forward_name_thread(unsigned tools, const char *name)
{
    GS_KEEP_ERRNO;
    FOR_EACH_TOOL (i, tools)
        all_tools[i]->name_thread(name);
}

static uint64_t span_key(const char *name, uint64_t id)
{
    return gs_hash_words((uint64_t[]){(uintptr_t)name, id}, 2);
}

/* Accepts NULL. */
static void end_span(struct open_span *span)
{
    if (!span)
        return;
    FOR_EACH_TOOL (i, span->tools)
        all_tools[i]->end(span->ranges[i]);
    free(span);
    open_span_count--;
}

void gs_forward_async_begin(unsigned tools, const char *name, uint64_t id)
{
    GS_KEEP_ERRNO;
    struct open_span *span = open_span_count < MAX_OPEN_SPANS ? malloc(sizeof *span) : NULL;
    if (!span) {
        GS_WARN_ONCE("too many async spans are open; some are not forwarded");
        return;
    }
    open_span_count++;
    span->tools = tools;
    FOR_EACH_TOOL (i, tools)
        span->ranges[i] = all_tools[i]->start(name);

    uint64_t key = span_key(name, id);
    gs_mutex_lock(&spans_lock);
    struct open_span *replaced = gs_map_remove(&open_spans, key);
    bool is_kept = gs_map_put(&open_spans, key, span);
    gs_mutex_unlock(&spans_lock);
    end_span(replaced);
    end_span(is_kept ? NULL : span);
}

void gs_forward_async_end(const char *name, uint64_t id)
{
    if (open_span_count == 0)
        return;
    GS_KEEP_ERRNO;
    uint64_t key = span_key(name, id);
    gs_mutex_lock(&spans_lock);
    struct open_span *span = gs_map_remove(&open_spans, key);
    gs_mutex_unlock(&spans_lock);
    end_span(span);
}
