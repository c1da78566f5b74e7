/* One file being read: its processes and tracks, and whether it is whole. The formats decode it. */
#ifndef GPUSPAN_READER_SOURCE_H
#define GPUSPAN_READER_SOURCE_H

#include "base/array.h"
#include "base/map.h"
#include "model/format/work_context.h"
#include "reader/input.h"

/* The most that a reader spends on the processes, tracks and lanes of all its files. */
#define GS_CATALOG_MAX_BYTES ((size_t)128 << 20)

/* What outlives each file. */
struct gs_catalog {
    gs_event_callback *callback;
    void *context;
    struct gs_input_progress progress;
    GS_ARRAY(void *) allocations;
    size_t size;
    uint32_t track_count;
    uint8_t input_buffer[GS_INPUT_BUFFER_BYTES];
    char event_texts[GS_INPUT_MAX_EVENT_BYTES];
};

struct gs_source_track {
    struct gs_track track;
    struct gs_source_process *owner;
    uint64_t name_hash; /* of its latest name */
    struct gs_work_context work_context;
    uint64_t work_context_chunk;
};

struct gs_source_process {
    struct gs_process process;
    struct gs_source_track own_track;
    bool is_running; /* it has had an event, and no end record since */
};

struct gs_source {
    struct gs_input input;
    struct gs_catalog *catalog;
    struct gs_map processes;
    struct gs_map tracks;
    struct gs_map lanes; /* keyed as the format likes */
    const char *advice;  /* for a file in this format that is not ours; may be NULL */
    bool has_process;
    bool has_event;
    uint64_t last_time_ns;
    uint64_t running_processes;
    uint64_t missing_parts;
};

/* Whatever returns false or NULL has left the reason in source->input. */

bool gs_source_open(struct gs_source *source, struct gs_catalog *catalog, const char *path);
/* Returns the file's status. */
enum gs_read_status gs_source_close(struct gs_source *source);
void gs_catalog_finish(struct gs_catalog *catalog);

/* Refuses versions that this build can't read. */
bool gs_source_check_format(struct gs_source *source, uint64_t version);
/* Fails as damaged by `what`, or as foreign if nothing in the file has been ours so far. */
bool gs_source_refuse(struct gs_source *source, const char *what);

/* These find or add one like `declared`, of which `index` is the track's number in the file and
 * `process` is unused. A known track with a new name is renamed. */
struct gs_source_process *gs_source_declare_process(struct gs_source *source,
                                                    const struct gs_process *declared);
struct gs_source_track *gs_source_declare_track(struct gs_source *source,
                                                struct gs_source_process *owner,
                                                const struct gs_track *declared);
bool gs_source_declare_lane(struct gs_source *source, uint64_t key, struct gs_source_track *track);

bool gs_source_emit(struct gs_source *source, const struct gs_source_track *track,
                    const struct gs_event *event);

/* The formats. */
void gs_read_perfetto(struct gs_source *source);
void gs_read_chrome(struct gs_source *source);

#endif
