#include "tests/opencl/workload/scene.h"
#include "tests/zones/work/program.h"

static struct gs_cl_scene scene;

void gs_backend_start(void)
{
    gs_cl_scene_init(&scene);
}

void gs_backend_submit(void)
{
    gs_cl_launch(scene.queue, scene.one, 1);
}

void gs_backend_wait(void)
{
    GS_CL_CHECK(clFinish(scene.queue));
}

void gs_backend_fail(void)
{
    cl_event gate = GS_CL_CREATE(clCreateUserEvent, scene.context);
    cl_event doomed = gs_cl_launch_after(scene.queue, scene.one, gate);
    GS_CL_CHECK(clFlush(scene.queue));
    GS_CL_CHECK(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
    gs_cl_poll(doomed);
    gs_backend_wait();
}

void gs_backend_finish(void)
{
    gs_backend_wait();
    gs_cl_scene_finish(&scene);
}

const struct gs_zoned_scenario gs_backend_scenarios[] = {{NULL, NULL}};
