/* One reading of a conversion's source: its events go through a roster and a trimmer to a sink,
 * and each process's records are kept true on the way. */
#ifndef GPUSPAN_CLI_CONVERT_PASS_H
#define GPUSPAN_CLI_CONVERT_PASS_H

#include "cli/convert/output_sink.h"
#include "cli/convert/source.h"
#include "cli/convert/trimmer.h"

/* What a pass has found. */
struct gs_tally {
    uint64_t parts;  /* the processes that there should be */
    bool needs_join; /* only a join record can say so */
    bool is_incomplete;
    uint64_t processes;
    uint64_t repeated;  /* processes that were there before */
    uint64_t clockless; /* processes that could not be aligned */
    uint64_t excused;   /* processes that were given an end record */
    uint64_t records;
    uint64_t events;       /* the others that were written */
    uint64_t left_out;     /* events that the sink would not take */
    uint64_t earlier_lost; /* dropped and untimed in the source */
    uint64_t start_ns;     /* from the first pass only */
};

struct gs_pass_plan {
    struct gs_event_source *source;
    const struct gs_output_format *format; /* NULL: there is no sink */
    int descriptor;                        /* see gs_sink_create */
    /* The size past which only records are written. UINT64_MAX for none, and then every counts
     * record is kept, not only the last. */
    uint64_t event_limit;
    struct gs_clocks *clocks;
    const struct gs_tally *survey; /* NULL in the first pass */
    struct gs_windows *to_learn;   /* may be NULL */
    const struct gs_windows *kept; /* may be NULL */
};

struct gs_pass_result {
    struct gs_tally tally;
    uint64_t size; /* see gs_sink_size */
    int error;     /* an errno, if it failed and has not said why */
};

/* Stops with EINTR, within a long pass, if gs_stop_signals_pending(). */
bool gs_pass_run(const struct gs_pass_plan *plan, struct gs_pass_result *result);

#endif
