/* A whole trace in memory, and ways to ask about it. All of it lives until the test ends. */
#ifndef GPUSPAN_TESTS_VULKAN_TRACE_H
#define GPUSPAN_TESTS_VULKAN_TRACE_H

#include "base/array.h"
#include "model/losses.h"
#include "reader/reader.h"
#include "tests/support/test.h"

/* In file order. Walk it with GS_ARRAY_FOR_EACH. */
struct gs_events {
    const struct gs_event *items;
    size_t count;
};

struct gs_trace {
    enum gs_read_status status;
    struct gs_events events;
};

#define GS_ONLY(category) (1U << GS_CATEGORY_##category)
#define GS_SHADED (GS_ONLY(GPU_DRAW) | GS_ONLY(GPU_DISPATCH))
#define GS_ACTIONS (GS_SHADED | GS_ONLY(GPU_COPY))
#define GS_GPU_WORK (GS_ACTIONS | GS_ONLY(GPU_PASS) | GS_ONLY(GPU_SUBMIT))

/* A file or a folder. It may be cut short or still empty, but not damaged. */
struct gs_trace gs_trace_read(const char *path);

/* The events of the categories whose bits are set. */
struct gs_events gs_trace_select(struct gs_trace trace, unsigned categories);
/* The events or records of that name. */
struct gs_events gs_events_named(struct gs_events events, const char *name);
#define GS_TRACE_COUNT(trace, category) gs_trace_select(trace, GS_ONLY(category)).count
/* The one event of that name. */
const struct gs_event *gs_events_find(struct gs_events events, const char *name);

/* An argument of the end records, such as "untimed", summed over the processes. */
uint64_t gs_trace_total(struct gs_trace trace, const char *name);
/* It is complete, with nothing dropped or untimed. */
void gs_assert_trace_whole(struct gs_trace trace);
/* How far GPU times may be from the host's clock, by the trace's own account. */
uint64_t gs_trace_clock_error_ns(struct gs_trace trace);

/* The event must have the argument. */
uint64_t gs_event_number(const struct gs_event *event, const char *name);
const char *gs_event_text(const struct gs_event *event, const char *name);
/* How many calls a span stands for. */
uint64_t gs_event_calls(const struct gs_event *span);
void gs_assert_within(const struct gs_event *inner, const struct gs_event *outer);

/* A line for each event, for one comparison that shows all that differs. */
const char *gs_events_describe(struct gs_events events,
                               const char *(*describe)(const struct gs_event *event));
const char *gs_describe_name(const struct gs_event *event);
const char *gs_describe_command(const struct gs_event *event);

#endif
