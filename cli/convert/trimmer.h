/* Passes on the events of a window of frames or time. A zone or async span that reaches into it is
 * kept whole, so a begin from before the window is held until that is known.
 * Not thread-safe, and nothing here blocks. Events must come from an id map. */
#ifndef GPUSPAN_CLI_CONVERT_TRIMMER_H
#define GPUSPAN_CLI_CONVERT_TRIMMER_H

#include "cli/convert/id_map.h"
#include "model/options.h"

/* It goes by frames or by time, but not by both. */
struct gs_trim {
    bool by_frames;
    struct gs_frame_range frames;
    uint64_t from_ns; /* This counts from the trace's start. */
    uint64_t to_ns;   /* This is excluded, and UINT64_MAX for the end. */
};

typedef void gs_event_taker(void *context, const struct gs_event *event);

struct gs_trimmer;

/* Returns NULL if memory ran out. Free it with gs_trimmer_destroy. */
struct gs_trimmer *gs_trimmer_create(const struct gs_trim *trim, uint64_t start_ns,
                                     gs_event_taker *take, void *context);
void gs_trimmer_destroy(struct gs_trimmer *trimmer);

/* Takes each event of a pass before the one that is trimmed. It fails if memory ran out. */
bool gs_trimmer_learn(struct gs_trimmer *trimmer, const struct gs_event *event);
/* After that pass, this returns false and prints why if nothing would be kept. */
bool gs_trimmer_check(const struct gs_trimmer *trimmer);

/* Takes any event but a record. It fails if memory ran out. */
bool gs_trimmer_add(struct gs_trimmer *trimmer, const struct gs_event *event);
/* Passes on what is still held of a process that has no more events. */
void gs_trimmer_end_process(struct gs_trimmer *trimmer, const struct gs_mapped_process *process);

/* Returns the window that a process has after trimming, given the one that it had before. */
struct gs_window_text gs_trim_window_text(const struct gs_trim *trim, const char *before);
/* Returns what the trimmed trace says of itself, as an interned text. */
const char *gs_trim_notice(const struct gs_trim *trim);

#endif
