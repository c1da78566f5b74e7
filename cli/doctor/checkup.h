/* What `gpuspan doctor` finds. Its texts last as long as the process, and may quote a driver. */
#ifndef GPUSPAN_CLI_DOCTOR_CHECKUP_H
#define GPUSPAN_CLI_DOCTOR_CHECKUP_H

#include "analysis/distribution.h"
#include "cli/doctor/apis.h"
#include "cli/doctor/frame_checkup.h"
#include "cli/doctor/probes/protocol.h"

#define GS_MAX_SETTINGS 64

/* What a trace of the job says of one way of timing a device. */
struct gs_timing {
    const char *method; /* as the trace names it: "timestamp-query" */
    double resolution_ns;
    const char *clock;       /* "calibrated" or "bounded" */
    uint64_t clock_error_ns; /* 0: the trace has none */
    uint64_t empty_kernel_ns;
    bool runs_draws_together; /* a tiling or software device */
};

struct gs_device_checkup {
    const char *name;
    const char *driver;
    bool is_cpu;
    struct gs_finding finding;
    bool is_measured; /* it ran the job untraced, and has timestamps */
    struct gs_percentiles empty_pair;
    size_t timing_count;
    struct gs_timing timings[GS_MAX_WAYS];
    struct gs_frame_checkup frame; /* has no rounds if it was not measured */
};

struct gs_way_checkup {
    const struct gs_way *way;
    bool works;
    struct gs_finding finding;
};

struct gs_api_checkup {
    const struct gs_doctor_api *api;
    const char *loader; /* these two may be NULL */
    const char *loader_version;
    struct gs_finding finding;
    size_t device_count;
    struct gs_device_checkup devices[GS_PROBE_MAX_DEVICES];
    size_t way_count; /* 0 if no device could be measured */
    struct gs_way_checkup ways[GS_MAX_WAYS];
};

struct gs_setting {
    const char *variable;
    const char *value;
};

struct gs_checkup {
    const char *installation;
    const char *system;
    size_t setting_count;
    struct gs_setting settings[GS_MAX_SETTINGS]; /* the user's variables that bear on tracing */
    size_t finding_count;
    struct gs_finding findings[GS_MAX_SETTINGS]; /* about those and the installation */
    size_t api_count;
    struct gs_api_checkup apis[GS_DOCTOR_API_COUNT];
};

/* The path of an installed part, as a text that lasts. */
const char *gs_checkup_path(const char *place);

size_t gs_checkup_count(const struct gs_checkup *checkup, enum gs_health health);

/* The smallest time to believe: the greater of the timer's resolution and what 95% of empty pairs
 * read at most. For a device that is measured. */
uint64_t gs_device_floor_ns(const struct gs_device_checkup *device);

#endif
