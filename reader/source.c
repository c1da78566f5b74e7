#include "reader/source.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"

enum {
    MAP_BITS = 14,
    /* The allocator's, the list's and the map's share of each allocation. */
    OVERHEAD_BYTES = 64,
};

bool gs_source_open(struct gs_source *source, struct gs_catalog *catalog, const char *path)
{
    *source = (struct gs_source){.catalog = catalog};
    if (!gs_input_open(&source->input, path, catalog->input_buffer))
        return false;
    source->input.progress = &catalog->progress;
    return (gs_map_init(&source->processes, MAP_BITS) && gs_map_init(&source->tracks, MAP_BITS) &&
            gs_map_init(&source->lanes, MAP_BITS)) ||
           gs_input_out_of_memory(&source->input);
}

enum gs_read_status gs_source_close(struct gs_source *source)
{
    gs_map_finish(&source->processes, NULL);
    gs_map_finish(&source->tracks, NULL);
    gs_map_finish(&source->lanes, NULL);
    gs_input_close(&source->input);
    if (!source->has_event)
        gs_input_note(&source->input, GS_READ_EMPTY);
    if (source->running_processes > 0 || source->missing_parts > 0)
        gs_input_note(&source->input, GS_READ_UNFINISHED);
    return source->input.status;
}

void gs_catalog_finish(struct gs_catalog *catalog)
{
    GS_ARRAY_FOR_EACH (allocation, &catalog->allocations)
        free(*allocation);
    GS_ARRAY_FINISH(&catalog->allocations);
}

bool gs_source_refuse(struct gs_source *source, const char *what)
{
    if (source->has_process)
        return gs_input_fail(&source->input, "damaged trace: %s", what);
    return gs_input_fail(&source->input,
                         "not a trace that gpuspan wrote, or its start is damaged: %s%s%s", what,
                         source->advice ? ". " : "", source->advice ? source->advice : "");
}

bool gs_source_check_format(struct gs_source *source, uint64_t version)
{
    if (version > GS_FORMAT_VERSION)
        return gs_input_fail(&source->input,
                             "the trace is in format %" PRIu64
                             ", and this gpuspan reads up to %d: use a newer gpuspan",
                             version, GS_FORMAT_VERSION);
    return version > 0 || gs_source_refuse(source, "a track has no gpuspan format version");
}

static bool charge(struct gs_source *source, size_t size)
{
    source->catalog->size += size + OVERHEAD_BYTES;
    return source->catalog->size <= GS_CATALOG_MAX_BYTES ||
           gs_input_fail(&source->input, "too many processes and tracks: the limit is %zu MiB",
                         GS_CATALOG_MAX_BYTES >> 20);
}

static void *allocate(struct gs_source *source, size_t size)
{
    if (!charge(source, size))
        return NULL;
    struct gs_catalog *catalog = source->catalog;
    void *memory = GS_ARRAY_RESERVE(&catalog->allocations, 1) ? calloc(1, size) : NULL;
    if (memory)
        catalog->allocations.items[catalog->allocations.count++] = memory;
    else
        gs_input_out_of_memory(&source->input);
    return memory;
}

/* Replaces a borrowed text by a lasting copy. NULL stays NULL. */
static bool keep_text(struct gs_source *source, const char **text)
{
    if (!*text)
        return true;
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t size = gs_text_clean(*text, clean) + 1;
    char *copy = allocate(source, size);
    *text = copy ? memcpy(copy, clean, size) : NULL;
    return copy != NULL;
}

static bool put(struct gs_source *source, struct gs_map *map, uint64_t key, void *value)
{
    return gs_map_put(map, key, value) || gs_input_out_of_memory(&source->input);
}

struct gs_source_process *gs_source_declare_process(struct gs_source *source,
                                                    const struct gs_process *declared)
{
    struct gs_source_process *entry = gs_map_get(&source->processes, declared->id);
    if (entry)
        return entry;
    /* Perfetto's tracks use the top bit to say something else. */
    if (declared->id > INT64_MAX) {
        gs_source_refuse(source, "a process id has more than 63 bits");
        return NULL;
    }
    entry = allocate(source, sizeof *entry);
    if (!entry)
        return NULL;
    entry->process = *declared;
    if (!declared->name)
        entry->process.name = "";
    if (!keep_text(source, &entry->process.name))
        return NULL;
    entry->own_track.owner = entry;
    entry->own_track.track = (struct gs_track){
        .index = source->catalog->track_count++,
        .kind = GS_TRACK_PROCESS,
        .process = &entry->process,
        .name = entry->process.name,
    };
    source->has_process = true;
    return put(source, &source->processes, declared->id, entry) ? entry : NULL;
}

static bool rename_track(struct gs_source *source, struct gs_source_track *track, const char *name)
{
    struct gs_event event = {
        .kind = GS_EVENT_TRACK_NAME,
        .track = &track->track,
        .name = name,
        .start_ns = source->last_time_ns,
        .work = GS_NO_WORK,
    };
    return gs_source_emit(source, track, &event);
}

struct gs_source_track *gs_source_declare_track(struct gs_source *source,
                                                struct gs_source_process *owner,
                                                const struct gs_track *declared)
{
    if (declared->kind == GS_TRACK_PROCESS)
        return &owner->own_track;
    const char *name = declared->name ? declared->name : "";
    uint64_t name_hash = gs_hash(name, strlen(name));
    uint64_t identity[] = {owner->process.id, declared->index, declared->kind, declared->tid};
    uint64_t key = gs_hash(identity, sizeof identity);
    struct gs_source_track *entry = gs_map_get(&source->tracks, key);
    if (entry) {
        bool is_renamed = entry->name_hash != name_hash;
        entry->name_hash = name_hash;
        return !is_renamed || rename_track(source, entry, name) ? entry : NULL;
    }

    entry = allocate(source, sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (struct gs_source_track){.track = *declared, .owner = owner, .name_hash = name_hash};
    struct gs_track *track = &entry->track;
    track->index = source->catalog->track_count++;
    track->process = &owner->process;
    track->name = name;
    bool is_kept = keep_text(source, &track->name) && keep_text(source, &track->api) &&
                   keep_text(source, &track->timing) && put(source, &source->tracks, key, entry);
    return is_kept ? entry : NULL;
}

bool gs_source_declare_lane(struct gs_source *source, uint64_t key, struct gs_source_track *track)
{
    return (gs_map_get(&source->lanes, key) || charge(source, 0)) &&
           put(source, &source->lanes, key, track);
}

static bool is_record(const struct gs_event *event, const char *name)
{
    return event->kind == GS_EVENT_RECORD && strcmp(event->name, name) == 0;
}

static void follow_process(struct gs_source *source, struct gs_source_process *process,
                           const struct gs_event *event)
{
    if (is_record(event, GS_RECORD_JOIN)) {
        const struct gs_arg *parts = gs_event_find_arg(event, "parts");
        if (source->missing_parts > 0)
            gs_input_note(&source->input, GS_READ_UNFINISHED);
        source->missing_parts = parts && parts->type == GS_ARG_UINT ? parts->as_uint : 0;
        return;
    }
    if (!process->is_running) {
        process->is_running = true;
        source->running_processes++;
        source->missing_parts -= source->missing_parts > 0;
    } else if (is_record(event, GS_RECORD_PROCESS)) {
        gs_input_note(&source->input, GS_READ_UNFINISHED);
    }
    if (is_record(event, GS_RECORD_END)) {
        process->is_running = false;
        source->running_processes--;
    }
}

bool gs_source_emit(struct gs_source *source, const struct gs_source_track *track,
                    const struct gs_event *event)
{
    if (event->kind == GS_EVENT_RECORD || !track->owner->is_running)
        follow_process(source, track->owner, event);
    source->has_event = true;
    source->last_time_ns = event->start_ns;
    if (source->catalog->callback(source->catalog->context, event))
        return true;
    gs_input_note(&source->input, GS_READ_STOPPED);
    return false;
}
