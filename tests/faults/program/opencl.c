#include <string.h>

#include "tests/faults/program/job.h"
#include "tests/opencl/workload/scene.h"

static struct gs_cl_scene scene;

void gs_job_start(void)
{
    gs_cl_scene_init(&scene);
}

void gs_job_launch(unsigned count)
{
    gs_cl_launch(scene.queue, scene.one, count);
    GS_CL_CHECK(clFlush(scene.queue));
}

void gs_job_hang(void)
{
    gs_cl_launch_after(scene.queue, scene.one, GS_CL_CREATE(clCreateUserEvent, scene.context));
}

void gs_job_wait(void)
{
    GS_CL_CHECK(clFinish(scene.queue));
}

/* The wait is on another queue than the work, which it covers only through an event. */
bool gs_job_await(unsigned count, const char *call)
{
    cl_command_queue other = gs_cl_queue(&scene, 0);
    gs_job_launch(count - 1);
    cl_event last = gs_cl_launch_after(scene.queue, scene.one, NULL);
    GS_CL_CHECK(clFlush(scene.queue));
    cl_uint total = count;
    if (strcmp(call, "clWaitForEvents") == 0) {
        GS_CL_CHECK(clWaitForEvents(1, &last));
    } else if (strcmp(call, "clGetEventInfo") == 0) {
        GS_CL_CHECK(gs_cl_poll(last));
    } else if (strcmp(call, "clFinish") == 0) {
        GS_CL_CHECK(clEnqueueMarkerWithWaitList(other, 1, &last, NULL));
        GS_CL_CHECK(clFinish(other));
    } else if (strcmp(call, "clEnqueueReadBuffer") == 0) {
        GS_CL_CHECK(clEnqueueReadBuffer(other, scene.total, CL_TRUE, 0, sizeof total, &total, 1,
                                        &last, NULL));
    } else if (strcmp(call, "clEnqueueWriteBuffer") == 0) {
        GS_CL_CHECK(clEnqueueWriteBuffer(other, scene.total, CL_TRUE, 0, sizeof total, &total, 1,
                                         &last, NULL));
    } else if (strcmp(call, "clEnqueueMapBuffer") == 0) {
        GS_CL_CREATE(clEnqueueMapBuffer, other, scene.total, CL_TRUE, CL_MAP_READ, 0, sizeof total,
                     1, &last, NULL);
    } else {
        return false;
    }
    return true;
}

/* The trace has one copy for it. */
uint64_t gs_job_finish(void)
{
    cl_uint total = 0;
    GS_CL_CHECK(clEnqueueReadBuffer(scene.queue, scene.total, CL_TRUE, 0, sizeof total, &total,
                                    GS_CL_NO_EVENTS));
    gs_job_wait();
    gs_cl_scene_finish(&scene);
    return total;
}
