/* What kills_test.c knows of victim.c. */
#ifndef GPUSPAN_TESTS_HISTORY_VICTIM_H
#define GPUSPAN_TESTS_HISTORY_VICTIM_H

#define GS_VICTIM_STEPS 100 /* zones in each frame */
/* A zone "level" and an async span "job" start in every so many frames, and last through them. */
#define GS_VICTIM_LEVEL_FRAMES 37
#define GS_VICTIM_JOB_FRAMES 5

enum gs_victim_ending {
    GS_BY_KILL,
    GS_BY_TERM,
    GS_BY_CTRL_C,
    GS_BY_CRASH,
    GS_BY_EXIT,
    GS_BY_EXEC,
    GS_VICTIM_ENDING_COUNT,
};

#endif
