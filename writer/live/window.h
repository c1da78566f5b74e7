/* Which part of the run is recorded: --frames, --every, --delay, --duration, --trigger,
 * --profiler-range and the program's own calls together. */
#ifndef GPUSPAN_WRITER_LIVE_WINDOW_H
#define GPUSPAN_WRITER_LIVE_WINDOW_H

#include <stdatomic.h>

#include "writer/front_end/api.h"

enum gs_shutter {
    GS_SHUT_BY_TRIGGER = 1 << 0,
    GS_SHUT_BY_PAUSE = 1 << 1,
    GS_SHUT_BY_STOP = 1 << 2,
    GS_SHUT_BY_PROFILER_RANGE = 1 << 3,
};

struct gs_window {
    atomic_uint shutters;
    bool is_timed;
    bool is_bounded; /* by time or frames */
    struct gs_frame_range frames;
    uint64_t every;
    uint64_t opens_ns;
    uint64_t shuts_ns;
};

/* It starts shut by a stop. */
void gs_window_init(struct gs_window *window, const struct gs_options *options,
                    uint64_t process_start_ns);
void gs_window_shut(struct gs_window *window, enum gs_shutter shutter, bool is_shut);

/* Open, whatever the frame and the time. */
static inline bool gs_window_is_wide_open(const struct gs_window *window)
{
    return !window->is_bounded && !atomic_load_explicit(&window->shutters, memory_order_relaxed);
}

static inline enum gs_window_state gs_window_state_at(const struct gs_window *window,
                                                      uint64_t frame, uint64_t now_ns)
{
    /* A gap has the number of the frame after it, and is inside only if the one before it is. */
    uint64_t number = frame & ~GS_BETWEEN_FRAMES;
    uint64_t previous = number - (number != frame && number > 0);
    if (number > window->frames.last || now_ns >= window->shuts_ns)
        return GS_WINDOW_OVER;
    bool is_sampled = window->every == 1 ||
                      (previous == number && (number - window->frames.first) % window->every == 0);
    bool is_open = previous >= window->frames.first && is_sampled && now_ns >= window->opens_ns &&
                   !atomic_load_explicit(&window->shutters, memory_order_relaxed);
    return is_open ? GS_WINDOW_OPEN : GS_WINDOW_CLOSED;
}

/* The last frame up to this number that --every does not skip. */
uint64_t gs_window_sampled_frame(const struct gs_window *window, uint64_t frame);

enum gs_window_state gs_window_state(const struct gs_window *window, uint64_t frame);

#endif
