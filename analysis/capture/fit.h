/* How well a list of traced actions fits a capture. For capture_search.c. */
#ifndef GPUSPAN_ANALYSIS_CAPTURE_FIT_H
#define GPUSPAN_ANALYSIS_CAPTURE_FIT_H

#include "analysis/capture/alignment.h"
#include "analysis/capture/join.h"

/* One for each identity, and one more for each shader, whatever its commands. */
struct gs_action_type {
    struct gs_action_identity identity;
    struct gs_action_type *shader; /* NULL for a copy */
    size_t captured;               /* calls */
    bool is_traced;

    size_t in_window;
    uint64_t visit;
    char texts[];
};

struct gs_traced_action {
    struct gs_action_type *type; /* NULL stands for a gap in the ordinals */
    uint64_t submit;
    uint64_t ordinal;
    uint64_t duration_ns;
    /* A multi-draw that the capture has as single draws is an entry for each of them. */
    uint32_t part;
    uint32_t part_count;
};

struct gs_traced_span {
    const struct gs_traced_action *items;
    size_t count;
};

struct gs_capture_pattern {
    const struct gs_captured_action *actions;
    struct gs_action_type **types;
    size_t count;
    size_t shader_calls;
    uint64_t visits;
};

/* All zeros is an empty one. */
struct gs_fit {
    GS_ARRAY(struct gs_traced_action) traced;
    size_t *partners; /* in `traced`, of each captured action */
    size_t pairs;
    size_t strays; /* actions of either side that have no partner */
    bool is_same_work;
};

/* `actions` are in submission order. With `is_part`, the capture may be any stretch of them.
 * False if memory ran out; it must still be finished. */
bool gs_fit_init(struct gs_fit *fit, struct gs_capture_pattern *pattern,
                 struct gs_traced_span actions, bool is_part);
void gs_fit_finish(struct gs_fit *fit);

/* Fills in the join's actions and submits. False if memory ran out. */
bool gs_fit_list(const struct gs_fit *fit, const struct gs_capture_pattern *pattern,
                 struct gs_capture_join *join);

#endif
