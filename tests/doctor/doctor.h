/* Runs `gpuspan doctor`. Each run must leave no file, in TMPDIR, HOME or its working directory. */
#ifndef GPUSPAN_TESTS_DOCTOR_DOCTOR_H
#define GPUSPAN_TESTS_DOCTOR_DOCTOR_H

#include "tests/support/command.h"
#include "tests/support/json.h"

/* For `env`: the Vulkan loader finds the build tree's manifests, or no gpuspan's at all. */
#define GS_MANIFESTS_ON_PATH "XDG_DATA_DIRS=" GS_SHARE_DIR
#define GS_NO_MANIFESTS "XDG_DATA_DIRS=/nonexistent"
/* For a driver that starts far sooner than lavapipe. */
#define GS_SIMULATED_MANIFEST GS_TEST_LIB_DIR "/simulated_driver.json"
#define GS_ON_SIMULATED_DRIVER "VK_DRIVER_FILES=" GS_SIMULATED_MANIFEST
#define GS_BAD_DRIVER GS_TEST_LIB_DIR "/libbad_driver.so"

/* Paths in the JSON, where one API was checked. */
#define GS_THE_API "apis.0"
#define GS_DEVICE(number) "apis.0.devices." #number
#define GS_WAY(number) "apis.0.ways." #number

struct gs_doctor_run {
    const char *api;
    const char *gpuspan; /* NULL: the build tree's */
    const char *measure; /* the value of --measure; NULL: no frame is measured */
    const char *const *flags;
    const char *const *env;
    const char *after;         /* a line for the shell, such as a remedy's command */
    enum gs_opencl_way opencl; /* 0: GS_OPENCL_PLAIN */
    int status;                /* that it must exit with */
};

#define GS_DOCTOR_JSON(...) gs_doctor_json((struct gs_doctor_run){__VA_ARGS__})
#define GS_DOCTOR_TEXT(...) gs_doctor_text((struct gs_doctor_run){__VA_ARGS__})

yajl_val gs_doctor_json(struct gs_doctor_run run);
const char *gs_doctor_text(struct gs_doctor_run run);
struct gs_process *gs_doctor_start(struct gs_doctor_run run);
void gs_doctor_assert_left_nothing(void);

/* The finding at `path` has this status, and its problem and remedy have these texts in them. */
void gs_assert_finding(yajl_val report, const char *path, const char *status, const char *problem,
                       const char *remedy);
/* Nothing failed or warned, and the one API has this many ways in, which all work. */
void gs_assert_healthy(yajl_val report, size_t way_count);
/* Runs again after the command of the finding at `path`. */
yajl_val gs_doctor_after_remedy(struct gs_doctor_run run, yajl_val report, const char *path);

/* Installs the build into this folder of the test's, and returns its gpuspan. */
const char *gs_doctor_install(const char *folder);

/* VK_DRIVER_FILES with this library, then the simulated driver if `has_other`. */
const char *gs_vulkan_drivers(const char *library, bool has_other);
/* These two read the file "pids", in which a bad driver lists the processes that hang. */
void gs_assert_the_hung_are_gone(void);
/* Presses Ctrl-C once that many hang, after which nothing of the run may be left. */
void gs_doctor_interrupt(struct gs_doctor_run run, int hung_count);

#endif
