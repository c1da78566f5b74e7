#include "analysis/frames/activities.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "model/queue_kind.h"

static struct gs_activity *create(enum gs_activity_kind kind, const char *name)
{
    size_t size = strlen(name) + 1;
    struct gs_activity *activity = malloc(sizeof *activity + size);
    if (activity) {
        *activity = (struct gs_activity){.kind = kind};
        memcpy(activity->name, name, size);
    }
    return activity;
}

bool gs_activities_init(struct gs_activities *activities)
{
    *activities = (struct gs_activities){0};
    for (enum gs_activity_kind kind = 0; kind < GS_ACTIVITY_KIND_COUNT; kind++) {
        activities->kinds[kind].others = create(kind, "(others)");
        if (!activities->kinds[kind].others)
            return false;
        activities->kinds[kind].others->key = kind;
    }
    return gs_map_init(&activities->by_key, 14);
}

void gs_activities_finish(struct gs_activities *activities)
{
    gs_map_finish(&activities->by_key, free);
    for (enum gs_activity_kind kind = 0; kind < GS_ACTIVITY_KIND_COUNT; kind++)
        free(activities->kinds[kind].others);
    *activities = (struct gs_activities){0};
}

static struct gs_activity *describe(enum gs_activity_kind kind, const struct gs_event *event,
                                    const struct gs_activity *parent)
{
    struct gs_bytes path = {0};
    if (parent) {
        gs_bytes_append_text(&path, parent->name);
        gs_bytes_append_text(&path, "/");
    }
    gs_bytes_append(&path, event->name, strlen(event->name) + 1);
    char name[GS_TEXT_MAX_BYTES + 1];
    gs_text_clean(path.failed ? event->name : (const char *)path.items, name);
    gs_bytes_finish(&path);

    struct gs_activity *activity = create(kind, name);
    if (!activity)
        return NULL;
    activity->category = event->category;
    activity->has_hash = event->shader != NULL;
    activity->hash = event->shader ? event->shader->hash : 0;
    activity->is_cxx_kernel = event->category == GS_CATEGORY_GPU_DISPATCH &&
                              gs_api_has_cxx_names(gs_queue_api_from_name(event->track->api));
    return activity;
}

struct gs_activity *gs_activity_of(struct gs_activities *activities, enum gs_activity_kind kind,
                                   const struct gs_event *event, const struct gs_activity *parent)
{
    uint64_t identity[] = {kind, parent ? parent->key : 0,
                           event->shader ? event->shader->hash
                                         : gs_hash(event->name, strlen(event->name))};
    uint64_t key = gs_hash(identity, sizeof identity);
    struct gs_activity *activity = gs_map_get(&activities->by_key, key);
    if (activity)
        return activity;
    if (activities->kinds[kind].count == GS_MAX_ACTIVITIES_OF_KIND ||
        activities->kinds[kind].name_bytes >= GS_MAX_ACTIVITY_NAME_BYTES_OF_KIND)
        return activities->kinds[kind].others;

    activity = describe(kind, event, parent);
    if (!activity || !gs_map_put(&activities->by_key, key, activity)) {
        free(activity);
        return NULL;
    }
    activity->key = key;
    activities->kinds[kind].count++;
    activities->kinds[kind].name_bytes += strlen(activity->name);
    return activity;
}

static struct gs_use *find_use(struct gs_activity *activity, gs_uses *uses, uint64_t frame)
{
    if (frame >= activity->frames_end)
        return NULL;
    if (activity->last_place < uses->count &&
        uses->items[activity->last_place].activity == activity)
        return &uses->items[activity->last_place];
    for (size_t i = 0; i < uses->count; i++) {
        if (uses->items[i].activity == activity) {
            activity->last_place = i;
            return &uses->items[i];
        }
    }
    return NULL;
}

struct gs_use *gs_use_of(struct gs_activities *activities, struct gs_activity *activity,
                         gs_uses *uses, uint64_t frame)
{
    struct gs_use *use = find_use(activity, uses, frame);
    if (!use && uses->count >= GS_MAX_USES_IN_FRAME) {
        activity = activities->kinds[activity->kind].others;
        use = find_use(activity, uses, frame);
    }
    if (use)
        return use;
    activity->last_place = uses->count;
    if (frame >= activity->frames_end)
        activity->frames_end = frame + 1;
    use = GS_ARRAY_PUSH(uses);
    if (use)
        *use = (struct gs_use){.activity = activity};
    return use;
}
