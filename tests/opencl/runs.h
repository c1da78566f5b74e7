/* Runs OpenCL programs under the hooks, and holds their traces to what is true of every one. */
#ifndef GPUSPAN_TESTS_OPENCL_RUNS_H
#define GPUSPAN_TESTS_OPENCL_RUNS_H

#include "tests/vulkan/workload.h"

#define GS_CL_WORKLOAD GS_TEST_BIN_DIR "/cl_workload"
#define GS_CL_SCENARIO(...) GS_LIST(GS_CL_WORKLOAD, __VA_ARGS__)
#define GS_CL_SIMULATED_DRIVER "OCL_ICD_VENDORS=" GS_TEST_LIB_DIR "/libcl_simulated_driver.so"

/* Through the layer, the shim, and the shim over NVIDIA's loader. */
struct gs_cl_runs {
    const struct gs_traced_run *items;
    size_t count;
};

/* One run, which must succeed, with GS_TRACE_FILE as its output. An earlier trace is removed. */
#define GS_CL_TRACE(...) gs_cl_trace_one((struct gs_command){__VA_ARGS__})
struct gs_traced_run gs_cl_trace_one(struct gs_command command);
/* The same, and it must print what it prints untraced. */
#define GS_CL_TRACE_UNCHANGED(...) gs_cl_trace_unchanged((struct gs_command){__VA_ARGS__})
struct gs_traced_run gs_cl_trace_unchanged(struct gs_command command);

/* Side by side. Each must print what the program prints untraced, and end as that does. Once per
 * test. */
struct gs_cl_runs gs_cl_trace_every_way(const char *const *argv);

/* Each span has a flow from the call that enqueued it and starts after that, and each queue's self
 * times add up to the time that it was busy. The functions above check this. */
void gs_cl_assert_sound(struct gs_trace trace);
/* The call that enqueued the span. */
const struct gs_event *gs_cl_call_of(struct gs_trace trace, const struct gs_event *span);

/* The kernels by name, the copies, and what is missing: "blur 2, sum 1, copies 3, untimed_failed
 * 1", or "blur 2, copies 0, cut short". */
const char *gs_cl_tally(struct gs_trace trace);

/* A digit for each kernel: 1 if it is marked as a first call. */
const char *gs_cl_first_calls(struct gs_trace trace);

/* For the scenario self_timed. A span may end late by the trace's clock error; where that does not
 * hold, by as long as its launch and wait took. */
void gs_cl_assert_own_times(struct gs_traced_run run, bool does_clock_error_hold);

#endif
