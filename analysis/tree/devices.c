#include "analysis/tree/devices.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

enum {
    MAP_BITS = 10,
    MAX_MODELS = 16, /* of device, in one process */
};

/* Devices of one API and name are alike. */
struct models {
    size_t count;
    struct model {
        uint64_t api; /* this and the next are hashes */
        uint64_t name;
        size_t name_length;
        enum gs_architecture architecture;
    } items[MAX_MODELS];
};

bool gs_devices_init(struct gs_devices *devices)
{
    *devices = (struct gs_devices){0};
    return gs_map_init(&devices->by_process, MAP_BITS);
}

void gs_devices_finish(struct gs_devices *devices)
{
    gs_map_finish(&devices->by_process, free);
}

static const char *text_of(const struct gs_event *record, const char *name)
{
    const struct gs_arg *arg = gs_event_find_arg(record, name);
    return arg && arg->type == GS_ARG_TEXT && arg->as_text ? arg->as_text : "";
}

static struct model model_of(const struct gs_event *record)
{
    const char *api = text_of(record, "api");
    const char *name = text_of(record, "name");
    const char *architecture = text_of(record, "architecture");
    return (struct model){gs_hash(api, strlen(api)), gs_hash(name, strlen(name)), strlen(name),
                          gs_architecture_from_name(architecture)};
}

bool gs_devices_add(struct gs_devices *devices, const struct gs_event *record)
{
    uint64_t key = (uintptr_t)record->track->process;
    struct models *models = gs_map_get(&devices->by_process, key);
    if (!models) {
        models = calloc(1, sizeof *models);
        if (!models || !gs_map_put(&devices->by_process, key, models)) {
            free(models);
            return false;
        }
    }
    struct model model = model_of(record);
    size_t at = 0;
    while (at < models->count &&
           (models->items[at].api != model.api || models->items[at].name != model.name))
        at++;
    if (at < MAX_MODELS) {
        models->items[at] = model;
        models->count += at == models->count;
        devices->count++;
    }
    return true;
}

/* A queue's name ends with its device's, in brackets. */
static bool is_named_in(const struct model *model, const char *queue_name)
{
    size_t length = strlen(queue_name);
    if (length < model->name_length + 2)
        return false;
    const char *name = queue_name + length - 1 - model->name_length;
    return name[-1] == '(' && gs_hash(name, model->name_length) == model->name;
}

enum gs_architecture gs_architecture_of(const struct gs_devices *devices,
                                        const struct gs_track *queue)
{
    const struct models *models = gs_map_get(&devices->by_process, (uintptr_t)queue->process);
    enum gs_architecture architecture = GS_ARCHITECTURE_IMMEDIATE;
    for (size_t i = 0; models && queue->api && i < models->count; i++) {
        const struct model *model = &models->items[i];
        if (model->api != gs_hash(queue->api, strlen(queue->api)))
            continue;
        architecture = model->architecture;
        if (queue->name && is_named_in(model, queue->name))
            break;
    }
    return architecture;
}
