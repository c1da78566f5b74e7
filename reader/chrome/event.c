#include "reader/chrome/event.h"

#include <string.h>

#include "base/hash.h"

static bool parse_id(const char *text, uint32_t *id)
{
    uint64_t value = 0;
    bool is_valid = gs_chrome_parse_whole(text, &value) && value <= UINT32_MAX;
    *id = (uint32_t)value;
    return is_valid;
}

/* An absent one is 0. */
static bool parse_hex(const char *text, uint64_t *value)
{
    return !text || gs_hash_parse(text, value);
}

static uint64_t number_arg(const struct gs_chrome_event *object, const char *name)
{
    uint64_t number = gs_chrome_number_arg(&object->json, name);
    return number == GS_NONE ? 0 : number;
}

bool gs_chrome_declares_own_process(const struct gs_chrome_object *json)
{
    return gs_chrome_member_is(json, GS_MEMBER_PH, "M") &&
           gs_chrome_member_is(json, GS_MEMBER_NAME, "process_name") &&
           gs_chrome_number_arg(json, "format") != GS_NONE;
}

static bool declare_process(struct gs_chrome_event *object, uint32_t pid)
{
    struct gs_source *source = object->source;
    struct gs_process declared = {.pid = pid, .name = gs_chrome_text_arg(&object->json, "name")};
    const char *id = gs_chrome_text_arg(&object->json, "process_id");
    if (!gs_source_check_format(source, number_arg(object, "format")))
        return false;
    if (!id || !gs_hash_parse(id, &declared.id))
        return gs_source_refuse(source, "a process has no valid process_id");
    struct gs_source_process *process = gs_source_declare_process(source, &declared);
    if (!process)
        return false;
    if (process->process.pid != pid)
        return gs_source_refuse(source, "a process has two pids");
    return gs_map_put(&object->processes_by_pid, pid, process) ||
           gs_input_out_of_memory(&source->input);
}

static uint64_t lane_key(const struct gs_source_process *process, uint32_t tid)
{
    return (uint64_t)process->own_track.track.index << 32 | tid;
}

static bool declare_lane(struct gs_chrome_event *object, struct gs_source_process *process,
                         uint32_t tid)
{
    const char *kind = gs_chrome_text_arg(&object->json, "kind");
    if (!kind)
        return gs_source_refuse(object->source, "a track has no kind");
    struct gs_track declared = {
        .index = (uint32_t)number_arg(object, "track"),
        .kind = gs_track_kind_from_name(kind),
        .tid = (uint32_t)number_arg(object, "tid"),
        .name = gs_chrome_text_arg(&object->json, "track_name"),
        .api = gs_chrome_text_arg(&object->json, "api"),
        .timing = gs_chrome_text_arg(&object->json, "timing"),
    };
    struct gs_source_track *track = gs_source_declare_track(object->source, process, &declared);
    return track && gs_source_declare_lane(object->source, lane_key(process, tid), track);
}

static bool parse_phase(const char *phase, enum gs_event_kind *kind)
{
    static const char letters[] = {
        [GS_EVENT_SPAN] = 'X',        [GS_EVENT_BEGIN] = 'B',      [GS_EVENT_END] = 'E',
        [GS_EVENT_ASYNC_BEGIN] = 'b', [GS_EVENT_ASYNC_STEP] = 'n', [GS_EVENT_ASYNC_END] = 'e',
        [GS_EVENT_INSTANT] = 'i',     [GS_EVENT_COUNTER] = 'C',
    };
    const char *letter = memchr(letters, *phase, sizeof letters);
    if (!letter || phase[1] != '\0')
        return false;
    *kind = (enum gs_event_kind)(letter - letters);
    return true;
}

static bool read_counter(struct gs_chrome_event *object)
{
    struct gs_event *event = &object->draft.event;
    event->name = NULL;
    return gs_chrome_arg_as_double(gs_chrome_arg(&object->json, "value"), &event->value) ||
           gs_source_refuse(object->source, "a counter has no value");
}

static bool read_args(struct gs_chrome_event *object)
{
    if (object->json.excess_args)
        return gs_source_refuse(object->source, "an event has too many arguments");
    for (size_t i = 0; i < object->json.arg_count; i++) {
        const struct gs_arg *arg = &object->json.args[i];
        struct gs_draft_arg *stored = gs_draft_add(&object->draft, object->source);
        if (!stored)
            return false;
        stored->arg = *arg;
        stored->role = gs_role_of(arg->name);
        stored->is_hash = gs_role_is_hash(stored->role) && arg->type == GS_ARG_TEXT &&
                          gs_hash_parse(arg->as_text, &stored->hash);
    }
    return true;
}

static bool emit(struct gs_chrome_event *object, const struct gs_source_track *track)
{
    struct gs_source *source = object->source;
    const char *const *members = object->json.members;
    struct gs_event *event = &object->draft.event;
    if (!parse_phase(members[GS_MEMBER_PH], &event->kind))
        return gs_source_refuse(source, "an event's \"ph\" is unknown");
    if (!gs_chrome_parse_microseconds(members[GS_MEMBER_TS], &event->start_ns))
        return gs_source_refuse(source, "an event has no valid \"ts\"");
    uint64_t late_ns;
    if (gs_chrome_parse_whole(members[GS_MEMBER_LATE], &late_ns) && late_ns <= event->start_ns)
        event->start_ns -= late_ns;
    if (event->kind == GS_EVENT_SPAN) {
        if (!gs_chrome_parse_microseconds(members[GS_MEMBER_DUR], &event->end_ns))
            return gs_source_refuse(source, "a span has no valid \"dur\"");
        event->end_ns += event->start_ns;
    }
    if (!parse_hex(members[GS_MEMBER_ID], &event->async_id) ||
        !parse_hex(members[GS_MEMBER_STARTS_FLOW], &event->flow_out) ||
        !parse_hex(members[GS_MEMBER_ENDS_FLOW], &event->flow_in))
        return gs_source_refuse(source, "an id is not 16 hex digits");
    uint64_t more_flows;
    if (gs_chrome_parse_whole(members[GS_MEMBER_MORE_FLOWS], &more_flows) &&
        more_flows <= GS_MAX_MORE_FLOWS)
        event->more_flows_out = (uint32_t)more_flows;

    event->track = &track->track;
    event->name = members[GS_MEMBER_NAME];
    event->category_name = members[GS_MEMBER_CAT];
    if (event->category_name)
        event->category = gs_category_from_name(event->category_name);
    if (event->kind == GS_EVENT_COUNTER ? !read_counter(object) : !read_args(object))
        return false;
    return gs_draft_finish(&object->draft, source) && gs_source_emit(source, track, event);
}

bool gs_chrome_event_deliver(struct gs_chrome_event *object)
{
    struct gs_source *source = object->source;
    const struct gs_chrome_object *json = &object->json;
    uint32_t pid;
    uint32_t tid;
    gs_draft_start(&object->draft);
    if (!object->json.members[GS_MEMBER_PH] || !parse_id(object->json.members[GS_MEMBER_PID], &pid))
        return gs_source_refuse(source, "an event has no valid \"ph\" and \"pid\"");
    bool is_metadata = gs_chrome_member_is(json, GS_MEMBER_PH, "M");
    if (is_metadata && gs_chrome_member_is(json, GS_MEMBER_NAME, "process_name"))
        return declare_process(object, pid);

    struct gs_source_process *process = gs_map_get(&object->processes_by_pid, pid);
    if (!process)
        return gs_source_refuse(source, "an event's process was not declared");
    /* A flow's id is also on the event that it belongs to. */
    if (gs_chrome_member_is(json, GS_MEMBER_PH, "s") ||
        gs_chrome_member_is(json, GS_MEMBER_PH, "f") ||
        (is_metadata && !gs_chrome_member_is(json, GS_MEMBER_NAME, "thread_name")))
        return true;
    object->draft.event.is_global = gs_chrome_member_is(json, GS_MEMBER_S, "g");
    if (object->draft.event.is_global || gs_chrome_member_is(json, GS_MEMBER_S, "p"))
        return emit(object, &process->own_track);

    if (!parse_id(object->json.members[GS_MEMBER_TID], &tid))
        return gs_source_refuse(source, "an event has no valid \"tid\"");
    if (is_metadata)
        return declare_lane(object, process, tid);
    const struct gs_source_track *track = gs_map_get(&source->lanes, lane_key(process, tid));
    return track ? emit(object, track)
                 : gs_source_refuse(source, "an event's track was not declared");
}
