/* The ends of contexts and processes. */
#include <gpuspan_cuda.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/cuda/scenarios/scene.h"

/* What a library that was not linked with the wrappers calls. NULL in a program without them. */
cudaError_t gs_unwrapped_reset(void) __asm__("__real_cudaDeviceReset") __attribute__((weak));

static void run_brief(unsigned times)
{
    gs_launch(GS_BRIEF, NULL, times);
    gs_wait();
}

void gs_scenario_reset(void)
{
    for (unsigned i = 0; i < 3; i++) {
        run_brief(2);
        GS_CHECK(cudaDeviceReset());
    }
    /* The collector must not bring the context back. */
    gs_sleep_ms(30);
    unsigned flags;
    int is_active;
    GS_CHECK(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    printf("active: %d\n", is_active);
}

void gs_scenario_reset_while_busy(void)
{
    gs_launch(GS_LENGTHY, gs_new_stream(), 1);
    GS_CHECK(cudaDeviceReset());
    run_brief(2);
}

void gs_scenario_reset_unseen(void)
{
    run_brief(2);
    gs_launch(GS_LENGTHY, gs_new_stream(), 1);
    GS_CHECK(gs_unwrapped_reset ? gs_unwrapped_reset() : cudaDeviceReset());
    gs_sleep_ms(30);
    run_brief(3);
}

static CUcontext create_context(void)
{
    CUcontext context;
    GS_CHECK(cuInit(0));
#if CUDA_VERSION >= 13000
    GS_CHECK(cuCtxCreate(&context, NULL, 0, 0));
#else
    GS_CHECK(cuCtxCreate(&context, 0, 0));
#endif
    return context;
}

/* The driver API alone. The second context ends with its work pending. */
void gs_scenario_destroyed_context(void)
{
    for (unsigned i = 0; i < 3; i++) {
        CUcontext context = create_context();
        CUmodule module;
        gs_launch_from_cubin(gs_load_from_cubin(&module), NULL, 10);
        if (i != 1)
            GS_CHECK(cuStreamSynchronize(NULL));
        GS_CHECK(cuCtxDestroy(context));
    }
}

/* A library's use of the primary context must leave the program's own alone. */
void gs_scenario_borrowed_primary(void)
{
    CUcontext own = create_context();
    CUcontext primary;
    CUmodule module;
    gpuspan_cuda_begin(NULL, "across");
    gs_launch_from_cubin(gs_load_from_cubin(&module), NULL, 3);
    GS_CHECK(cuDevicePrimaryCtxRetain(&primary, 0));
    GS_CHECK(cuDevicePrimaryCtxRelease(0));
    gpuspan_cuda_end(NULL);
    GS_CHECK(cuStreamSynchronize(NULL));
    GS_CHECK(cuCtxDestroy(own));
}

void gs_scenario_reloaded_module(void)
{
    CUcontext context = create_context();
    for (unsigned i = 0; i < 3; i++) {
        CUmodule module;
        gs_launch_from_cubin(gs_load_from_cubin(&module), NULL, 2);
        GS_CHECK(cuStreamSynchronize(NULL));
        GS_CHECK(cuModuleUnload(module));
    }
    GS_CHECK(cuCtxDestroy(context));
}

/* All is queued, and every kernel but the faulty one loaded, before the fault. */
void gs_scenario_sticky_error(void)
{
    run_brief(2);
    gs_launch(GS_LENGTHY, NULL, 1);
    gs_wait();
    gs_launch(GS_LENGTHY, NULL, 1);
    gs_launch(GS_FAULTY, NULL, 1);
    gs_launch(GS_BRIEF, NULL, 2);
    printf("the wait: %d\n", cudaDeviceSynchronize());
    gs_launch(GS_BRIEF, NULL, 1);
    printf("a later launch: %d\n", cudaGetLastError());
}

/* As a program that aborts when a wait fails. */
void gs_scenario_killed_after_error(void)
{
    run_brief(2);
    gs_launch(GS_FAULTY, NULL, 1);
    printf("the wait: %d\n", cudaDeviceSynchronize());
    raise(SIGKILL);
}

static void *watch(void *event)
{
    cudaError_t status;
    while ((status = cudaEventQuery(event)) == cudaErrorNotReady)
        continue;
    printf("the query: %d\n", status != cudaSuccess);
    raise(SIGKILL);
    return NULL;
}

/* As PyTorch's watchdog for NCCL, which polls on a thread of its own and aborts. */
void gs_scenario_killed_after_query(void)
{
    cudaEvent_t event;
    pthread_t watchdog;
    run_brief(2);
    GS_CHECK(cudaEventCreate(&event));
    gs_launch(GS_LENGTHY, NULL, 1);
    gs_launch(GS_FAULTY, NULL, 1);
    GS_CHECK(cudaEventRecord(event, NULL));
    GS_CHECK(pthread_create(&watchdog, NULL, watch, event));
    pthread_join(watchdog, NULL);
}

void gs_scenario_exit_while_busy(void)
{
    gs_launch(GS_LENGTHY, NULL, 1);
    gs_launch(GS_BRIEF, NULL, 5);
}

void gs_scenario_exit_never_done(void)
{
    run_brief(2);
    gs_launch(GS_ENDLESS, NULL, 1);
    gs_launch(GS_BRIEF, NULL, 2);
}

void gs_scenario_killed_after_wait(void)
{
    run_brief(100);
    raise(SIGKILL);
}

/* Nothing flushes, since the test kills it. */
void gs_scenario_killed_later(void)
{
    gs_launch(GS_BRIEF, NULL, 100);
    GS_CHECK(cudaStreamSynchronize(NULL));
    puts("finished");
    gs_sleep_ms(60000);
}

void gs_scenario_forks(void)
{
    run_brief(2);
    gs_launch(GS_LENGTHY, NULL, 1);
    pid_t child = fork();
    if (child == 0) {
        gs_launch(GS_SLOW, NULL, 1);
        exit(0);
    }
    int status;
    GS_CHECK(waitpid(child, &status, 0) != child);
    printf("the child's status: %d\n", status);
    run_brief(3);
}
