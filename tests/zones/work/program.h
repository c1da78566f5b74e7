/* A program with zones and frames is scenarios.c and one file that gives it a GPU. */
#ifndef GPUSPAN_TESTS_ZONES_WORK_PROGRAM_H
#define GPUSPAN_TESTS_ZONES_WORK_PROGRAM_H

/* Submits nothing. */
void gs_backend_start(void);
/* One dispatch, from any one thread at a time. */
void gs_backend_submit(void);
void gs_backend_wait(void);
/* Submits a dispatch that fails, and waits for it. */
void gs_backend_fail(void);
void gs_backend_finish(void);

struct gs_zoned_scenario {
    const char *name;
    void (*run)(void);
};

/* Those of its own API, which start and finish the backend. The last has no name. */
extern const struct gs_zoned_scenario gs_backend_scenarios[];

#endif
