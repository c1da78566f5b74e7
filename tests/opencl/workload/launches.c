/* The ways to make a kernel and to start it. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "tests/opencl/workload/scene.h"

static void CL_CALLBACK greet(void *unused)
{
    (void)unused;
    puts("native kernel");
}

/* Each call that launches, and each that ends a submit. */
static void calls(struct gs_cl_scene *scene)
{
    cl_command_queue queue = scene->queue;
    const size_t global[] = {8, 6, 2};
    const size_t local[] = {4, 3, 1};
    GS_CL_CHECK(clEnqueueNDRangeKernel(queue, scene->one, 1, NULL, global, NULL, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueNDRangeKernel(queue, scene->one, 2, NULL, global, local, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clFlush(queue));
    GS_CL_CHECK(clEnqueueNDRangeKernel(queue, scene->one, 3, NULL, global, local, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clFinish(queue));
    gs_cl_print_total(scene);

    cl_event done;
    GS_CL_CHECK(clEnqueueTask(queue, scene->one, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueBarrierWithWaitList(queue, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueNativeKernel(queue, greet, NULL, 0, 0, NULL, NULL, 0, NULL, &done));
    GS_CL_CHECK(clWaitForEvents(1, &done));
    GS_CL_CHECK(clReleaseEvent(done));
}

/* The first to be enqueued is the last to run. */
static void out_of_order(struct gs_cl_scene *scene)
{
    cl_command_queue queue = gs_cl_queue(scene, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel hundred = gs_cl_kernel(scene, scene->program, "hundred");
    cl_event events[51];
    cl_event gate = GS_CL_CREATE(clCreateUserEvent, scene->context);
    events[0] = gs_cl_launch_after(queue, hundred, gate);
    for (size_t i = 1; i < GS_COUNT_OF(events); i++)
        events[i] = gs_cl_launch_after(queue, scene->one, NULL);
    GS_CL_CHECK(clWaitForEvents(GS_COUNT_OF(events) - 1, events + 1));
    GS_CL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    GS_CL_CHECK(clFinish(queue));
    for (size_t i = 0; i < GS_COUNT_OF(events); i++)
        GS_CL_CHECK(clReleaseEvent(events[i]));
    GS_CL_CHECK(clReleaseEvent(gate));
    GS_CL_CHECK(clReleaseKernel(hundred));
    GS_CL_CHECK(clReleaseCommandQueue(queue));
}

static void *launch_on_two_queues(void *context)
{
    const struct gs_cl_scene *scene = context;
    for (int round = 0; round < 5; round++) {
        cl_command_queue own = gs_cl_queue(scene, 0);
        cl_kernel hundred = gs_cl_kernel(scene, scene->program, "hundred");
        for (int i = 0; i < 50; i++) {
            gs_cl_launch(own, hundred, 1);
            gs_cl_launch(scene->queue, scene->one, 1);
        }
        GS_CL_CHECK(clFinish(own));
        GS_CL_CHECK(clFinish(scene->queue));
        GS_CL_CHECK(clReleaseKernel(hundred));
        GS_CL_CHECK(clReleaseCommandQueue(own));
    }
    return NULL;
}

static void four_threads(struct gs_cl_scene *scene)
{
    pthread_t threads[4];
    for (size_t i = 0; i < GS_COUNT_OF(threads); i++)
        GS_CL_CHECK(pthread_create(&threads[i], NULL, launch_on_two_queues, scene));
    for (size_t i = 0; i < GS_COUNT_OF(threads); i++)
        GS_CL_CHECK(pthread_join(threads[i], NULL));
}

/* Each of the program's three kernels runs twice and its clone three times, after the program has
 * released them all. */
static void cloned_kernels(struct gs_cl_scene *scene)
{
    cl_program program = gs_cl_source_program(scene, GS_KERNEL_DIR "/basic.cl");
    GS_CL_CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernels[4];
    cl_uint count;
    GS_CL_CHECK(clCreateKernelsInProgram(program, 0, NULL, &count));
    GS_CL_CHECK(clCreateKernelsInProgram(program, GS_COUNT_OF(kernels), kernels, NULL));
    GS_CL_CHECK(clReleaseProgram(program));
    for (cl_uint i = 0; i < count; i++) {
        gs_cl_bind(scene, kernels[i]);
        GS_CL_CHECK(clRetainKernel(kernels[i]));
        GS_CL_CHECK(clReleaseKernel(kernels[i]));
        gs_cl_launch(scene->queue, kernels[i], 2);
        cl_kernel clone = GS_CL_CREATE(clCloneKernel, kernels[i]);
        GS_CL_CHECK(clReleaseKernel(kernels[i]));
        gs_cl_bind(scene, clone);
        gs_cl_launch(scene->queue, clone, 3);
        GS_CL_CHECK(clReleaseKernel(clone));
    }
}

/* A queue or kernel tends to get the address of the one before. */
static void reused_handles(struct gs_cl_scene *scene)
{
    for (unsigned i = 0; i < 20; i++) {
        cl_command_queue queue = gs_cl_queue(scene, 0);
        cl_kernel kernel = gs_cl_kernel(scene, scene->program, i % 2 ? "one" : "hundred");
        GS_CL_CHECK(clRetainCommandQueue(queue));
        GS_CL_CHECK(clReleaseCommandQueue(queue));
        gs_cl_launch(queue, kernel, i % 2);
        cl_event done = gs_cl_launch_after(queue, kernel, NULL);
        GS_CL_CHECK(clReleaseKernel(kernel));
        GS_CL_CHECK(clReleaseCommandQueue(queue));
        GS_CL_CHECK(gs_cl_poll(done));
        GS_CL_CHECK(clReleaseEvent(done));
    }
}

static void refused_enqueues(struct gs_cl_scene *scene)
{
    cl_event event = (cl_event)scene;
    size_t size = 1;
    printf("%d\n", clEnqueueNDRangeKernel(scene->queue, scene->one, 4, NULL, &size, &size, 0, NULL,
                                          &event));
    cl_kernel unbound = GS_CL_CREATE(clCreateKernel, scene->program, "hundred");
    printf("%d\n",
           clEnqueueNDRangeKernel(scene->queue, unbound, 1, NULL, &size, NULL, 0, NULL, &event));
    GS_CL_CHECK(clReleaseKernel(unbound));
    printf("%d\n", clEnqueueNDRangeKernel(NULL, scene->one, 1, NULL, &size, NULL, 0, NULL, &event));
    printf("%d\n", clEnqueueReadBufferRect(scene->queue, scene->total, CL_TRUE, NULL, NULL, NULL, 0,
                                           0, 0, 0, &size, 0, NULL, &event));
    cl_int status = CL_SUCCESS;
    for (int i = 0; i < 2; i++) {
        void *mapped = clEnqueueMapBuffer(scene->queue, scene->total, CL_TRUE, CL_MAP_READ, 4096, 4,
                                          0, NULL, &event, i ? &status : NULL);
        printf("%p %d\n", mapped, status);
    }
    printf("the event is %s\n", event == (cl_event)scene ? "untouched" : "overwritten");
    gs_cl_run(scene, 1);
}

static void failed_command(struct gs_cl_scene *scene)
{
    cl_command_queue queue = gs_cl_queue(scene, 0);
    cl_kernel hundred = gs_cl_kernel(scene, scene->program, "hundred");
    cl_event gate = GS_CL_CREATE(clCreateUserEvent, scene->context);
    cl_event doomed = gs_cl_launch_after(queue, hundred, gate);
    GS_CL_CHECK(clFlush(queue));
    GS_CL_CHECK(clSetUserEventStatus(gate, -42));
    printf("status %d\n", gs_cl_poll(doomed));
    gs_cl_run(scene, 2);
    GS_CL_CHECK(clReleaseEvent(doomed));
    GS_CL_CHECK(clReleaseEvent(gate));
    GS_CL_CHECK(clReleaseKernel(hundred));
    GS_CL_CHECK(clReleaseCommandQueue(queue));
}

/* Three kernels, recorded once and run twice: with an argument, in a remapped copy. */
static void command_buffer(struct gs_cl_scene *scene)
{
    cl_kernel hundred = gs_cl_kernel(scene, scene->program, "hundred");
    cl_command_buffer_khr buffer =
        GS_CL_CREATE(GS_CL_EXTENSION(scene, clCreateCommandBufferKHR), 1, &scene->queue, NULL);
    const size_t size = 1;
    for (int i = 0; i < 3; i++) {
        GS_CL_CHECK(GS_CL_EXTENSION(scene, clCommandNDRangeKernelKHR)(
            buffer, NULL, NULL, i == 1 ? hundred : scene->one, 1, NULL, &size, NULL, 0, NULL, NULL,
            NULL));
    }
    GS_CL_CHECK(GS_CL_EXTENSION(scene, clFinalizeCommandBufferKHR)(buffer));
    if (scene->argument) {
        cl_command_buffer_khr (*remap)(
            cl_command_buffer_khr, cl_bool, cl_uint, const cl_command_queue *, cl_uint, void *,
            void *, cl_int *) = gs_cl_extension(scene, "clRemapCommandBufferKHR");
        cl_command_buffer_khr original = buffer;
        buffer = GS_CL_CREATE(remap, original, CL_TRUE, 1, &scene->queue, 0, NULL, NULL);
        GS_CL_CHECK(GS_CL_EXTENSION(scene, clReleaseCommandBufferKHR)(original));
    }
    GS_CL_CHECK(GS_CL_EXTENSION(scene, clRetainCommandBufferKHR)(buffer));
    GS_CL_CHECK(GS_CL_EXTENSION(scene, clReleaseCommandBufferKHR)(buffer));
    for (cl_uint queues = 0; queues < 2; queues++) {
        GS_CL_CHECK(GS_CL_EXTENSION(scene, clEnqueueCommandBufferKHR)(
            queues, queues ? &scene->queue : NULL, buffer, GS_CL_NO_EVENTS));
        GS_CL_CHECK(clFinish(scene->queue));
        /* PoCL may mark the buffer as no longer pending only after clFinish has returned. */
        cl_command_buffer_state_khr state;
        do {
            GS_CL_CHECK(GS_CL_EXTENSION(scene, clGetCommandBufferInfoKHR)(
                buffer, CL_COMMAND_BUFFER_STATE_KHR, sizeof state, &state, NULL));
        } while (state != CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    }
    GS_CL_CHECK(GS_CL_EXTENSION(scene, clReleaseCommandBufferKHR)(buffer));
    GS_CL_CHECK(clReleaseKernel(hundred));
}

/* PoCL makes a library of each form of a kernel that it compiles. */
static size_t count_compiled_forms(void)
{
    size_t count = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    GS_CL_CHECK(!maps);
    for (char line[4096]; fgets(line, sizeof line, maps);)
        count += strstr(line, " r-xp ") && (strstr(line, "/one.so") || strstr(line, "/hundred.so"));
    fclose(maps);
    return count;
}

/* Prints a digit for each launch: 1 if PoCL compiled for it. */
static void forms(struct gs_cl_scene *scene)
{
    static const struct {
        const char *kernel;
        cl_uint dimensions;
        size_t offset[3], global[3], local[3];
    } launches[] = {
        {"one", 1, {0}, {8}, {4}},     {"one", 1, {0}, {8}, {4}},
        {"one", 1, {0}, {65532}, {4}}, {"one", 3, {0}, {4, 2, 70000}, {4, 1, 1}},
        {"hundred", 1, {0}, {8}, {4}}, {"one", 2, {0}, {4, 65535}, {4, 1}},
        {"one", 1, {0}, {70000}, {4}}, {"one", 2, {0, 1}, {8, 1}, {4, 1}},
        {"one", 1, {5}, {8}, {4}},     {"one", 2, {0}, {8, 4}, {1, 4}},
        {"one", 1, {0}, {8}, {4}},
    };
    for (size_t i = 0; i < GS_COUNT_OF(launches); i++) {
        size_t before = count_compiled_forms();
        cl_command_queue queue = gs_cl_queue(scene, 0);
        cl_kernel kernel = gs_cl_kernel(scene, scene->program, launches[i].kernel);
        GS_CL_CHECK(clEnqueueNDRangeKernel(queue, kernel, launches[i].dimensions,
                                           launches[i].offset, launches[i].global,
                                           launches[i].local, GS_CL_NO_EVENTS));
        GS_CL_CHECK(clFinish(queue));
        GS_CL_CHECK(clReleaseKernel(kernel));
        GS_CL_CHECK(clReleaseCommandQueue(queue));
        printf("%zu", count_compiled_forms() - before);
    }
    puts("");
}

const struct gs_cl_scenario gs_cl_launch_scenarios[] = {
    {"calls", calls},
    {"forms", forms},
    {"out_of_order", out_of_order},
    {"four_threads", four_threads},
    {"cloned_kernels", cloned_kernels},
    {"reused_handles", reused_handles},
    {"refused_enqueues", refused_enqueues},
    {"failed_command", failed_command},
    {"command_buffer", command_buffer},
    {0},
};
