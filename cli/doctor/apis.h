/* The APIs that `gpuspan doctor` checks, and each one's ways in. */
#ifndef GPUSPAN_CLI_DOCTOR_APIS_H
#define GPUSPAN_CLI_DOCTOR_APIS_H

#include "model/options.h"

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
    const char *get_loader;          /* these three are remedies */
    const char *get_driver;
    const char *mend_driver;
    struct gs_way ways[GS_MAX_WAYS]; /* up to one without an id; the launcher is first */
};

extern const struct gs_doctor_api gs_doctor_apis[GS_DOCTOR_API_COUNT];

#endif
