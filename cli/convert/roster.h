/* The processes and tracks of a conversion's result, in one pass. It keeps apart what viewers would
 * merge: equal process ids, pids, tids, flow ids and async ids. */
#ifndef GPUSPAN_CLI_CONVERT_ROSTER_H
#define GPUSPAN_CLI_CONVERT_ROSTER_H

#include <string.h>

#include "base/map.h"
#include "cli/convert/clocks.h"
#include "model/losses.h"

/* Processes count as tracks. */
#define GS_ROSTER_MAX_TRACKS 250000

/* One recording of one process. */
struct gs_member {
    struct gs_process process;
    uint32_t number; /* its place in the roster */
    uint32_t original_pid;
    const struct gs_track *own_track;
    uint64_t repeats; /* of its id */
    uint64_t flow_offset;

    bool has_clock;
    int64_t clock_zero_ns;
    uint64_t earlier_shift_ns; /* from an earlier join */
    uint64_t shift_ns;         /* added to its times now, modulo 2^64 */
    uint64_t first_ns;
    uint64_t last_ns;

    /* The conversion's. */
    uint64_t losses[GS_LOSS_COUNT];     /* from its latest counts record */
    uint64_t new_losses[GS_LOSS_COUNT]; /* what did not get into the result */
    bool has_unwritten_counts;
    bool is_running;
    bool is_flight_recorder;
};

/* For an event that the roster has given. */
static inline struct gs_member *gs_member_of(const struct gs_event *event)
{
    return (struct gs_member *)event->track->process;
}

struct gs_roster {
    struct gs_clocks *clocks; /* NULL for one trace, whose times and pids stay as they are */
    bool are_clocks_known;
    size_t input; /* that is being read */

    GS_ARRAY(struct gs_member *) members;
    size_t repeated_members;
    GS_ARRAY(struct gs_track *) tracks;
    GS_ARRAY(struct gs_track *) tracks_by_source;
    struct gs_map members_by_source;
    struct gs_map members_by_id;
    struct gs_map number_owners; /* pids and tids */
    uint32_t next_number;
    bool is_full; /* a failure was for a limit, not for memory */
};

struct gs_admitted_event {
    struct gs_event event;
    struct gs_arg args[GS_EVENT_MAX_ARGS];
};

/* Adds or replaces an argument of a record. */
void gs_admitted_set_arg(struct gs_admitted_event *record, struct gs_arg arg);

/* Finish it whether or not this succeeds. */
bool gs_roster_init(struct gs_roster *roster, struct gs_clocks *clocks, bool are_clocks_known);
void gs_roster_finish(struct gs_roster *roster);

/* The event as the result has it. It borrows from `event`. False if there is no room. */
bool gs_roster_admit(struct gs_roster *roster, const struct gs_event *event,
                     struct gs_admitted_event *admitted);

/* After the pass that found the clocks: the time of the result's earliest event. */
uint64_t gs_roster_start_ns(const struct gs_roster *roster);

#endif
