/* One thing that `gpuspan doctor` has to say. Its texts are static or interned. */
#ifndef GPUSPAN_CLI_DOCTOR_FINDING_H
#define GPUSPAN_CLI_DOCTOR_FINDING_H

#include "base/intern.h"

enum gs_health {
    GS_HEALTH_OK,
    GS_HEALTH_ABSENT,  /* the machine lacks the API, which is no fault */
    GS_HEALTH_WARNING, /* `gpuspan run` works all the same */
    GS_HEALTH_FAILED,
};

/* All zeros is a good one. Any other has a problem and a remedy. */
struct gs_finding {
    enum gs_health health;
    const char *problem;
    const char *remedy;
    const char *command; /* the remedy as a line for the shell; may be NULL */
};

#endif
