/* Timestamps are written when a command buffer is recorded, but the window applies when it is
 * submitted. This tells the one from the other, by how long the program has lately kept its
 * one-time buffers. Any thread may call it. */
#ifndef GPUSPAN_LAYER_RECORD_FORECAST_H
#define GPUSPAN_LAYER_RECORD_FORECAST_H

#include "writer/front_end/front_end.h"

#define GS_MAX_FRAMES_AHEAD 8

/* When a one-time command buffer got its first action or pass. All zeros is not known. */
struct gs_work_start {
    uint64_t frame;
    uint64_t time_ns;
};

/* All zeros to start with. */
struct gs_forecast {
    /* Item N - 1 is the frame until which work is expected to be recorded N frames ahead. */
    _Atomic uint64_t ahead_until[GS_MAX_FRAMES_AHEAD];
    _Atomic uint64_t longest_ns; /* from the start of some work to its submit */
};

/* A program that only pauses may resume just to submit, so that alone is no reason for one. */
static inline bool gs_forecast_is_needed(const struct gs_options *options)
{
    return options->frames.first > 0 || options->every > 1 || options->delay_ns > 0 ||
           options->trigger[0] || options->profiler_range;
}

/* Whether work that starts now may be submitted inside the window. */
bool gs_forecast_is_in_window(const struct gs_forecast *forecast, const struct gs_trace *trace,
                              struct gs_work_start start);
/* Work that started then is being submitted in `frame`. */
void gs_forecast_learn(struct gs_forecast *forecast, struct gs_work_start start, uint64_t frame);

#endif
