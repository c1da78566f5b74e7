/* What tracing does to a GPU-bound frame, and whether the shares that it gives are right: the
 * arithmetic, from the times of rounds to findings. Nothing here blocks, allocates or has state. */
#ifndef GPUSPAN_CLI_DOCTOR_FRAME_CHECKUP_H
#define GPUSPAN_CLI_DOCTOR_FRAME_CHECKUP_H

#include <stddef.h>

#include "cli/doctor/finding.h"
#include "cli/doctor/probes/frame/plan.h"

/* Both are fractions of the frame. */
#define GS_MUCH_SLOWDOWN 0.10
#define GS_SHARE_TOLERANCE 0.05

/* Keeps the first values, if there are too many. All zeros is an empty one. */
struct gs_readings {
    size_t count;
    double values[2 * GS_FRAME_MAX_ROUNDS];
};

struct gs_frame_samples {
    bool by_pass;
    size_t round_count;
    double rounds_ns[GS_FRAME_MAX_ROUNDS][GS_VARIANT_COUNT];   /* 0: the GPU was not kept busy */
    struct gs_readings shares[GS_FRAME_LEVELS][GS_PART_COUNT]; /* in each traced frame */
};

/* The true median is between the bounds with a chance of 99%, however the noise is spread. With too
 * few values the bounds are infinite, and with none the median is NAN. */
struct gs_median {
    double value;
    double low;
    double high;
};

enum gs_agreement {
    GS_AGREEMENT_NOT_CHECKED, /* the level gives the part no share */
    GS_AGREEMENT_RIGHT,
    GS_AGREEMENT_UNDECIDED,
    GS_AGREEMENT_WRONG,
    GS_AGREEMENT_COUNT,
};

struct gs_level_checkup {
    struct gs_median slowdown; /* 0.1: the frame takes a tenth longer */
    struct gs_median shares[GS_PART_COUNT];
    enum gs_agreement agreements[GS_PART_COUNT];
    enum gs_agreement agreement; /* the worst of those */
};

struct gs_frame_checkup {
    bool by_pass;
    size_t round_count;
    struct gs_median frame_ns;             /* untraced */
    struct gs_median saved[GS_PART_COUNT]; /* of the untraced frame, by leaving the part out */
    struct gs_level_checkup levels[GS_FRAME_LEVELS];
    const char *recommended; /* a level, if the default is a poor one and that is not; or NULL */
    struct gs_finding finding;
};

void gs_readings_add(struct gs_readings *readings, double value);
/* Sorts the values. */
struct gs_median gs_readings_median(struct gs_readings *readings);

void gs_frame_judge(struct gs_frame_samples *samples, struct gs_frame_checkup *checkup);

/* Returns whether the bounds are close enough for the median to be shown. */
bool gs_slowdown_is_decided(struct gs_median slowdown);

const char *gs_agreement_name(enum gs_agreement agreement); /* NULL if not checked */

#endif
