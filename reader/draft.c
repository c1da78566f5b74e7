#include "reader/draft.h"

#include "base/text.h"
#include "model/format/encoder.h"

const struct gs_event gs_blank_event = {
    .work = {GS_NONE, GS_NONE, GS_NONE, GS_NONE, NULL, NULL, NULL}};

const char *gs_draft_text(struct gs_draft *draft, struct gs_source *source, const void *text,
                          size_t length)
{
    if (length > GS_TEXT_MAX_BYTES) {
        gs_source_refuse(source, GS_TEXT_TOO_LONG);
        return NULL;
    }
    if (length >= GS_INPUT_MAX_EVENT_BYTES - draft->text_size) {
        gs_source_refuse(source, "an event is over the limit of 4 MiB");
        return NULL;
    }
    char *copy = memcpy(source->catalog->event_texts + draft->text_size, text, length);
    copy[length] = '\0';
    draft->text_size += length + 1;
    return copy;
}

const struct gs_arg *gs_draft_find(const struct gs_draft *draft, enum gs_role role,
                                   enum gs_arg_type type)
{
    for (size_t i = 0; i < draft->stored_count; i++)
        if (draft->stored[i].role == role && draft->stored[i].arg.type == type)
            return &draft->stored[i].arg;
    return NULL;
}

/* Each take_ function returns false to leave the argument a plain one. */
static bool take_number(struct gs_draft *draft, const struct gs_arg *arg, unsigned member,
                        uint64_t *number)
{
    if (arg->type != GS_ARG_UINT && !(arg->type == GS_ARG_INT && arg->as_int == -1))
        return false;
    *number = arg->as_uint;
    draft->work_written |= member;
    return true;
}

static bool take_text(struct gs_draft *draft, const struct gs_arg *arg, unsigned member,
                      const char **text)
{
    if (arg->type != GS_ARG_TEXT)
        return false;
    *text = *arg->as_text ? arg->as_text : NULL;
    draft->work_written |= member;
    return true;
}

static bool take_work(struct gs_draft *draft, const struct gs_draft_arg *stored)
{
    struct gs_work *work = &draft->event.work;
    const struct gs_arg *arg = &stored->arg;
    switch (stored->role) {
    case GS_ROLE_WORK_frame:
        return take_number(draft, arg, GS_WORK_FRAME, &work->frame);
    case GS_ROLE_WORK_submit:
        return take_number(draft, arg, GS_WORK_SUBMIT, &work->submit);
    case GS_ROLE_WORK_ordinal:
        return take_number(draft, arg, GS_WORK_ORDINAL, &work->ordinal);
    case GS_ROLE_WORK_self_ns:
        return take_number(draft, arg, GS_WORK_SELF, &work->self_ns);
    case GS_ROLE_WORK_command:
        return take_text(draft, arg, GS_WORK_COMMAND, &work->command);
    case GS_ROLE_WORK_labels:
        return take_text(draft, arg, GS_WORK_LABELS, &work->labels);
    case GS_ROLE_WORK_zone:
        return take_text(draft, arg, GS_WORK_ZONE, &work->zone);
    default:
        return false;
    }
}

static bool take_hash(struct gs_shader *shader, const struct gs_draft_arg *stored)
{
    if (stored->role == GS_ROLE_HASH_OF && stored->arg.type == GS_ARG_TEXT) {
        shader->hash_of = stored->arg.as_text;
        return true;
    }
    if (!stored->is_hash || !gs_role_is_hash(stored->role))
        return false;
    if (stored->role != GS_ROLE_HASH) {
        unsigned stage = stored->role - GS_ROLE_FIRST_STAGE;
        shader->stage_mask |= 1U << stage;
        shader->stage_hashes[stage] = stored->hash;
    }
    return true;
}

static bool take(struct gs_draft *draft, const struct gs_draft_arg *stored)
{
    const struct gs_event *event = &draft->event;
    if (stored->role == GS_ROLE_PLAIN || event->kind == GS_EVENT_RECORD)
        return false;
    if (stored->role == GS_ROLE_DURATION || stored->role == GS_ROLE_ASYNC_ID)
        return stored->arg.type == GS_ARG_UINT;
    return (event->shader && take_hash(&draft->shader, stored)) ||
           (gs_event_has_work(event) && take_work(draft, stored));
}

static void resolve_instant(struct gs_draft *draft)
{
    struct gs_event *event = &draft->event;
    const struct gs_arg *duration = gs_draft_find(draft, GS_ROLE_DURATION, GS_ARG_UINT);
    if (event->track->kind == GS_TRACK_PROCESS && event->category_name &&
        strcmp(event->category_name, GS_RECORD_CATEGORY) == 0) {
        event->kind = GS_EVENT_RECORD;
        event->category_name = NULL;
    } else if (duration) {
        event->kind = GS_EVENT_SPAN;
        event->end_ns = event->start_ns + duration->as_uint;
    }
}

static void find_shader(struct gs_draft *draft)
{
    for (size_t i = 0; i < draft->stored_count; i++) {
        if (draft->stored[i].role == GS_ROLE_HASH && draft->stored[i].is_hash) {
            static const struct gs_shader blank;
            draft->shader = blank;
            draft->shader.hash = draft->stored[i].hash;
            draft->event.shader = &draft->shader;
            return;
        }
    }
}

bool gs_draft_finish(struct gs_draft *draft, struct gs_source *source)
{
    struct gs_event *event = &draft->event;
    if (event->category != GS_CATEGORY_OTHER)
        event->category_name = NULL;
    if (!event->name && event->kind != GS_EVENT_END && event->kind != GS_EVENT_COUNTER)
        event->name = "";
    if (event->kind == GS_EVENT_INSTANT)
        resolve_instant(draft);
    if (event->kind == GS_EVENT_SPAN && event->end_ns < event->start_ns)
        return gs_source_refuse(source, "a span ends before it starts");
    if (event->kind != GS_EVENT_RECORD)
        find_shader(draft);

    event->args = draft->args;
    for (size_t i = 0; i < draft->stored_count; i++) {
        if (take(draft, &draft->stored[i]))
            continue;
        if (draft->stored[i].role == GS_ROLE_WORK_self_ns && gs_event_has_work(event))
            return gs_source_refuse(source, "a span's self_ns is not a whole number");
        if (event->arg_count == GS_EVENT_MAX_ARGS)
            return gs_source_refuse(source, GS_TOO_MANY_ARGS);
        draft->args[event->arg_count++] = draft->stored[i].arg;
    }
    return true;
}
