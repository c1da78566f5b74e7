/* Threads, streams and devices. */
#include <gpuspan_cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/cuda/scenarios/scene.h"

#define THREADS 4

static void run_on_threads(void *(*run)(void *), void *argument)
{
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++)
        GS_CHECK(pthread_create(&threads[i], NULL, run, argument));
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* The thread starts with no context, and ends with its work pending. */
static void *use_own_stream(void *unused)
{
    gs_launch_per_thread(5);
    gs_launch(GS_SLOW, cudaStreamPerThread, 1);
    GS_CHECK(cudaGetLastError());
    return unused;
}

void gs_scenario_per_thread_streams(void)
{
    run_on_threads(use_own_stream, NULL);
    gs_launch(GS_BRIEF, NULL, 1);
    gs_launch(GS_BRIEF, cudaStreamLegacy, 1);
    gs_wait();
}

static void *use_shared_stream(void *shared)
{
    cudaStream_t own = gs_new_stream();
    for (unsigned i = 1; i <= 250; i++) {
        gs_launch(GS_BRIEF, shared, 1);
        gs_launch(GS_TILED_16, own, 1);
        if (i % 100 == 0)
            gs_wait();
    }
    GS_CHECK(cudaStreamDestroy(own));
    return NULL;
}

void gs_scenario_shared_stream(void)
{
    run_on_threads(use_shared_stream, gs_new_stream());
    gs_wait();
}

static void *launch_on_default_stream(void *unused)
{
    gs_launch(GS_BRIEF, NULL, 1);
    return unused;
}

void gs_scenario_shared_blocking_copy(void)
{
    static char host[100];
    void *device;
    GS_CHECK(cudaMalloc(&device, sizeof host));
    GS_CHECK(cuMemcpyDtoH(host, (CUdeviceptr)device, sizeof host));
    run_on_threads(launch_on_default_stream, NULL);
    GS_CHECK(cuMemcpyDtoH(host, (CUdeviceptr)device, sizeof host));
    GS_CHECK(cudaFree(device));
}

/* The last two streams are destroyed with their work pending. */
void gs_scenario_reused_streams(void)
{
    for (unsigned i = 0; i < 5; i++) {
        cudaStream_t stream = gs_new_stream();
        gs_launch(GS_SLOW, stream, 2);
        if (i < 3)
            GS_CHECK(cudaStreamSynchronize(stream));
        GS_CHECK(cudaStreamDestroy(stream));
    }
    gs_wait();
}

/* A stream has a context of its own, and a library's kernel needs none. */
void gs_scenario_no_current_context(void)
{
    cudaStream_t stream = gs_new_stream();
    CUlibrary library;
    CUkernel kernel;
    CUcontext current;
    GS_CHECK(cuLibraryLoadData(&library, gs_cubin(), NULL, NULL, 0, NULL, NULL, 0));
    GS_CHECK(cuLibraryGetKernel(&kernel, library, "from_cubin"));
    GS_CHECK(cuCtxSetCurrent(NULL));
    gs_launch_from_cubin((CUfunction)kernel, stream, 2);
    gpuspan_cuda_begin(stream, "bare");
    gs_launch_from_cubin((CUfunction)kernel, stream, 1);
    gpuspan_cuda_end(stream);
    GS_CHECK(cuCtxGetCurrent(&current));
    printf("has a context: %d\n", current != NULL);
    GS_CHECK(cuStreamSynchronize(stream));
}

void gs_scenario_two_devices(void)
{
    int count;
    GS_CHECK(cudaGetDeviceCount(&count));
    if (count < 2)
        exit(GS_CUDA_ABSENT);
    cudaStream_t streams[2];
    for (int device = 0; device < 2; device++) {
        GS_CHECK(cudaSetDevice(device));
        streams[device] = gs_new_stream();
    }
    for (int i = 0; i < 6; i++) {
        GS_CHECK(cudaSetDevice(i % 2));
        gs_launch(i % 2 ? GS_TILED_32 : GS_TILED_16, streams[i % 2], 2);
        gs_launch(GS_BRIEF, NULL, 1);
    }
    /* A wait collects from both devices, and must leave the current one alone. */
    for (int device = 0; device < 2; device++) {
        int current;
        GS_CHECK(cudaSetDevice(device));
        gs_wait();
        GS_CHECK(cudaGetDevice(&current));
        GS_CHECK(current != device);
    }
}
