/* A capture's actions beside those of the part of a trace that did the same. A join
 * borrows its identities and captured actions. It never blocks, and is not thread-safe. */
#ifndef GPUSPAN_ANALYSIS_CAPTURE_JOIN_H
#define GPUSPAN_ANALYSIS_CAPTURE_JOIN_H

#include "base/array.h"
#include "model/event.h"

/* What two actions must share to be paired, and the name that goes with it. */
struct gs_action_identity {
    enum gs_category category;
    const char *command;
    bool has_hash;
    uint64_t hash;
    const char *name;
};

/* A draw, dispatch, copy or clear command. An indirect draw is one, whatever its sub-draws. */
struct gs_captured_action {
    struct gs_action_identity identity;
    uint32_t event_id;       /* RenderDoc's; that of the first sub-draw, if there are any */
    const char *labels;      /* as in gs_work; NULL for none */
    uint64_t duration_ns;    /* the median of the replays, or GS_NONE */
    const char *why_untimed; /* a phrase, if and only if there is no duration */

    /* A join needs none of the rest. */
    const struct gs_shader *shader; /* NULL for a copy, or if its code is unknown */
    uint64_t submit;    /* counts the capture's submit calls that have actions, from 0 */
    uint64_t ordinal;   /* among the actions of that call */
    uint32_t sub_draws; /* how many were summed; 0 if RenderDoc lists none */
};

enum gs_action_match {
    GS_MATCHED,
    GS_UNTIMED_IN_TRACE, /* the trace's ordinals have a gap in its place */
    GS_UNKNOWN_CODE,
    GS_SHADER_NOT_TRACED,
    GS_ONLY_CAPTURED,
    GS_SHADER_NOT_CAPTURED,
    GS_ONLY_TRACED,
};

struct gs_joined_action {
    enum gs_action_match match;
    const struct gs_action_identity *identity;
    const struct gs_captured_action *captured; /* NULL if only the trace has it */
    uint64_t captured_ns;                      /* each may be GS_NONE */
    uint64_t traced_ns;
};

/* Sums over the matched actions that have both times. Copies have one for each command. */
struct gs_joined_shader {
    const struct gs_joined_action *slowest; /* in the trace */
    uint64_t calls;
    uint64_t captured_ns;
    uint64_t traced_ns;
};

struct gs_capture_join {
    GS_ARRAY(struct gs_joined_action) actions; /* in submission order */
    uint64_t frame;                            /* GS_NONE: a stretch of the run */
    uint32_t pid;
    uint64_t first_submit;
    uint64_t last_submit;
    uint64_t equal_frames; /* that match as well, this one included */

    /* gs_capture_join_sum() fills in the rest. */
    size_t matched;
    GS_ARRAY(struct gs_joined_shader) shaders; /* largest time in the trace first */
    double action_correlation;                 /* Spearman's, or NAN */
    double shader_correlation;
};

/* False if memory ran out. */
bool gs_capture_join_sum(struct gs_capture_join *join);
void gs_capture_join_finish(struct gs_capture_join *join);

/* Why an action is unmatched, as a phrase. */
const char *gs_match_reason(enum gs_action_match match);

#endif
