#include "tests/vulkan/trace.h"

#include <inttypes.h>

#include "base/bytes.h"

struct loaded {
    struct gs_reader *reader; /* owns the tracks */
    GS_ARRAY(struct gs_event) events;
};

static void *keep(const void *data, size_t size)
{
    return data && size ? memcpy(gs_test_alloc(size), data, size) : NULL;
}

static const char *keep_text(const char *text)
{
    return text ? keep(text, strlen(text) + 1) : NULL;
}

static bool keep_event(void *context, const struct gs_event *event)
{
    struct gs_event *copy = GS_ARRAY_PUSH(&((struct loaded *)context)->events);
    if (!copy)
        return false;
    *copy = *event;
    copy->name = keep_text(event->name);
    copy->category_name = keep_text(event->category_name);
    copy->work.command = keep_text(event->work.command);
    copy->work.labels = keep_text(event->work.labels);
    copy->work.zone = keep_text(event->work.zone);

    struct gs_shader *shader = keep(event->shader, sizeof *shader);
    if (shader)
        shader->hash_of = keep_text(shader->hash_of);
    copy->shader = shader;

    struct gs_arg *args = keep(event->args, event->arg_count * sizeof *args);
    for (size_t i = 0; args && i < event->arg_count; i++) {
        args[i].name = keep_text(args[i].name);
        if (args[i].type == GS_ARG_TEXT)
            args[i].as_text = keep_text(args[i].as_text);
    }
    copy->args = args;
    return true;
}

static void release(void *context)
{
    struct loaded *loaded = context;
    gs_reader_destroy(loaded->reader);
    GS_ARRAY_FINISH(&loaded->events);
}

struct gs_trace gs_trace_read(const char *path)
{
    struct loaded *loaded = gs_test_alloc(sizeof *loaded);
    loaded->reader = gs_reader_create(keep_event, loaded);
    assert_non_null(loaded->reader);
    gs_test_defer(release, loaded);
    enum gs_read_status status = gs_reader_read(loaded->reader, path);
    if (status > GS_READ_EMPTY)
        gs_test_fail("%s", gs_reader_error(loaded->reader));
    return (struct gs_trace){status, {loaded->events.items, loaded->events.count}};
}

static struct gs_events filter(struct gs_events events, unsigned categories, const char *name)
{
    struct gs_event *items = gs_test_alloc((events.count + 1) * sizeof *items);
    size_t count = 0;
    GS_ARRAY_FOR_EACH (event, &events) {
        if (categories >> event->category & 1 &&
            (!name || (event->name && strcmp(event->name, name) == 0)))
            items[count++] = *event;
    }
    return (struct gs_events){items, count};
}

struct gs_events gs_trace_select(struct gs_trace trace, unsigned categories)
{
    return filter(trace.events, categories, NULL);
}

struct gs_events gs_events_named(struct gs_events events, const char *name)
{
    return filter(events, ~0U, name);
}

const struct gs_event *gs_events_find(struct gs_events events, const char *name)
{
    struct gs_events found = gs_events_named(events, name);
    if (found.count != 1)
        gs_test_fail("%zu events are named \"%s\"", found.count, name);
    return found.items;
}

uint64_t gs_trace_total(struct gs_trace trace, const char *name)
{
    struct gs_events ends = gs_events_named(trace.events, GS_RECORD_END);
    assert_true(ends.count > 0);
    uint64_t total = 0;
    GS_ARRAY_FOR_EACH (end, &ends)
        total += gs_event_find_arg(end, name) ? gs_event_number(end, name) : 0;
    return total;
}

void gs_assert_trace_whole(struct gs_trace trace)
{
    assert_int_equal(trace.status, GS_READ_COMPLETE);
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++) {
        uint64_t count = gs_trace_total(trace, gs_loss_name(loss));
        if (count > 0 && gs_loss_kind(loss) != GS_LOSS_KIND_FILTERED)
            gs_test_fail("%s is %" PRIu64, gs_loss_name(loss), count);
    }
}

uint64_t gs_trace_clock_error_ns(struct gs_trace trace)
{
    struct gs_events devices = gs_events_named(trace.events, GS_RECORD_DEVICE);
    uint64_t greatest_ns = 0;
    GS_ARRAY_FOR_EACH (device, &devices) {
        if (!gs_event_find_arg(device, "clock_error_ns"))
            continue;
        uint64_t error_ns = gs_event_number(device, "clock_error_ns");
        greatest_ns = error_ns > greatest_ns ? error_ns : greatest_ns;
    }
    return greatest_ns;
}

static const struct gs_arg *require_arg(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = gs_event_find_arg(event, name);
    if (!arg)
        gs_test_fail("\"%s\" has no argument %s", event->name, name);
    return arg;
}

uint64_t gs_event_number(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = require_arg(event, name);
    assert_true(arg->type == GS_ARG_UINT || arg->type == GS_ARG_INT);
    return arg->as_uint;
}

const char *gs_event_text(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = require_arg(event, name);
    assert_int_equal(arg->type, GS_ARG_TEXT);
    return arg->as_text;
}

uint64_t gs_event_calls(const struct gs_event *span)
{
    return gs_event_find_arg(span, GS_ARG_CALLS) ? gs_event_number(span, GS_ARG_CALLS) : 1;
}

void gs_assert_within(const struct gs_event *inner, const struct gs_event *outer)
{
    if (inner->start_ns < outer->start_ns || inner->end_ns > outer->end_ns)
        gs_test_fail("\"%s\" (%" PRIu64 " to %" PRIu64 ") is outside \"%s\" (%" PRIu64
                     " to %" PRIu64 ")",
                     inner->name, inner->start_ns, inner->end_ns, outer->name, outer->start_ns,
                     outer->end_ns);
}

const char *gs_events_describe(struct gs_events events,
                               const char *(*describe)(const struct gs_event *event))
{
    struct gs_bytes lines = {0};
    GS_ARRAY_FOR_EACH (event, &events) {
        gs_bytes_append_text(&lines, describe(event));
        gs_bytes_append_text(&lines, "\n");
    }
    gs_bytes_append(&lines, "", 1);
    assert_false(lines.failed);
    gs_test_defer(free, lines.items);
    return (const char *)lines.items;
}

const char *gs_describe_name(const struct gs_event *event)
{
    return event->name;
}

const char *gs_describe_command(const struct gs_event *event)
{
    return event->work.command ? event->work.command : "(none)";
}
