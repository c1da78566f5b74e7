/* One u_trace context, which becomes a process: its spans, from paired to passed on.
 * The pairing owns it. It is not thread-safe. Errors unwind: see input.h. */
#ifndef GPUSPAN_READER_UTRACE_CONTEXT_H
#define GPUSPAN_READER_UTRACE_CONTEXT_H

#include "model/self_time.h"
#include "reader/common/input.h"

#define GS_UTRACE_MAX_OPEN 256
#define GS_UTRACE_MAX_QUEUES 16

enum gs_utrace_state {
    GS_UTRACE_OPEN,
    GS_UTRACE_ENDED,
    GS_UTRACE_INSTANT,
    GS_UTRACE_ABANDONED,
};

struct gs_utrace_span {
    char *name;
    const char *api;
    struct gs_bytes params; /* of both ends */
    enum gs_category category;
    enum gs_utrace_state state;
    bool is_own; /* gpuspan exported it */
    bool holds_anything;
    bool holds_ranked; /* draws, or work that has been passed on already */
    size_t end_index;  /* the spans from it up to this one started inside it */
    uint64_t frame;
    uint64_t submit;
    uint64_t start_ns;
    uint64_t end_ns;
};

struct gs_utrace_queue {
    struct gs_input_track *track;
    uint64_t last_start_ns;
    struct gs_busy_time busy;
};

struct gs_utrace_context {
    struct gs_input *input;
    uint64_t id;
    uint32_t pid;

    /* These are in start order. Whether one is ranked is known only when all around it has ended.
     */
    GS_ARRAY(struct gs_utrace_span) spans;
    size_t open[GS_UTRACE_MAX_OPEN]; /* indices into those, outermost first */
    size_t open_count;
    uint64_t frame;
    uint64_t batch;
    uint64_t submit;         /* batches so far */
    uint64_t frame_first_ns; /* GS_NONE until the frame has a span */
    uint64_t last_ns;
    uint64_t losses[GS_LOSS_COUNT];

    struct gs_input_process *process; /* NULL until its first span */
    uint64_t own_process;             /* which of an export's it is, else GS_NONE */
    uint64_t first_frame;             /* of that one, in the file */
    uint64_t frames_end_ns;           /* GS_NONE before the first frame span */
    struct gs_utrace_queue queues[GS_UTRACE_MAX_QUEUES];
    struct gs_utrace_queue *queue;
    uint64_t queue_submit; /* the batch that `queue` was chosen for */
    uint64_t own_submit;
    uint64_t ordinal;
    struct gs_bytes labels;
};

/* Passes on the spans that have ended, and the instants. */
void gs_utrace_emit_spans(struct gs_utrace_context *context);
/* Passes on a span for the present frame, if it has had work. */
void gs_utrace_emit_frame(struct gs_utrace_context *context);
/* Ends the context's process, if it has one. */
void gs_utrace_end_process(struct gs_utrace_context *context, bool is_whole);

#endif
