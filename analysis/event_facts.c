#include "analysis/event_facts.h"

bool gs_is_zone(const struct gs_event *event)
{
    if (gs_event_has_work(event))
        return gs_queue_api_from_name(event->track->api) == GS_QUEUE_API_PROGRAM;
    if (event->kind == GS_EVENT_SPAN)
        return event->category == GS_CATEGORY_CPU_ZONE || event->category == GS_CATEGORY_OTHER;
    return event->kind == GS_EVENT_BEGIN || event->kind == GS_EVENT_ASYNC_BEGIN;
}

uint64_t gs_call_size(const struct gs_event *span)
{
    static const char *const prefixes[] = {"groups_",  "global_", "grid_",    "block_",
                                           "vertices", "indices", "instances"};
    uint64_t size = 0;
    for (size_t i = 0; i < span->arg_count; i++) {
        const struct gs_arg *arg = &span->args[i];
        for (size_t j = 0; j < GS_COUNT_OF(prefixes); j++)
            if ((arg->type == GS_ARG_UINT || arg->type == GS_ARG_INT) && arg->as_int > 0 &&
                *arg->name == *prefixes[j] &&
                strncmp(arg->name, prefixes[j], strlen(prefixes[j])) == 0)
                size = (size ? size : 1) * arg->as_uint;
    }
    return size;
}

const char *gs_cost_name(const struct gs_cost *cost, char text[GS_COST_NAME_SIZE])
{
    if (cost->kind != GS_COST_REMAINDER)
        return cost->span->name;
    const char *words = gs_remainder_words(cost->span);
    size_t length = strnlen(cost->span->name, GS_COST_NAME_SIZE - strlen(words) - 2);
    memcpy(text, cost->span->name, length);
    stpcpy(stpcpy(text + length, " "), words);
    return text;
}

uint64_t gs_unranked_ns(gs_container_times *times, const struct gs_event *span)
{
    bool is_pass = span->category == GS_CATEGORY_GPU_PASS;
    struct gs_busy_time *busy = NULL;
    if (is_pass || span->category == GS_CATEGORY_GPU_SUBMIT)
        busy = GS_STORE_GET(times, 2 * (uint64_t)span->track->index + is_pass);
    return busy ? gs_busy_time_add(busy, span->start_ns, span->end_ns)
                : span->end_ns - span->start_ns;
}

void gs_container_times_finish(gs_container_times *times)
{
    GS_ARRAY_FOR_EACH (busy, times)
        gs_busy_time_finish(*busy);
    GS_STORE_FINISH(times, NULL);
}
