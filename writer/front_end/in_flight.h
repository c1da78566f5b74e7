/* What was running when a device was lost. */
#ifndef GPUSPAN_WRITER_FRONT_END_IN_FLIGHT_H
#define GPUSPAN_WRITER_FRONT_END_IN_FLIGHT_H

#include "base/array.h"
#include "writer/front_end/api.h"

/* On each queue. The oldest are the suspects; the rest only waited behind them. */
#define GS_MAX_IN_FLIGHT_SUBMITS 64

/* A shader, or a command that has none. */
struct gs_in_flight_shader {
    const char *name;
    const struct gs_shader *shader;
    uint64_t calls;
};

/* Those of one submit. All zeros is none. */
struct gs_in_flight_work {
    GS_ARRAY(struct gs_in_flight_shader) list;
    bool is_partial;
};

/* Both are compared by address. */
void gs_in_flight_add(struct gs_in_flight_work *suspects, const char *name,
                      const struct gs_shader *shader);

/* Writes the submit's gpuspan.in_flight records, and empties the list. Returns whether every
 * suspect is named. */
bool gs_in_flight_record(struct gs_in_flight_work *suspects, struct gs_trace *trace,
                         const struct gs_track *queue, uint64_t submit, uint64_t frame);

#endif
