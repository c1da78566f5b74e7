/* Every call that moves bytes, each with a size of its own. */
#include <CL/cl_gl.h>
#include <stdio.h>
#include <string.h>

#include "tests/opencl/simulated/extension_commands.h"
#include "tests/opencl/workload/scene.h"

#define SIZE 4096

static unsigned char host[SIZE];
static const size_t origin[3];
static const cl_uint pattern[4] = {0x01020304, 5, 6, 7};

#define REGION(...) ((const size_t[]){__VA_ARGS__})

static void print_sum(const unsigned char *bytes, size_t size)
{
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + bytes[i];
    printf("sum %u\n", sum);
}

static cl_mem make_buffer(const struct gs_cl_scene *scene)
{
    return GS_CL_CREATE(clCreateBuffer, scene->context, CL_MEM_COPY_HOST_PTR, SIZE, host);
}

static void buffers(struct gs_cl_scene *scene)
{
    cl_command_queue queue = scene->queue;
    cl_mem a = make_buffer(scene);
    cl_mem b = make_buffer(scene);
    GS_CL_CHECK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 8, 100, host, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueFillBuffer(queue, a, pattern, 4, 16, 200, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueCopyBuffer(queue, a, b, 4, 8, 300, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueReadBuffer(queue, b, CL_FALSE, 8, 400, host, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueWriteBufferRect(queue, a, CL_TRUE, origin, origin, REGION(2, 3, 5), 32, 0,
                                         16, 0, host, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueCopyBufferRect(queue, a, b, origin, origin, REGION(3, 5, 7), 32, 0, 16, 0,
                                        GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueReadBufferRect(queue, b, CL_TRUE, origin, origin, REGION(5, 7, 2), 32, 0,
                                        16, 0, host, GS_CL_NO_EVENTS));
    void *mapped =
        clEnqueueMapBuffer(queue, b, CL_TRUE, CL_MAP_READ, 8, 500, GS_CL_NO_EVENTS, NULL);
    print_sum(mapped, 500);
    GS_CL_CHECK(clEnqueueUnmapMemObject(queue, b, mapped, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueMigrateMemObjects(queue, 1, &a, 0, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clFinish(queue));
    print_sum(host, SIZE);
    GS_CL_CHECK(clReleaseMemObject(a));
    GS_CL_CHECK(clReleaseMemObject(b));
}

static cl_mem make_image(const struct gs_cl_scene *scene, cl_channel_type type)
{
    const cl_image_format format = {CL_RGBA, type};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16};
    return GS_CL_CREATE(clCreateImage, scene->context, CL_MEM_COPY_HOST_PTR, &format, &shape, host);
}

/* Pixels of 4 bytes in `a` and `b`, and of 16 in `wide`. */
static void images(struct gs_cl_scene *scene)
{
    cl_command_queue queue = scene->queue;
    cl_mem a = make_image(scene, CL_UNSIGNED_INT8);
    cl_mem b = make_image(scene, CL_UNSIGNED_INT8);
    cl_mem wide = make_image(scene, CL_UNSIGNED_INT32);
    cl_mem buffer = make_buffer(scene);
    GS_CL_CHECK(clEnqueueWriteImage(queue, a, CL_FALSE, origin, REGION(2, 3, 1), 0, 0, host, 0,
                                    NULL, NULL));
    GS_CL_CHECK(clEnqueueFillImage(queue, a, pattern, origin, REGION(3, 3, 1), GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueCopyImage(queue, a, b, origin, origin, REGION(4, 3, 1), GS_CL_NO_EVENTS));
    GS_CL_CHECK(
        clEnqueueCopyImageToBuffer(queue, b, buffer, origin, REGION(5, 3, 1), 0, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueCopyBufferToImage(queue, buffer, wide, 0, origin, REGION(6, 3, 1),
                                           GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueReadImage(queue, wide, CL_TRUE, origin, REGION(7, 3, 1), 0, 0, host,
                                   GS_CL_NO_EVENTS));
    size_t pitch;
    void *mapped = GS_CL_CREATE(clEnqueueMapImage, queue, b, CL_TRUE, CL_MAP_READ, origin,
                                REGION(8, 3, 1), &pitch, NULL, GS_CL_NO_EVENTS);
    print_sum(mapped, 32);
    GS_CL_CHECK(clEnqueueUnmapMemObject(queue, b, mapped, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clFinish(queue));
    print_sum(host, SIZE);
    const cl_mem all[] = {a, b, wide, buffer};
    for (size_t i = 0; i < GS_COUNT_OF(all); i++)
        GS_CL_CHECK(clReleaseMemObject(all[i]));
}

static void svm(struct gs_cl_scene *scene)
{
    cl_command_queue queue = scene->queue;
    void *shared = clSVMAlloc(scene->context, CL_MEM_READ_WRITE, SIZE, 0);
    GS_CL_CHECK(clEnqueueSVMMemFill(queue, shared, pattern, 4, 800, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, host, shared, 700, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 600, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueSVMUnmap(queue, shared, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueSVMMigrateMem(queue, 1, (const void **)&shared, NULL, 0, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clFinish(queue));
    print_sum(host, SIZE);
    clSVMFree(scene->context, shared);
}

static void transfers(struct gs_cl_scene *scene)
{
    for (size_t i = 0; i < SIZE; i++)
        host[i] = i;
    buffers(scene);
    images(scene);
    svm(scene);
}

static void intel_usm(struct gs_cl_scene *scene)
{
    void *memory = GS_CL_CREATE(GS_CL_EXTENSION(scene, clDeviceMemAllocINTEL), scene->context,
                                scene->device, NULL, SIZE, 0);
    GS_CL_CHECK(GS_CL_EXTENSION(scene, clEnqueueMemFillINTEL)(scene->queue, memory, pattern, 4, 900,
                                                              GS_CL_NO_EVENTS));
    GS_CL_CHECK(GS_CL_EXTENSION(scene, clEnqueueMemcpyINTEL)(scene->queue, CL_TRUE, host, memory,
                                                             850, GS_CL_NO_EVENTS));
    print_sum(host, SIZE);
    GS_CL_CHECK(GS_CL_EXTENSION(scene, clMemBlockingFreeINTEL)(scene->context, memory));
}

/* Through the address query that names no platform. */
static void intel_memset(struct gs_cl_scene *scene)
{
    clEnqueueMemsetINTEL_fn set =
        (clEnqueueMemsetINTEL_fn)clGetExtensionFunctionAddress("clEnqueueMemsetINTEL");
    GS_CL_CHECK(set ? set(scene->queue, host, 1, 950, GS_CL_NO_EVENTS) : CL_INVALID_OPERATION);
}

/* PoCL's own header is not installed. */
static void pocl_rect(struct gs_cl_scene *scene)
{
    cl_int (*copy)(cl_command_queue, cl_bool, void *, const void *, const size_t *, const size_t *,
                   const size_t *, size_t, size_t, size_t, size_t, cl_uint, const cl_event *,
                   cl_event *) = gs_cl_extension(scene, "clEnqueueSVMMemcpyRectPOCL");
    unsigned char *shared = clSVMAlloc(scene->context, CL_MEM_READ_WRITE, SIZE, 0);
    memset(shared, 0, SIZE);
    memset(shared, 1, 64);
    GS_CL_CHECK(copy(scene->queue, CL_TRUE, shared + SIZE / 2, shared, origin, origin,
                     REGION(7, 3, 1), 16, 64, 16, 64, GS_CL_NO_EVENTS));
    size_t written = 0;
    for (size_t i = SIZE / 2; i < SIZE; i++)
        written += shared[i] != 0;
    printf("%zu bytes written\n", written);
    clSVMFree(scene->context, shared);
}

/* For the simulated driver, which takes any number for a handle or a pointer. */
static void extension_commands(struct gs_cl_scene *scene)
{
#define WORDS_1 size_t
#define WORDS_2 size_t, WORDS_1
#define WORDS_3 size_t, WORDS_2
#define WORDS_4 size_t, WORDS_3
#define WORDS_5 size_t, WORDS_4
#define CALL(name, count, ...)                                                                    \
    GS_CL_CHECK(((cl_int(*)(cl_command_queue, WORDS_##count, cl_uint, const cl_event *,           \
                            cl_event *))gs_cl_extension(scene, #name))(scene->queue, __VA_ARGS__, \
                                                                       GS_CL_NO_EVENTS));
    EXTENSION_COMMANDS(CALL)
    GS_CL_CHECK(clEnqueueAcquireGLObjects(scene->queue, 0, NULL, GS_CL_NO_EVENTS));
    GS_CL_CHECK(clEnqueueReleaseGLObjects(scene->queue, 0, NULL, GS_CL_NO_EVENTS));
}

static void unknown_command(struct gs_cl_scene *scene)
{
    gs_cl_extension(scene, "clEnqueueMemAdviseINTEL");
    gs_cl_extension(scene, "clEnqueueFutureINTEL");
    gs_cl_extension(scene, "clEnqueueFutureINTEL");
    clGetExtensionFunctionAddressForPlatform(scene->platform, "clEnqueueAbsentINTEL");
}

const struct gs_cl_scenario gs_cl_transfer_scenarios[] = {
    {"transfers", transfers},
    {"intel_usm", intel_usm},
    {"intel_memset", intel_memset},
    {"pocl_rect", pocl_rect},
    {"extension_commands", extension_commands},
    {"unknown_command", unknown_command},
    {0},
};
