#include "reader/common/draft.h"

const struct gs_event gs_blank_event = {.work = {GS_WORK_MEMBERS(GS_WORK_NONE, GS_WORK_SKIP)}};

/* Each take function returns false to leave the argument a plain one. */
static bool take_work(struct gs_draft *draft, const struct gs_draft_arg *stored)
{
    const struct gs_arg *arg = &stored->arg;
    bool is_number = arg->type == GS_ARG_UINT || (arg->type == GS_ARG_INT && arg->as_int == -1);
    unsigned taken = 0;
#define TAKE(member, has_right_type, value)                          \
    if (stored->role == GS_ROLE_WORK_##member && (has_right_type)) { \
        draft->event.work.member = (value);                          \
        taken = 1U << GS_ROLE_WORK_##member;                         \
    }
#define TAKE_NUMBER(member, counts_up) TAKE(member, is_number, arg->as_uint)
#define TAKE_TEXT(member, is_name) \
    TAKE(member, arg->type == GS_ARG_TEXT, *arg->as_text ? arg->as_text : NULL)
    GS_WORK_MEMBERS(TAKE_NUMBER, TAKE_TEXT)
    draft->work_written |= taken;
    return taken;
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
    const struct gs_arg *duration = gs_draft_find(draft, GS_ROLE_DURATION);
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

void gs_draft_finish(struct gs_draft *draft, struct gs_input *input)
{
    struct gs_event *event = &draft->event;
    if (event->category != GS_CATEGORY_OTHER)
        event->category_name = NULL;
    if (!event->name && event->kind != GS_EVENT_END && event->kind != GS_EVENT_COUNTER)
        event->name = "";
    if (event->kind == GS_EVENT_INSTANT)
        resolve_instant(draft);
    if (event->kind == GS_EVENT_SPAN && event->end_ns < event->start_ns)
        gs_input_refuse(input, "a span ends before it starts");
    if (event->kind != GS_EVENT_RECORD)
        find_shader(draft);

    event->args = draft->args;
    for (size_t i = 0; i < draft->stored_count; i++) {
        if (take(draft, &draft->stored[i]))
            continue;
        if (draft->stored[i].role == GS_ROLE_WORK_self_ns && gs_event_has_work(event))
            gs_input_refuse(input, "a span's self_ns is not a whole number");
        if (event->arg_count == GS_EVENT_MAX_ARGS)
            gs_input_refuse(input, GS_TOO_MANY_ARGS);
        draft->args[event->arg_count++] = draft->stored[i].arg;
    }
}
