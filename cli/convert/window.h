/* The part of each process that trimming keeps. */
#ifndef GPUSPAN_CLI_CONVERT_WINDOW_H
#define GPUSPAN_CLI_CONVERT_WINDOW_H

#include "cli/convert/roster.h"
#include "model/window_text.h"

/* By frames or by time, not both. */
struct gs_trim {
    bool by_frames;
    struct gs_frame_range frames;
    uint64_t from_ns; /* since the trace's start */
    uint64_t to_ns;   /* excluded; UINT64_MAX for the end */
};

/* Either range is empty if its first is past its last. */
struct gs_stretch_kept {
    uint64_t first_ns;
    uint64_t last_ns;
    struct gs_frame_range frames; /* those that are kept whole */
};

/* Set `trim` and `start_ns`, and the rest to zeros. */
struct gs_windows {
    struct gs_trim trim;
    uint64_t start_ns;
    GS_ARRAY(struct gs_stretch_kept) by_member;
    struct gs_frame_range frames_seen; /* if has_frames */
    bool has_frames;
    uint64_t end_ns;
    bool has_match;
};

/* Takes each event of a pass before the one that is trimmed. False if memory ran out. */
bool gs_windows_learn(struct gs_windows *windows, const struct gs_event *event);
/* After that pass: false, after a message, if nothing would be kept. */
bool gs_windows_check(const struct gs_windows *windows);

struct gs_stretch_kept gs_window_of(const struct gs_windows *windows,
                                    const struct gs_member *member);
/* For a span or an instant. */
bool gs_windows_keep(const struct gs_windows *windows, const struct gs_event *event);

/* The window that a process has after trimming, given the one that it had before. */
struct gs_window_text gs_trim_window_text(const struct gs_trim *trim, const char *before);

/* What the trimmed trace says of itself. */
#define GS_TRIM_NOTICE_SIZE 256
const char *gs_trim_notice(const struct gs_trim *trim, char text[GS_TRIM_NOTICE_SIZE]);

#endif
