/* A trace's frame number, and what ends a frame. */
#ifndef GPUSPAN_WRITER_LIVE_FRAMES_H
#define GPUSPAN_WRITER_LIVE_FRAMES_H

#include "base/os/thread.h"
#include "writer/front_end/api.h"

#define GS_KNOWN_FRAME_STARTS 1024

struct gs_frames {
    _Atomic uint64_t number; /* maybe with GS_BETWEEN_FRAMES */
    _Atomic uint64_t changed_ns;
    _Atomic uint64_t number_before;
    struct gs_mutex lock;
    _Atomic(enum gs_frame_mark) mark;
    uint64_t open_zones;
    uint64_t submits_at_last_end;
    uint64_t first_known;
    uint64_t starts_ns[GS_KNOWN_FRAME_STARTS];
};

/* With a recording. */
void gs_frames_start(struct gs_trace *trace, bool counts_from_zero);
void gs_frames_mark(struct gs_trace *trace, enum gs_frame_mark mark);

/* For the zones that --frame-zone names. They may overlap; frames don't. */
bool gs_frames_are_named(const struct gs_trace *trace, const char *name);
void gs_frames_enter_zone(struct gs_trace *trace, uint64_t now_ns);
void gs_frames_leave_zone(struct gs_trace *trace, uint64_t now_ns);

/* The stored frame of a call that started then, and has just ended. Only the last change of the
 * number is known, which covers the present that made it. It is never one that --every skips. */
uint64_t gs_frames_at(const struct gs_trace *trace, uint64_t start_ns);
/* GS_NONE if it has not started, or is too long ago. */
uint64_t gs_frames_start_of(struct gs_trace *trace, uint64_t frame);

#endif
