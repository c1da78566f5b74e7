/* What the flight recorders of a trace wrote, and why. */
#ifndef GPUSPAN_ANALYSIS_RECORDER_H
#define GPUSPAN_ANALYSIS_RECORDER_H

#include "base/map.h"
#include "model/event.h"

enum gs_write_cause {
    GS_WRITE_HITCH,
    GS_WRITE_TRIGGER,
    GS_WRITE_CALL,
    GS_WRITE_DEVICE_LOSS,
    GS_WRITE_END,
    GS_WRITE_OTHER,
    GS_WRITE_CAUSE_COUNT,
};

struct gs_recorder_summary {
    uint64_t processes;
    uint64_t unwritten; /* of those, how many died or still run with their history in memory */
    uint64_t writes[GS_WRITE_CAUSE_COUNT];
    uint64_t slowest_frame; /* among the hitches */
    uint64_t slowest_ns;
    struct gs_map unwritten_processes;
};

/* These two return false if memory ran out; it must still be finished. */
bool gs_recorder_summary_init(struct gs_recorder_summary *summary);
bool gs_recorder_summary_add(struct gs_recorder_summary *summary, const struct gs_event *record);
void gs_recorder_summary_finish(struct gs_recorder_summary *summary);

#endif
