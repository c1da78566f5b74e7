#include "tests/history/contents.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static uint64_t number_arg(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = gs_event_find_arg(event, name);
    return arg ? arg->as_uint : GS_NONE;
}

static void take_record(struct gs_contents *contents, const struct gs_event *record)
{
    if (strcmp(record->name, GS_RECORD_NOTICE) == 0)
        contents->notices =
            gs_test_format("%s%s\n", contents->notices, gs_event_find_arg(record, "text")->as_text);
    if (strcmp(record->name, GS_RECORD_END) == 0)
        contents->dropped += number_arg(record, "dropped");
    if (strcmp(record->name, GS_RECORD_HISTORY) != 0)
        return;
    assert_true(GS_ARRAY_RESERVE(&contents->writes, 1));
    contents->writes.items[contents->writes.count++] = (struct gs_seen_write){
        .cause = gs_test_format("%s", gs_event_find_arg(record, "cause")->as_text),
        .is_shortened = gs_event_find_arg(record, "shortened")->as_bool,
        .let_go = number_arg(record, "let_go"),
        .start_ns = number_arg(record, "start_ns"),
        .end_ns = number_arg(record, "end_ns"),
        .first_frame = number_arg(record, "first_frame"),
        .last_frame = number_arg(record, "last_frame"),
        .slow_frame = number_arg(record, "slow_frame"),
        .slow_ns = number_arg(record, "slow_ns"),
    };
}

static bool take_event(void *context, const struct gs_event *event)
{
    struct gs_contents *contents = context;
    if (event->kind == GS_EVENT_RECORD)
        take_record(contents, event);
    assert_true(GS_ARRAY_RESERVE(&contents->events, 1));
    struct gs_seen_event *seen = &contents->events.items[contents->events.count++];
    *seen = (struct gs_seen_event){
        .kind = event->kind,
        .frame = gs_event_has_work(event) ? event->work.frame : number_arg(event, "frame"),
        .start_ns = event->start_ns,
    };
    bool is_action = gs_category_is_action(event->category);
    const char *name = is_action ? gs_category_name(event->category) : event->name;
    (void)snprintf(seen->name, sizeof seen->name, "%s", name ? name : "");
    return true;
}

static void release(void *object)
{
    struct gs_contents *contents = object;
    GS_ARRAY_FINISH(&contents->events);
    GS_ARRAY_FINISH(&contents->writes);
}

struct gs_contents *gs_contents_of(const char *path)
{
    struct gs_contents *contents = gs_test_alloc(sizeof *contents);
    gs_test_defer(release, contents);
    contents->notices = "";
    struct gs_reader *reader = gs_reader_create(take_event, contents);
    contents->status = gs_reader_read(reader, path);
    gs_reader_destroy(reader);
    return contents;
}

struct gs_contents *gs_whole_contents_of(const char *path)
{
    struct gs_contents *contents = gs_contents_of(path);
    assert_int_equal(contents->status, GS_READ_COMPLETE);
    assert_int_equal(contents->dropped, 0);
    return contents;
}

size_t gs_count_named(const struct gs_contents *contents, const char *name)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (event, &contents->events)
        count += strcmp(event->name, name) == 0;
    return count;
}

size_t gs_count_of_kind(const struct gs_contents *contents, enum gs_event_kind kind)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (event, &contents->events)
        count += event->kind == kind;
    return count;
}

const char *gs_frames_with(const struct gs_contents *contents, const char *name)
{
    uint64_t end = 0;
    GS_ARRAY_FOR_EACH (event, &contents->events)
        if (event->frame != GS_NONE && event->frame >= end)
            end = event->frame + 1;
    size_t *counts = gs_test_alloc((end + 1) * sizeof *counts);
    GS_ARRAY_FOR_EACH (event, &contents->events)
        if (event->frame != GS_NONE)
            counts[event->frame] += strcmp(event->name, name) == 0;

    const char *text = "";
    for (uint64_t first = 0, last = 0; first < end; first = ++last) {
        if (!counts[first])
            continue;
        while (counts[last + 1] == counts[first])
            last++;
        text = gs_test_format("%s%s%" PRIu64 "%s:%zu", text, *text ? " " : "", first,
                              last > first ? gs_test_format("-%" PRIu64, last) : "", counts[first]);
    }
    return text;
}

const char *gs_writes_of(const struct gs_contents *contents)
{
    const char *text = "";
    GS_ARRAY_FOR_EACH (write, &contents->writes) {
        text = gs_test_format("%s%s%s", text, *text ? ", " : "", write->cause);
        if (write->first_frame != GS_NONE)
            text = gs_test_format("%s %" PRIu64 "-%" PRIu64, text, write->first_frame,
                                  write->last_frame);
    }
    return text;
}
