/* The parts of the run that have been asked for. An event of one is written whenever it arrives. */
#ifndef GPUSPAN_WRITER_HISTORY_STRETCHES_H
#define GPUSPAN_WRITER_HISTORY_STRETCHES_H

#include "model/event.h"

/* Two frames at least lie between the starts of two, and no event is more than 1,024 late. */
#define GS_MAX_STRETCHES 512

/* Where an event stands in the run. */
struct gs_moment {
    uint64_t frame; /* or GS_NONE */
    uint64_t start_ns;
    uint64_t end_ns;
    bool is_frame_span;
};

struct gs_moment gs_moment_of(const struct gs_event *event);

/* Both ends are included. The times decide only where the stretch or the event has no frames. */
struct gs_stretch {
    bool has_frames;
    uint64_t first_frame;
    uint64_t last_frame;
    uint64_t first_ns;
    uint64_t last_ns;
};

/* All zeros is none. */
struct gs_stretches {
    size_t count;
    struct gs_stretch items[GS_MAX_STRETCHES];
};

/* It starts no earlier than those before it. If there is no room, the oldest is forgotten. */
void gs_stretches_add(struct gs_stretches *stretches, struct gs_stretch stretch);
/* Gives the latest stretch its end in time, if this frame is its last. */
void gs_stretches_end_frame(struct gs_stretches *stretches, uint64_t frame, uint64_t end_ns);
bool gs_stretches_have(const struct gs_stretches *stretches, const struct gs_moment *moment);

#endif
