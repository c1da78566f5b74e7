/* What every OpenCL scenario starts with. A call that fails ends the program with status 1. */
#ifndef GPUSPAN_TESTS_OPENCL_WORKLOAD_SCENE_H
#define GPUSPAN_TESTS_OPENCL_WORKLOAD_SCENE_H

#include <CL/cl_ext.h>
#include <stdbool.h>

#include "base/array.h"

#define GS_CL_CHECK(call) gs_cl_check(call, #call)
/* Appends the argument for the status, and checks that. */
#define GS_CL_CREATE(function, ...)                                      \
    __extension__({                                                      \
        cl_int creation_status = CL_SUCCESS;                             \
        __auto_type created = (function)(__VA_ARGS__, &creation_status); \
        gs_cl_check(creation_status, #function);                         \
        created;                                                         \
    })
#define GS_CL_EXTENSION(scene, name) ((name##_fn)gs_cl_extension(scene, #name))
/* The last arguments of an enqueue that waits for nothing and wants no event. */
#define GS_CL_NO_EVENTS 0, NULL, NULL

struct gs_cl_scene {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order, without profiling */
    cl_mem total;           /* one number, to which every kernel adds */
    cl_program program;     /* of kernels/basic.cl */
    cl_kernel one;
    const char *argument; /* after the scenario's name; may be NULL */
};

struct gs_cl_scenario {
    const char *name;
    void (*run)(struct gs_cl_scene *scene);
};

/* Each ends with a scenario that has no name. */
extern const struct gs_cl_scenario gs_cl_ending_scenarios[], gs_cl_launch_scenarios[],
    gs_cl_program_scenarios[], gs_cl_query_scenarios[], gs_cl_timing_scenarios[],
    gs_cl_transfer_scenarios[];

void gs_cl_check(cl_int status, const char *call);
void *gs_cl_extension(const struct gs_cl_scene *scene, const char *name);
/* The bytes, followed by a zero. The caller frees them. */
char *gs_cl_read_file(const char *path, size_t *size);

/* Enqueues nothing. */
void gs_cl_scene_init(struct gs_cl_scene *scene);
/* One clEnqueueReadBuffer. */
void gs_cl_print_total(const struct gs_cl_scene *scene);
void gs_cl_scene_finish(struct gs_cl_scene *scene);

cl_command_queue gs_cl_queue(const struct gs_cl_scene *scene, cl_command_queue_properties flags);
cl_program gs_cl_source_program(const struct gs_cl_scene *scene, const char *path);
void gs_cl_bind(const struct gs_cl_scene *scene, cl_kernel kernel);
/* With its argument bound. */
cl_kernel gs_cl_kernel(const struct gs_cl_scene *scene, cl_program program, const char *name);

void gs_cl_launch(cl_command_queue queue, cl_kernel kernel, unsigned times);
/* `after` may be NULL. The caller releases the event. */
cl_event gs_cl_launch_after(cl_command_queue queue, cl_kernel kernel, cl_event after);
/* Launches the scene's kernel on its queue, and calls clFinish. */
void gs_cl_run(const struct gs_cl_scene *scene, unsigned times);
/* Waits with no blocking call, and returns the final status. */
cl_int gs_cl_poll(cl_event event);
void gs_cl_sleep_ms(long ms);

#endif
