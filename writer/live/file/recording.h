/* A trace's time from one start to its stop: the file, if there is one, and the flight recorder
 * before it. The caller keeps calls apart. */
#ifndef GPUSPAN_WRITER_LIVE_FILE_RECORDING_H
#define GPUSPAN_WRITER_LIVE_FILE_RECORDING_H

#include "base/map.h"
#include "writer/history/history.h"

struct gs_recording_plan {
    uint64_t handle;
    const char *path; /* NULL for no file */
    bool is_flight_recorder;
    bool is_the_programs; /* so it has no end record until it is stopped */
};

struct gs_recording {
    uint64_t handle; /* kept after a stop */
    uint64_t start_ns;
    bool is_the_programs;
    bool is_over;
    bool has_file;
    struct gs_stream stream;
    struct gs_history *history;
    struct gs_options options;
    /* The latest record of each device and renaming of each queue, which front ends give once. */
    GS_ARRAY(struct gs_event_copy *) facts;
};

/* Returns 0 or an errno; EBUSY if the last file has stalled and can't be closed. */
int gs_recording_start(struct gs_recording *recording, const struct gs_recording_plan *plan,
                       const struct gs_options *options, const struct gs_track *process_track);
/* Writes the history. From now on events go straight to the file, which keeps its end record. */
void gs_recording_end(struct gs_recording *recording);
bool gs_recording_close_file(struct gs_recording *recording);

void gs_recording_keep_fact(struct gs_recording *recording, const struct gs_event *event);

static inline void gs_recording_take(struct gs_recording *recording, const struct gs_event *event)
{
    if (event->kind >= GS_EVENT_TRACK_NAME)
        gs_recording_keep_fact(recording, event);
    if (recording->history)
        gs_history_take(recording->history, event);
    else if (recording->has_file)
        gs_stream_write(&recording->stream, event);
}

#endif
