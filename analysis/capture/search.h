/* Finds a capture's actions in a stream of events: in one frame, or else in a stretch of one
 * process's run. Memory grows with the capture and the number of shaders, not with the trace.
 * A search never blocks, and is not thread-safe. */
#ifndef GPUSPAN_ANALYSIS_CAPTURE_SEARCH_H
#define GPUSPAN_ANALYSIS_CAPTURE_SEARCH_H

#include "analysis/capture/join.h"

struct gs_capture_query {
    const struct gs_captured_action *actions; /* in submission order; they outlive the search */
    size_t count;
    uint64_t own_frame;  /* the nearest of equal frames wins; for GS_NONE, that is the last */
    uint64_t only_frame; /* or GS_NONE */
};

enum gs_search_verdict {
    GS_SEARCH_FOUND,
    GS_SEARCH_NO_MEMORY,
    GS_SEARCH_EMPTY_CAPTURE, /* no draw or dispatch */
    GS_SEARCH_NO_VULKAN,
    GS_SEARCH_NO_ACTIONS, /* only passes or submits */
    GS_SEARCH_RUNS,       /* a span holds several calls */
    GS_SEARCH_NO_SUCH_FRAME,
    GS_SEARCH_OTHER_PROGRAM,
    GS_SEARCH_OTHER_WORK, /* the shaders are there, but not in that number and order */
};

/* What explains a verdict. */
struct gs_search_facts {
    size_t captured_shaders;
    size_t shared_shaders;
    uint64_t first_frame; /* with actions; GS_NONE if there is none */
    uint64_t last_frame;
};

struct gs_capture_search;

/* Gives NULL if memory ran out. The caller destroys it. */
struct gs_capture_search *gs_capture_search_create(const struct gs_capture_query *query);
void gs_capture_search_destroy(struct gs_capture_search *search);

/* Processes are told apart by address. False if memory ran out. */
bool gs_capture_search_add(struct gs_capture_search *search, const struct gs_event *event);

/* Call it once, after the last event. The join borrows from the search, and the caller finishes it
 * whatever the verdict. */
enum gs_search_verdict gs_capture_search_end(struct gs_capture_search *search,
                                             struct gs_capture_join *join,
                                             struct gs_search_facts *facts);

#endif
