/* The APIs that `gpuspan doctor` checks, each one's ways in, and what it finds. Texts are static or
 * interned, so nobody frees them, and may quote a driver. Nothing here blocks or has state. */
#ifndef GPUSPAN_CLI_DOCTOR_CHECKUP_H
#define GPUSPAN_CLI_DOCTOR_CHECKUP_H

#include "analysis/distribution.h"
#include "cli/doctor/frame_checkup.h"
#include "cli/doctor/probes/protocol.h"

#define GS_MAX_SETTINGS 64
#define GS_DOCTOR_API_COUNT 3
#define GS_MAX_WAYS 3

enum gs_way_kind {
    GS_WAY_LAUNCHER,
    GS_WAY_IMPLICIT_LAYER,
    GS_WAY_EXPLICIT_LAYER,
    GS_WAY_OPENCL_LAYER,
    GS_WAY_SHIM,
    GS_WAY_LINKED,
};

struct gs_way {
    enum gs_way_kind kind;
    const char *id; /* in JSON */
    const char *title;
    const char *variable; /* NULL for the launcher */
    const char *value;    /* one that starts with '/' is a place in the installation */
    const char *probe;    /* NULL: the API's */
    const char *part;     /* what it needs beside the API's tracer; may be NULL */
};

struct gs_doctor_api {
    enum gs_api bit;
    const char *id;
    const char *title;
    const char *pair;   /* the emptiest thing that the API can time */
    const char *kernel; /* its word for one; NULL where that is the pair */
    const char *probe;
    const char *frame_probe;         /* NULL where there are no levels of detail */
    const char *tracer;              /* our library, which every way loads */
    const char *driver_variables[4]; /* that pick drivers or devices; the rest are NULL */
    const char *get_loader;          /* These three are remedies. */
    const char *get_driver;
    const char *mend_driver;
    struct gs_way ways[GS_MAX_WAYS]; /* up to one without an id; the launcher is first */
};

extern const struct gs_doctor_api gs_doctor_apis[GS_DOCTOR_API_COUNT];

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

size_t gs_checkup_count(const struct gs_checkup *checkup, enum gs_health health);

/* Returns the smallest time to believe on a measured device: the greater of the timer's resolution
 * and what 95% of empty pairs read at most. */
uint64_t gs_device_floor_ns(const struct gs_device_checkup *device);

#endif
