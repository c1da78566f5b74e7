/* The path of a thread's open zones, for the GPU work that it submits. That work is named long
 * after the zones have ended, so each distinct path is kept. */
#include "base/hash.h"
#include "base/intern.h"
#include "base/log.h"
#include "writer/zones/zones.h"

/* Some programs number their ranges, and so never repeat a path. */
#define MAX_PATHS 100000
#define MAX_PATH_BYTES (16 << 20)

static atomic_size_t path_count;
static atomic_size_t path_bytes;

static void say_that_paths_are_full(struct gs_trace *trace)
{
    static const char text[] = "too many distinct paths of zones; GPU work from a new one has the "
                               "path of the zones around it, if any";
    static atomic_bool is_said;
    if (is_said || atomic_exchange(&is_said, true))
        return;
    gs_warn("%s", text);
    gs_trace_record(trace, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
}

/* NULL if there is no room. */
static const char *find_path(const char *outer, const struct gs_open_zone *zone)
{
    const uint64_t parts[] = {
        (uintptr_t)outer,
        zone->owns_name ? gs_hash(zone->name, strlen(zone->name)) : (uintptr_t)zone->name,
    };
    uint64_t key = gs_hash(parts, sizeof parts);
    const char *path = gs_intern_cache_get(key);
    if (path)
        return path;
    if (path_count >= MAX_PATHS || path_bytes >= MAX_PATH_BYTES) {
        say_that_paths_are_full(zone->trace);
        return NULL;
    }
    path = gs_intern_path(outer, zone->name);
    path_count++;
    path_bytes += path ? strlen(path) : 0;
    gs_intern_cache_put(key, path);
    return path;
}

const char *gs_zones_path(void)
{
    struct gs_thread *thread = gs_this_thread;
    const char *path = NULL;
    for (size_t i = 0; thread && i < thread->zones.count; i++) {
        struct gs_open_zone *zone = &thread->zones.items[i];
        if (!gs_zone_is_in_recording(zone) || zone->trace->slot != 0)
            continue;
        if (!zone->path)
            zone->path = find_path(path, zone);
        if (!zone->path)
            break;
        path = zone->path;
    }
    return path;
}
