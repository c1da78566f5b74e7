/* What a trace holds and says that it lacks, in sum. Unlike gs_trace_read, it keeps no event. */
#ifndef GPUSPAN_TESTS_SUPPORT_CENSUS_H
#define GPUSPAN_TESTS_SUPPORT_CENSUS_H

#include "model/losses.h"
#include "reader/reader.h"
#include "tests/support/command.h"

#define GS_CENSUS_MAX_KINDS 64

struct gs_census {
    enum gs_read_status status;
    uint64_t processes;
    uint64_t events;      /* of every kind that is counted if it is lost */
    uint64_t work;        /* dispatches, and zones that have ended */
    uint64_t lost;        /* dropped and untimed, over all processes, with or without an end */
    uint64_t actions;     /* draws, dispatches and copies */
    uint64_t zones;       /* their begins, or whole spans */
    uint64_t host_events; /* all that is not a record, a track's name or the GPU's */
    uint64_t dropped;
    uint64_t untimed;
    uint64_t
        wrong_lengths; /* on the simulated Vulkan driver, where work lasts as long as it is big */
    uint32_t tracks;
    const char *notices;
    /* Each category and name, and each hash of code, once. */
    const char *names[GS_CENSUS_MAX_KINDS + 1];
    const char *hashes[GS_CENSUS_MAX_KINDS + 1];
};

/* It reads a file or a folder of parts, which may be cut short or empty, but not damaged. */
struct gs_census gs_census_of(const char *path);
const char *gs_census_describe(struct gs_census census);
bool gs_list_has(const char *const *list, const char *text);
/* It is complete, lacks nothing, and holds just what lifetime_load says that it did. */
void gs_assert_census_matches_load(const struct gs_census *census, struct gs_result load);

#endif
