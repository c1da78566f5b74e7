#include "layer/record/forecast.h"

#define REMEMBERED_FRAMES 256
/* For a buffer that is kept longer than any before it. */
#define MARGIN_NS (100 * GS_NS_PER_MS)

static uint64_t number_of(uint64_t frame)
{
    return frame & ~GS_BETWEEN_FRAMES;
}

bool gs_forecast_is_in_window(const struct gs_forecast *forecast, const struct gs_trace *trace,
                              struct gs_work_start start)
{
    uint64_t frame = number_of(start.frame);
    uint64_t latest_ns = start.time_ns + 2 * forecast->longest_ns + MARGIN_NS;
    for (unsigned ahead = 0; ahead <= GS_MAX_FRAMES_AHEAD; ahead++) {
        /* Only the second frame can show whether the program records a frame ahead. */
        bool is_expected =
            ahead == 0 || (ahead == 1 && frame == 0) || frame < forecast->ahead_until[ahead - 1];
        /* A window that is over by then may have been open in between. */
        if (is_expected &&
            gs_writer->window_at(trace, frame + ahead, latest_ns) != GS_WINDOW_CLOSED)
            return true;
    }
    return false;
}

void gs_forecast_learn(struct gs_forecast *forecast, struct gs_work_start start, uint64_t frame)
{
    uint64_t ahead = number_of(frame) - number_of(start.frame);
    if (ahead >= 1 && ahead <= GS_MAX_FRAMES_AHEAD)
        forecast->ahead_until[ahead - 1] = number_of(frame) + REMEMBERED_FRAMES;
    uint64_t kept_ns = gs_now_ns() - start.time_ns;
    if (kept_ns > forecast->longest_ns)
        forecast->longest_ns = kept_ns;
}
