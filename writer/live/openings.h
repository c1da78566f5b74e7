/* Whether a recording's window has caught any work, and under --trigger whether each opening has.
 * All but gs_openings_add need the trace's recording_lock. */
#ifndef GPUSPAN_WRITER_LIVE_OPENINGS_H
#define GPUSPAN_WRITER_LIVE_OPENINGS_H

#include <stdatomic.h>

#include "writer/front_end/api.h"

/* Later ones count as a part of the last. */
#define GS_MAX_OPENINGS 256

struct gs_openings {
    bool needs_events; /* false once nothing more can be learned from them */
    bool is_judged;
    bool has_trigger;
    bool has_gpu_work;
    bool has_zones;
    atomic_bool has_had_range; /* of --profiler-range */
    atomic_uint count;
    uint64_t starts_ns[GS_MAX_OPENINGS];
    bool has_work[GS_MAX_OPENINGS];
};

void gs_openings_start(struct gs_openings *openings, const struct gs_options *options,
                       bool has_trigger);
/* The trigger's file has appeared. One thread at a time. */
void gs_openings_add(struct gs_openings *openings, uint64_t now_ns);
void gs_openings_note_event(struct gs_trace *trace, const struct gs_event *event);
/* Work that is counted as lost was inside the window too. */
void gs_openings_note_loss(struct gs_trace *trace, enum gs_loss loss);
/* Once nothing more can come: says in the trace what caught nothing, and on stderr too unless the
 * launcher will. */
void gs_openings_judge(struct gs_trace *trace);

#endif
