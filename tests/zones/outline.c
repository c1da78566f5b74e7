#include "tests/zones/outline.h"

#include <inttypes.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) static void add(struct gs_bytes *text, const char *format,
                                                      ...)
{
    char part[5000];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    gs_bytes_append_text(text, part);
}

static void add_args(struct gs_bytes *text, const struct gs_event *event)
{
    size_t count = 0;
    for (const struct gs_arg *arg = event->args; arg != event->args + event->arg_count; arg++) {
        if (strcmp(arg->name, "frame") == 0)
            continue;
        add(text, "%s%s=", count++ ? "," : "(", arg->name);
        if (arg->type == GS_ARG_UINT)
            add(text, "%" PRIu64, arg->as_uint);
        else if (arg->type == GS_ARG_INT)
            add(text, "%" PRId64, arg->as_int);
        else if (arg->type == GS_ARG_DOUBLE)
            add(text, "%g", arg->as_double);
        else if (arg->type == GS_ARG_BOOL)
            add(text, "%s", arg->as_bool ? "true" : "false");
        else
            add(text, "'%s'", arg->as_text);
    }
    add(text, "%s", count ? ")" : "");
}

static void add_name(struct gs_bytes *text, const struct gs_event *event)
{
    add(text, "%s", event->name);
    if (event->category != GS_CATEGORY_CPU_ZONE && event->category != GS_CATEGORY_FRAME)
        add(text, "[%s]", gs_event_category_name(event));
    const struct gs_arg *arg = gs_event_find_arg(event, "frame");
    uint64_t frame = arg ? arg->as_uint : event->work.frame;
    if (frame != GS_NONE)
        add(text, "@%" PRIu64, frame);
}

static void add_event(struct gs_bytes *text, const struct gs_event *event)
{
    add(text, "%s", text->count ? " " : "");
    switch (event->kind) {
    case GS_EVENT_COUNTER:
        add(text, "=%g", event->value);
        return;
    case GS_EVENT_END:
        add(text, "}");
        break;
    case GS_EVENT_ASYNC_END:
        add(text, "%" PRIu64 "<", event->async_id);
        break;
    case GS_EVENT_ASYNC_BEGIN:
    case GS_EVENT_ASYNC_STEP:
        add(text, "%" PRIu64 "%c", event->async_id, event->kind == GS_EVENT_ASYNC_STEP ? '.' : '>');
        add_name(text, event);
        break;
    default:
        add(text, "%s", event->kind != GS_EVENT_INSTANT ? "" : event->is_global ? "!!" : "!");
        add_name(text, event);
    }
    add_args(text, event);
    add(text, "%s", event->kind == GS_EVENT_BEGIN ? "{" : "");
}

/* Each record of counts has the totals so far. */
static void take_losses(struct outline *outline, const struct gs_event *record)
{
    for (size_t i = 0; i < record->arg_count; i++) {
        enum gs_loss loss = gs_loss_from_name(record->args[i].name);
        if (!loss)
            continue;
        outline->loss_count += record->args[i].as_uint - outline->losses[loss];
        outline->losses[loss] = record->args[i].as_uint;
    }
}

static void take_record(struct outline *outline, const struct gs_event *record)
{
    const struct gs_arg *window = gs_event_find_arg(record, "window");
    const struct gs_arg *every = gs_event_find_arg(record, "every");
    if (strcmp(record->name, GS_RECORD_PROCESS) == 0) {
        outline->window = window ? gs_test_format("%s", window->as_text) : NULL;
        outline->every = every ? every->as_uint : 0;
    }
    if (strcmp(record->name, GS_RECORD_NOTICE) == 0)
        outline->notices = gs_test_format("%s%s\n", outline->notices, record->args[0].as_text);
    take_losses(outline, record);
}

static bool take(void *context, const struct gs_event *event)
{
    struct outline *outline = context;
    outline->counts[event->kind]++;
    while (outline->tracks.count <= event->track->index) {
        struct outline_track *added = GS_ARRAY_PUSH(&outline->tracks);
        if (!added)
            return false;
        *added = (struct outline_track){0};
    }
    struct outline_track *track = &outline->tracks.items[event->track->index];
    if (!track->name)
        track->name = event->track->kind == GS_TRACK_PROCESS
                          ? "process"
                          : gs_test_format("%s", event->track->name);
    if (event->kind == GS_EVENT_TRACK_NAME)
        track->name = gs_test_format("%s", event->name);
    else if (event->kind == GS_EVENT_RECORD)
        take_record(outline, event);
    else
        add_event(&track->text, event);
    return true;
}

static void release(void *context)
{
    struct outline *outline = context;
    GS_ARRAY_FOR_EACH (track, &outline->tracks)
        gs_bytes_finish(&track->text);
    GS_ARRAY_FINISH(&outline->tracks);
}

const struct outline *read_outline(const char *path)
{
    struct outline *outline = gs_test_alloc(sizeof *outline);
    outline->notices = "";
    gs_test_defer(release, outline);
    struct gs_reader *reader = gs_reader_create(take, outline);
    outline->status = gs_reader_read(reader, path);
    if (outline->status == GS_READ_FAILED)
        gs_test_fail("%s", gs_reader_error(reader));
    gs_reader_destroy(reader);
    GS_ARRAY_FOR_EACH (track, &outline->tracks)
        gs_bytes_append(&track->text, "", 1);
    return outline;
}

const struct outline *read_whole(const char *path)
{
    const struct outline *outline = read_outline(path);
    assert_int_equal(outline->status, GS_READ_COMPLETE);
    assert_int_equal(outline->loss_count, 0);
    return outline;
}

const char *track_text(const struct outline *outline, const char *track)
{
    GS_ARRAY_FOR_EACH (candidate, &outline->tracks)
        if (candidate->name && strcmp(candidate->name, track) == 0)
            return (const char *)candidate->text.items;
    return "";
}

struct gs_result run_scenario(const char *scenario, const char *path)
{
    struct gs_result result = GS_RUN_OK(.argv = GS_LIST(GUEST, scenario, path));
    assert_string_equal(result.err, "");
    return result;
}

struct gs_result run_traced(const char *scenario, const char *path, const char *variable)
{
    return GS_RUN_OK(.argv = GS_LIST(GUEST, scenario),
                     .env =
                         GS_LIST("GPUSPAN=1", gs_test_format("GPUSPAN_OUTPUT=%s", path), variable));
}
