#include "model/event_copy.h"

#include "base/text.h"

static struct gs_shader *shader_of(struct gs_event_copy *copy)
{
    return (struct gs_shader *)&copy->args[copy->event.arg_count];
}

static size_t fixed_size(const struct gs_event *event)
{
    return sizeof(struct gs_event_copy) + gs_stored_arg_count(event) * sizeof(struct gs_arg) +
           (event->shader ? sizeof(struct gs_shader) : 0);
}

/* Lists the members that point to a text that must be copied, always in the same order. */
static size_t list_texts(struct gs_event *event, const char **members[GS_EVENT_COPY_MAX_TEXTS])
{
    struct gs_arg *args = (struct gs_arg *)event->args;
    bool copies_names = !event->has_static_names;
    size_t count = 0;
    if (copies_names)
        members[count++] = &event->name;
    members[count++] = &event->category_name;
    if (gs_event_has_work(event)) {
#define LIST_TEXT(member, is_name)  \
    if (copies_names || !(is_name)) \
        members[count++] = &event->work.member;
        GS_WORK_MEMBERS(GS_WORK_SKIP, LIST_TEXT)
    }
    if (event->shader)
        members[count++] = (const char **)&event->shader->hash_of;
    for (size_t i = 0; i < gs_stored_arg_count(event); i++) {
        if (copies_names)
            members[count++] = &args[i].name;
        if (args[i].type == GS_ARG_TEXT)
            members[count++] = &args[i].as_text;
    }
    return count;
}

void gs_event_copy_plan(struct gs_event_copy_plan *plan, const struct gs_event *event)
{
    size_t size = fixed_size(event);
    plan->event = event;
    plan->text_count = list_texts((struct gs_event *)event, plan->texts);
    for (size_t i = 0; i < plan->text_count; i++) {
        plan->lengths[i] = *plan->texts[i] ? strnlen(*plan->texts[i], GS_TEXT_COPIED_BYTES) : 0;
        size += plan->lengths[i] + 1;
    }
    plan->size = (size + 7) & ~(size_t)7;
}

void gs_event_copy_write(const struct gs_event_copy_plan *plan, struct gs_event_copy *copy)
{
    const struct gs_event *event = plan->event;
    copy->size = plan->size;
    copy->event = *event;
    copy->event.arg_count = gs_stored_arg_count(event);
    for (size_t i = 0; i < copy->event.arg_count; i++)
        copy->args[i] = event->args[i];
    if (event->shader)
        *shader_of(copy) = *event->shader;
    char *text = (char *)copy + fixed_size(event);
    for (size_t i = 0; i < plan->text_count; i++) {
        if (plan->lengths[i])
            memcpy(text, *plan->texts[i], plan->lengths[i]);
        text += plan->lengths[i];
        *text++ = '\0';
    }
}

struct gs_event *gs_event_copy_open(struct gs_event_copy *copy)
{
    struct gs_event *event = &copy->event;
    event->args = copy->args;
    if (event->shader)
        event->shader = shader_of(copy);
    const char *text = (const char *)copy + fixed_size(event);
    const char **members[GS_EVENT_COPY_MAX_TEXTS];
    size_t text_count = list_texts(event, members);
    for (size_t i = 0; i < text_count; i++, text += strlen(text) + 1)
        if (*members[i])
            *members[i] = text;
    return event;
}

struct gs_event_copy *gs_event_copy_create(const struct gs_event *event)
{
    struct gs_event_copy_plan plan;
    gs_event_copy_plan(&plan, event);
    struct gs_event_copy *copy = malloc(plan.size);
    if (copy) {
        gs_event_copy_write(&plan, copy);
        gs_event_copy_open(copy);
    }
    return copy;
}
