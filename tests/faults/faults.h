/* The faults of the output. Each meets a program that starts its job, does two rounds, meets the
 * `midway` steps, does the other rounds, takes the `late` steps, and finishes. The trace is to go
 * into the folder `out`. */
#ifndef GPUSPAN_TESTS_FAULTS_FAULTS_H
#define GPUSPAN_TESTS_FAULTS_FAULTS_H

#include "tests/faults/place.h"
#include "tests/faults/ways.h"

enum gs_fault_outcome {
    GS_NOT_TRIED,
    GS_WHOLE,
    GS_COUNTED, /* complete, and the events in it and those it lost are all that there were */
    GS_WHOLE_OR_COUNTED,
    GS_INCOMPLETE, /* and says so */
    GS_IN_PARTS,   /* whole, in the launcher's folder */
    GS_NO_TRACE,
    GS_REFUSED, /* by the launcher, before the program has started */
};

struct gs_expectation {
    enum gs_fault_outcome outcome;
    const char *says; /* in one line of the launcher's own */
};

struct gs_fault {
    const char *name;
    enum gs_place place;
    const char *const *early;
    const char *const *midway;
    const char *const *late;
    const char *option; /* a variable */
    /* The program runs twice, and this shell command after it. */
    const char *after_two_runs;
    bool is_long; /* has more events than gpuspan holds for a stalled output */

    const char *says; /* the one line from inside the program; NULL for none */
    enum gs_fault_outcome by_library;
    struct gs_expectation by_launcher;
};

extern const struct gs_fault gs_faults[];
extern const size_t gs_fault_count;

#endif
