#include "model/event.h"

#include "base/text.h"

#define NAME(enumerator, name) name,
#define STAGE_NAME(enumerator, name, bit) name,
#define HASH_NAME(enumerator, name, bit) name "_hash",
static const char *const category_names[] = {GS_CATEGORIES(NAME)};
static const char *const stage_names[] = {GS_STAGES(STAGE_NAME)};
static const char *const stage_arg_names[] = {GS_STAGES(HASH_NAME)};

static const char *const track_kind_names[GS_TRACK_KIND_COUNT] = {
    [GS_TRACK_PROCESS] = "process", [GS_TRACK_THREAD] = "thread", [GS_TRACK_QUEUE] = "queue",
    [GS_TRACK_COUNTER] = "counter", [GS_TRACK_OTHER] = "other",
};

const char *gs_category_name(enum gs_category category)
{
    return category_names[category];
}

enum gs_category gs_category_from_name(const char *name)
{
    size_t index = gs_text_index(name, category_names, GS_CATEGORY_COUNT);
    return index < GS_CATEGORY_COUNT ? index : GS_CATEGORY_OTHER;
}

const char *gs_event_category_name(const struct gs_event *event)
{
    if (event->kind == GS_EVENT_RECORD)
        return GS_RECORD_CATEGORY;
    if (event->category == GS_CATEGORY_OTHER && event->category_name)
        return event->category_name;
    return category_names[event->category];
}

const char *gs_track_kind_name(enum gs_track_kind kind)
{
    return track_kind_names[kind];
}

enum gs_track_kind gs_track_kind_from_name(const char *name)
{
    return gs_text_index(name, track_kind_names, GS_TRACK_OTHER);
}

const char *gs_stage_name(enum gs_stage stage)
{
    return stage_names[stage];
}

const char *gs_stage_arg_name(enum gs_stage stage)
{
    return stage_arg_names[stage];
}

enum gs_stage gs_stage_from_arg_name(const char *name)
{
    return gs_text_index(name, stage_arg_names, GS_STAGE_COUNT);
}

enum gs_role gs_role_of(const char *arg_name)
{
#define MATCH(name, role)                                        \
    if (arg_name[0] == (name)[0] && strcmp(arg_name, name) == 0) \
        return role;
#define MATCH_WORK(member, flag) MATCH(#member, GS_ROLE_WORK_##member)
    MATCH("hash", GS_ROLE_HASH)
    MATCH("hash_of", GS_ROLE_HASH_OF)
    GS_WORK_MEMBERS(MATCH_WORK, MATCH_WORK)
    MATCH(GS_ARG_DURATION, GS_ROLE_DURATION)
    MATCH(GS_ARG_ASYNC_ID, GS_ROLE_ASYNC_ID)
    const char *ending = strchr(arg_name, '_');
    bool is_hash = ending && strcmp(ending, "_hash") == 0;
    enum gs_stage stage = is_hash ? gs_stage_from_arg_name(arg_name) : GS_STAGE_COUNT;
    return stage == GS_STAGE_COUNT ? GS_ROLE_PLAIN : GS_ROLE_FIRST_STAGE + (int)stage;
}

bool gs_arg_name_is_reserved(const char *name)
{
    return gs_role_of(name) != GS_ROLE_PLAIN || (*name == 'u' && strcmp(name, "unfinished") == 0) ||
           (*name == 'g' && gs_text_starts_with(name, GS_OWN_ARG_PREFIX));
}

const struct gs_arg *gs_event_find_arg(const struct gs_event *event, const char *name)
{
    for (size_t i = 0; i < event->arg_count; i++)
        if (strcmp(event->args[i].name, name) == 0)
            return &event->args[i];
    return NULL;
}
