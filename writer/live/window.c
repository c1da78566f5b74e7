#include "writer/live/window.h"

#include "base/os/system.h"

static uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

void gs_window_init(struct gs_window *window, const struct gs_options *options,
                    uint64_t process_start_ns)
{
    window->frames = options->frames;
    window->every = options->every;
    window->is_timed = options->delay_ns != 0 || options->duration_ns != UINT64_MAX;
    window->is_bounded = gs_options_bound_window(options);
    window->opens_ns = options->delay_ns ? saturating_sum(process_start_ns, options->delay_ns) : 0;
    window->shuts_ns =
        saturating_sum(saturating_sum(process_start_ns, options->delay_ns), options->duration_ns);
    atomic_init(&window->shutters,
                GS_SHUT_BY_STOP | (options->profiler_range ? GS_SHUT_BY_PROFILER_RANGE : 0));
}

void gs_window_shut(struct gs_window *window, enum gs_shutter shutter, bool is_shut)
{
    if (is_shut)
        window->shutters |= shutter;
    else
        window->shutters &= ~(unsigned)shutter;
}

uint64_t gs_window_sampled_frame(const struct gs_window *window, uint64_t frame)
{
    uint64_t number = frame & ~GS_BETWEEN_FRAMES;
    if (window->every == 1 || number <= window->frames.first)
        return gs_stored_frame(frame);
    /* A gap has the number of the frame after it. */
    number -= number != frame;
    return number - (number - window->frames.first) % window->every;
}

enum gs_window_state gs_window_state(const struct gs_window *window, uint64_t frame)
{
    return gs_window_state_at(window, frame, window->is_timed ? gs_now_ns() : 0);
}
