/* What must hold of the scenarios on every API. */
#ifndef GPUSPAN_TESTS_ZONES_WORK_CHECKS_H
#define GPUSPAN_TESTS_ZONES_WORK_CHECKS_H

#include "tests/support/command.h"
#include "tests/vulkan/trace.h"

#define GS_MAIN_TRACE "main.pftrace"

/* How a program is run and traced. */
struct gs_way {
    const char *program;
    const char *const *env;
    /* What turns the front end on without the launcher, and opens no trace. */
    const char *const *unlaunched_env;
    /* GPUSPAN=1 stands in for the launcher, under which there would be no event pairs. */
    bool is_launched_by_variable;
    bool uses_opencl;
};

/* Into GS_MAIN_TRACE, which is returned. */
struct gs_trace gs_run_launched(struct gs_way way, const char *scenario, const char *const *env);
void gs_run_unlaunched(struct gs_way way, const char *scenario, const char *const *env);

/* A line for each span on a queue of those categories: its frame and zone, with "-" for none. */
const char *gs_places(struct gs_trace trace, unsigned categories);
/* The same for all, each after its category. */
const char *gs_all_places(struct gs_trace trace);

void gs_check_zones_frames_and_pause(struct gs_way way);
void gs_check_frame_zone(struct gs_way way);
void gs_check_main_trace(struct gs_way way);
void gs_check_restart(struct gs_way way);
void gs_check_nvtx_ranges(struct gs_way way);
void gs_check_history_at_exit(struct gs_way way);
/* Returns what the program left when it was killed. */
struct gs_trace gs_check_history_at_loss(struct gs_way way);

#endif
