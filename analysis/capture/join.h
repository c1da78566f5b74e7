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

struct gs_captured_action {
    struct gs_action_identity identity;
    uint32_t event_id;
    const char *labels;      /* may be NULL */
    uint64_t duration_ns;    /* or GS_NONE */
    const char *why_untimed; /* then this is set */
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
