/* A trace's window in words: the options that limit what is recorded, spelled as flags. */
#ifndef GPUSPAN_MODEL_WINDOW_TEXT_H
#define GPUSPAN_MODEL_WINDOW_TEXT_H

#include "model/options.h"

/* All zeros is an empty one, which stands for the whole run. What does not fit is cut off. */
struct gs_window_text {
    char text[512];
};

/* Such as "--frames 10-19 --every 5". */
void gs_window_text_add_options(struct gs_window_text *window, const struct gs_options *options);

/* Each adds one flag, which is given without its dashes. */
void gs_window_text_add_frames(struct gs_window_text *window, struct gs_frame_range frames);
void gs_window_text_add_time(struct gs_window_text *window, const char *flag, uint64_t time_ns);

#endif
