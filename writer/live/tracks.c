#include "writer/live/tracks.h"

#include "base/hash.h"
#include "base/text.h"

enum {
    TEXT_COUNT = 3
};

static void init_locks(struct gs_live_track *live)
{
    gs_inbox_init(&live->inbox);
    gs_mutex_init(&live->asyncs.lock);
}

bool gs_tracks_init(struct gs_tracks *tracks, const struct gs_process *process)
{
    for (enum gs_track_kind kind = 0; kind < GS_TRACK_KIND_COUNT; kind++)
        tracks->fixed[kind].track = (struct gs_track){
            .index = tracks->count++,
            .kind = kind == GS_TRACK_THREAD ? GS_TRACK_OTHER : kind,
            .process = process,
            .name = kind == GS_TRACK_PROCESS ? process->name : "overflow",
        };
    for (size_t i = 0; i < GS_TRACK_KIND_COUNT; i++)
        init_locks(&tracks->fixed[i]);
    gs_mutex_init(&tracks->lock);
    return gs_map_init(&tracks->by_description, 10) && gs_map_init(&tracks->by_tid, 8) &&
           gs_map_init(&tracks->pools, 4);
}

void gs_tracks_finish(struct gs_tracks *tracks)
{
    gs_map_finish(&tracks->by_description, NULL);
    gs_map_finish(&tracks->by_tid, NULL);
    gs_map_finish(&tracks->pools, NULL);
}

static uint64_t key_of(const struct gs_track *description)
{
    const char *texts[TEXT_COUNT] = {description->name, description->api, description->timing};
    uint64_t parts[TEXT_COUNT + 2] = {description->kind, description->tid};
    for (size_t i = 0; i < TEXT_COUNT; i++)
        parts[2 + i] = texts[i] ? gs_hash(texts[i], strlen(texts[i])) : 0;
    return gs_hash(parts, sizeof parts);
}

/* One allocation, with its texts after it. */
static struct gs_live_track *copy_of(const struct gs_track *description)
{
    struct gs_track copy = *description;
    const char **members[TEXT_COUNT] = {&copy.name, &copy.api, &copy.timing};
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t size = sizeof(struct gs_live_track);
    for (size_t i = 0; i < TEXT_COUNT; i++)
        size += gs_text_clean(*members[i], clean) + 1;
    struct gs_live_track *live = calloc(1, size);
    if (!live)
        return NULL;

    char *text = (char *)(live + 1);
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        size_t length = gs_text_clean(*members[i], clean);
        if (*members[i])
            *members[i] = memcpy(text, clean, length);
        text += length + 1;
    }
    live->track = copy;
    init_locks(live);
    return live;
}

struct gs_live_track *gs_tracks_add(struct gs_tracks *tracks, const struct gs_track *description)
{
    struct gs_live_track *live = copy_of(description);
    if (!live)
        return NULL;
    live->track.index = tracks->count++;
    live->track.process = gs_process_track(tracks)->process;
    live->older = tracks->newest;
    return tracks->newest = live;
}

static struct gs_live_track *add(struct gs_tracks *tracks, const struct gs_track *description,
                                 uint64_t key)
{
    uint32_t *count = &tracks->described_counts[description->kind];
    struct gs_live_track *live = *count < GS_MAX_TRACKS ? gs_tracks_add(tracks, description) : NULL;
    *count += live != NULL;
    return live && gs_map_put(&tracks->by_description, key, live)
               ? live
               : &tracks->fixed[description->kind];
}

const struct gs_track *gs_tracks_find(struct gs_tracks *tracks, const struct gs_track *description)
{
    if (description->kind == GS_TRACK_PROCESS)
        return gs_process_track(tracks);
    uint64_t key = key_of(description);
    struct gs_live_track *live = gs_map_get(&tracks->by_description, key);
    if (live)
        return &live->track;

    GS_KEEP_ERRNO;
    gs_mutex_lock(&tracks->lock);
    live = gs_map_get(&tracks->by_description, key);
    if (!live)
        live = add(tracks, description, key);
    gs_mutex_unlock(&tracks->lock);
    return &live->track;
}
