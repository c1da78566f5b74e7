/* What the encoder asks of a file format. Running out of memory shows in out->failed. */
#ifndef GPUSPAN_MODEL_FORMAT_FORMAT_H
#define GPUSPAN_MODEL_FORMAT_FORMAT_H

#include "base/text.h"
#include "model/format/work_context.h"

/* A lane as a file declares it. */
struct gs_lane_label {
    const struct gs_track *track;
    const char *track_name; /* the latest */
    const char *suffix;
    uint32_t serial; /* from 1, unique in the file */
    bool is_thread;  /* a thread's first lane, which stands for the thread itself */
};

struct gs_placed_event {
    const struct gs_event *event;
    struct gs_lane_label lane; /* only its track, where that is the process's own */
    struct gs_work_context *work_context;
    uint64_t time_ns;
    uint64_t late_ns; /* see gs_placement */
    bool is_overflow;
};

struct gs_format_ops {
    const char *ending;
    const char *closing;
    size_t chunk_bytes;
    bool is_read_as_doubles; /* viewers round its times, and drop spans that then overlap */

    void *(*create)(void);
    void (*destroy)(void *state);
    /* Forgets all that was declared. */
    void (*start_chunk)(void *state, struct gs_bytes *out);
    void (*declare_lane)(void *state, const struct gs_lane_label *lane, struct gs_bytes *out);
    /* A record of the process last written must leave the state as it is. */
    void (*write_event)(void *state, const struct gs_placed_event *placed, struct gs_bytes *out);
    /* Optional. A quicker way to write an action with lasting names on a declared lane, if it is
     * much like the one before it. False leaves it to write_event. */
    bool (*write_repeat)(void *state, const struct gs_event *span, uint32_t lane_serial,
                         struct gs_work_context *context, struct gs_bytes *out);
};

extern const struct gs_format_ops gs_perfetto_ops;
extern const struct gs_format_ops gs_chrome_ops;

#define GS_LANE_NAME_SIZE (GS_TEXT_MAX_BYTES + 16)

static inline const char *gs_lane_name(const struct gs_lane_label *lane,
                                       char name[GS_LANE_NAME_SIZE])
{
    size_t length = gs_text_clean(lane->track_name, name);
    memcpy(name + length, lane->suffix, strlen(lane->suffix) + 1);
    return name;
}

#endif
