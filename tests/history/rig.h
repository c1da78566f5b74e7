/* A flight recorder on a real stream, fed by hand on a clock of the test's own. */
#ifndef GPUSPAN_TESTS_HISTORY_RIG_H
#define GPUSPAN_TESTS_HISTORY_RIG_H

#include "tests/history/contents.h"
#include "writer/history/history.h"

/* Frame n starts this long after boot, plus n ms unless a frame was made longer. */
#define GS_RIG_START_NS GS_NS_PER_MS
/* GPU work arrives so many frames after its own. */
#define GS_RIG_LATENESS 3

struct gs_rig {
    struct gs_options options;
    struct gs_stream stream;
    struct gs_history *history;
    const char *path;

    uint64_t now_ns;
    uint64_t frame;
    uint64_t frame_start_ns;
    uint64_t gpu_frame; /* the next to arrive */
    unsigned draws;     /* in each frame: 2 at first */
    uint64_t taken;
};

extern const struct gs_track gs_rig_process, gs_rig_thread, gs_rig_queue, gs_rig_jobs,
    gs_rig_counter;

/* `settings` are flags and their values in turn: GS_RIG("a.json", "history", "10"). */
#define GS_RIG(path, ...) gs_rig_create(path, NULL, GS_LIST(__VA_ARGS__))
struct gs_rig *gs_rig_create(const char *path, struct gs_journal *journal,
                             const char *const *settings);

void gs_rig_take(struct gs_rig *rig, const struct gs_event *event);
/* An event of the thread, or for an async span of gs_rig_jobs, which moves the clock by 1 us. */
void gs_rig_write(struct gs_rig *rig, enum gs_event_kind kind, const char *name, uint64_t async_id);
/* A zone "update" around a submit, a counter, the frame's end, and an earlier frame's GPU work. */
void gs_rig_frame(struct gs_rig *rig, uint64_t duration_ns);
/* Frames of 1 ms that --every skips. The GPU work of the last recorded one arrives meanwhile. */
void gs_rig_skip_frames(struct gs_rig *rig, uint64_t count);
/* Of 1 ms each, with a poll after every tenth. */
void gs_rig_frames(struct gs_rig *rig, uint64_t count);

/* Polls, and has the file say all that the stream has. */
void gs_rig_poll(struct gs_rig *rig);
/* The rest of the GPU work, and the program's end. */
void gs_rig_end(struct gs_rig *rig);

#endif
