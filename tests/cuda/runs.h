/* Runs the CUDA scenarios, and holds their traces to what is true of every one: exactly on the
 * simulation, and with tolerances on hardware. */
#ifndef GPUSPAN_TESTS_CUDA_RUNS_H
#define GPUSPAN_TESTS_CUDA_RUNS_H

#include "tests/cuda/simulated/truth.h"
#include "tests/opencl/runs.h"

#define GS_CUDA_TRUTH_FILE "truth.txt"

enum gs_cuda_way {
    GS_CUDA_LINKED,
    GS_CUDA_LINKED_TO_SHARED_RUNTIME,
    GS_CUDA_UNLINKED,
    GS_CUDA_LAUNCHED, /* unlinked, under `gpuspan run` */
    GS_CUDA_LINKED_AND_LAUNCHED,
};

/* Event pairs, then activity records. */
#define GS_CUDA_FOR_BOTH_WAYS(way)                                         \
    for (enum gs_cuda_way way = GS_CUDA_LINKED; (way) <= GS_CUDA_LAUNCHED; \
         (way) += GS_CUDA_LAUNCHED) // NOLINT

struct gs_cuda_run {
    const char *scenario;
    enum gs_cuda_way way;
    const char *const *env; /* after GPUSPAN=1 and the simulation's variables */
    bool shares_a_stream;   /* then a pair may enclose other threads' work too */
};

/* With GS_TRACE_FILE as its output. The files of an earlier run are removed. */
struct gs_process *gs_cuda_start(struct gs_cuda_run run);

/* The program must print what it prints without gpuspan, and end as that does; gpuspan's own lines
 * on stderr are the caller's to check. Each span must have a flow from its call, and the place and
 * length of the work that it stands for. */
#define GS_CUDA_TRACE(...) gs_cuda_trace((struct gs_cuda_run){__VA_ARGS__})
struct gs_traced_run gs_cuda_trace(struct gs_cuda_run run);

/* "demo::tiled<16>" for "void demo::tiled<16>(unsigned long)". */
const char *gs_cuda_short_name(const char *name);
/* As gs_cl_tally, with short names, and with any graphs and ranges in front. */
const char *gs_cuda_tally(struct gs_trace trace);
/* The kernels of that short name, in file order. */
struct gs_events gs_cuda_kernels(struct gs_trace trace, const char *name);
/* How long the scenarios make a kernel spin. */
uint64_t gs_cuda_nominal_ns(const struct gs_event *kernel);
size_t gs_cuda_track_count(struct gs_events events);

#endif
