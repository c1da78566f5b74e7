#include "analysis/tree/devices.h"

#include "base/hash.h"
#include "model/event_args.h"

/* The devices of a process are alike if they share an API and a name. This key, with no name, finds
 * the one with the latest record. */
static uint64_t key_of_api(const struct gs_track *track, const char *api)
{
    return GS_KEY_OF((uintptr_t)track->process, gs_hash_text(api));
}

bool gs_devices_add(struct gs_devices *devices, const struct gs_event *record)
{
    uint64_t key = key_of_api(record->track, gs_arg_text(record, "api"));
    uint64_t name_key = key + gs_hash_text(gs_arg_text(record, "name"));
    enum gs_architecture *named = GS_STORE_GET(&devices->architectures, name_key);
    enum gs_architecture *last = GS_STORE_GET(&devices->architectures, key);
    if (!named || !last)
        return false;
    *last = *named = gs_architecture_from_name(gs_arg_text(record, "architecture"));
    devices->changes++;
    return true;
}

void gs_devices_finish(struct gs_devices *devices)
{
    GS_STORE_FINISH(&devices->architectures, NULL);
}

enum gs_architecture gs_architecture_of(const struct gs_devices *devices,
                                        const struct gs_track *queue)
{
    uint64_t key = key_of_api(queue, queue->api);
    const enum gs_architecture *found = NULL;
    /* A queue's name ends with its device's in brackets, which may itself hold brackets. */
    for (const char *at = queue->name ?: ""; !found && (at = strchr(at, '(')) && *++at;)
        found = GS_STORE_FIND(&devices->architectures, key + gs_hash(at, strlen(at) - 1));
    found = found ?: GS_STORE_FIND(&devices->architectures, key);
    return found && queue->api ? *found : GS_ARCHITECTURE_IMMEDIATE;
}
