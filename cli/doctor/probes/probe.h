/* What the probes share. A probe that can't go on reports why and exits, so nothing here fails or
 * needs freeing. Only the main thread may call these functions, and they may block in a driver. */
#ifndef GPUSPAN_CLI_DOCTOR_PROBES_PROBE_H
#define GPUSPAN_CLI_DOCTOR_PROBES_PROBE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/doctor/probes/protocol.h"

/* main() calls these first and last. They return the stream of facts, and the exit status. */
FILE *gs_probe_begin(bool has_its_arguments);
int gs_probe_end(void);

/* Each API defines these three. The last gives up if a call's result is an error. */
void gs_probe_list(void);
void gs_probe_run(unsigned number, bool measures);
void gs_probe_check(const char *function, int result);

__attribute__((format(printf, 2, 3))) void gs_probe_report(const char *key, const char *format,
                                                           ...);
/* Reports it, and exits. A driver that has just failed may crash or hang in its exit handlers. */
#define GS_GIVE_UP(...) (gs_probe_report(__VA_ARGS__), _Exit(EXIT_FAILURE))

/* Opens the loader, and reports its path. */
void gs_probe_open(const char *name);
void *gs_probe_find(const char *function);

/* Report its driver next. */
void gs_probe_report_device(const char *name, bool is_cpu);
/* Gives up unless `device` is one of `count`. */
void gs_probe_check_device(unsigned device, unsigned count);
/* Call it while the job's device is alive: a loader may unload its layers with it. */
void gs_probe_report_libraries(void);

/* Calls the loader's function of that name, which it looks up the first time. */
#define GS_CALL(function, ...)                       \
    ({                                               \
        static __typeof__(function) *found;          \
        found ?: (found = gs_probe_find(#function)); \
    })(__VA_ARGS__)
/* Reports the call first, since it may crash or hang. */
#define GS_STEP(function, ...) \
    (gs_probe_report(GS_FACT_STEP, #function), GS_CALL(function, __VA_ARGS__))
/* Each gives up if the call fails. The second is for calls too frequent to report. */
#define GS_TRY(function, ...) gs_probe_check(#function, GS_STEP(function, __VA_ARGS__))
#define GS_TRY_QUIETLY(function, ...) gs_probe_check(#function, GS_CALL(function, __VA_ARGS__))

#endif
